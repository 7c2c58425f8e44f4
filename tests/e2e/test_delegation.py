"""A scripted model in a real browser. Its MCP server runs here, on the shared relay."""

import json
import re

import pytest

from tests.support.scripted_model import (
    MOCK_THE_MODEL,
    ScriptedModel,
    acts,
    calls,
    done,
    running_node,
    says,
)
from tests.support.servers import local_settings

pytestmark = [MOCK_THE_MODEL, pytest.mark.chromium_only("the loop runs on the server")]

FORM = """<label>Amount <input id=amount></label>
<button onclick="report('paid', amount.value); this.after('Receipt 7731')">Pay</button>"""
PAY = {"action": "click", "text": "Pay"}


@pytest.fixture
def model(httpx_mock):
    return ScriptedModel(httpx_mock)


@pytest.fixture
async def node(bridge, tmp_path):
    relay = {"websocket_port": bridge.relay_port, "pairing_token": bridge.pairing_token}
    async with running_node(local_settings(tmp_path, **relay)) as node:
        yield node


def found(pattern, request):
    return re.search(pattern, request["messages"][-1]["content"])[1]


async def test_a_task_asks_fills_and_pays_once(node, model, tabs, site):
    tab = tabs.open(site.page(FORM), background=True)

    def pay(request):
        ref = re.search(r"(e\d+) button Pay", json.dumps(request))[1]
        fill = {"action": "fill", "label": "Amount", "value": found(r'Says":"(\d+)', request)}
        return acts(fill, {"action": "click", "ref": ref})

    model.replies(
        calls("observe"),
        calls("ask_caller", question="How much?"),
        pay,
        lambda request: done(found(r"(Receipt \d+)", request)),
    )
    error = (await node.call("run_task", task="Pay", mode="act", tabId=tab.id))["error"]
    result = await node.call("respond", runId=error["runId"], answer="42")
    assert result["data"]["answer"] == "Receipt 7731"
    assert site.reports("paid") == ["42"]


async def test_the_mode_and_the_grants_hold(node, model, tabs, site):
    tab = tabs.open(site.page(FORM))
    away = {"action": "navigate", "url": site.page(FORM, site.ungranted_origin)}
    for mode, step in (("ask", PAY), ("act", away)):
        model.replies(acts(step), done("Refused.", success=False))
        result = await node.call("run_task", task="Pay", mode=mode, tabId=tab.id)
        assert "permission_denied" in result["data"]["steps"][0]
    assert tab.ok("observe")["url"] == tab.url
    assert site.reports("paid") == []


async def test_an_abort_stops_the_batch_in_the_browser(node, model, tabs, site):
    tab = tabs.open(site.page(FORM))
    fill = {"action": "fill", "label": "Amount", "value": "1"}
    model.replies(acts(fill, {"action": "wait", "text": "Never", "timeoutMs": 200_000}, PAY))
    run_id = await node.start_task(mode="act", tabId=tab.id)
    await node.until(run_id, lambda _: tab.evaluate("amount.value") == "1")
    assert (await node.call("abort_run", runId=run_id))["data"]["state"] == "aborted"
    (step,) = (await node.call("get_run", runId=run_id))["data"]["steps"]
    assert "→ aborted at step" in step
    assert "running" not in [run["state"] for run in (await node.call("get_run"))["data"]["runs"]]
    assert site.reports("paid") == []


@pytest.mark.slow
async def test_extract_reads_a_long_table_to_its_end(node, model, tabs, site):
    rows = "".join(f"<tr><td>Order {n}<td>{'some plain words ' * 6}" for n in range(450))
    frame = f"<iframe src={site.page('Order 999', site.ungranted_origin)}></iframe>"
    tab = tabs.open(site.page(f"<table><tr><th>Number<th>Remark{rows}</table>{frame}"))

    def read(request):
        part = request["messages"][1]["content"]
        assert "Remark" in part
        return says([int(number) for number in re.findall(r"Order (\d+)", part)])

    model.replies(read)
    schema = {"type": "array", "items": {"type": "integer"}}
    result = await node.call("extract", instruction="Order numbers", schema=schema, tabId=tab.id)
    assert result["data"]["value"] == list(range(450))
    assert "1 of the page's frames" in result["data"]["caution"]
    assert len(model.requests) > 2


@pytest.mark.slow
async def test_a_task_starts_in_its_callers_tab_and_does_not_move_it(node, model, tabs, site):
    tab = tabs.open(site.page(FORM), background=True)
    node.http.headers["BrowserBridge-Conversation"] = "caller"
    fill = {"action": "fill", "label": "Amount", "value": "5"}
    assert (await node.call("act", steps=[fill], tabId=tab.id))["ok"]
    opening = {"action": "open_tab", "url": site.page(FORM)}
    model.replies(acts(PAY), acts(opening), acts(fill | {"value": "9"}, PAY), done())
    assert (await node.call("run_task", task="Pay twice", mode="act"))["ok"]
    assert site.reports("paid") == ["5", "9"]
    assert (await node.call("observe"))["data"]["tabId"] == tab.id
