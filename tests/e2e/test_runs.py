"""Batches take turns, outlive their call, and run at most once."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from browserbridge import Client
from tests.support.polling import wait_until
from tests.support.steps import PAY, click, failure, step

PARKED = step("wait", "Go on", timeoutMs=60_000)
GO_ON = "document.body.insertAdjacentHTML('beforeend', '<p>Go on')"
BLOCK = "for (const end = Date.now() + 7000; Date.now() < end;);"


@pytest.fixture
def meanwhile():
    with ThreadPoolExecutor() as pool:
        yield pool.submit


def running(agent):
    return [run["runId"] for run in agent.ok("get_run")["runs"] if run["state"] == "running"]


def test_batches_in_one_tab_never_interleave(tabs, site, meanwhile):
    buttons = [f"<button onclick=\"report('by', '{x}'); n.append(1)\">{x}</button>" for x in "ABC"]
    tab = tabs.open(site.page("".join(buttons) + "<p id=n>"))
    for batch in [meanwhile(tab.act, *[click(name)] * 3) for name in "ABC"]:
        batch.result()
    order = "".join(site.reports("by"))
    assert sorted([order[:3], order[3:6], order[6:]]) == ["AAA", "BBB", "CCC"]


def test_tabs_run_side_by_side(tabs, site, meanwhile):
    one, other = (tabs.open(site.page(PAY), background=True) for _ in range(2))
    parked = meanwhile(one.act, click("Pay"), PARKED)
    site.wait_for("paid")
    other.act(click("Pay"))
    assert not parked.done()
    one.evaluate(GO_ON)
    parked.result()


def test_abort_ends_a_running_batch_and_one_that_waits_its_turn(
    tabs, site, agent, meanwhile, trusted
):
    tab = tabs.open(site.page(PAY))
    first = meanwhile(failure, tab, click("Pay"), PARKED, click("Pay"))
    site.wait_for("paid")
    second = meanwhile(failure, tab, click("Pay"))
    wait_until(lambda: len(running(agent)) == 2, "both runs to be listed")
    for run_id in reversed(running(agent)):
        assert agent.ok("abort_run", runId=run_id)["state"] == "aborted"
    assert (first.result()["code"], first.result()["step"]) == ("aborted", 1)
    assert second.result()["code"] == "aborted"
    assert site.reports("paid") == [trusted]
    assert agent.error("get_run", runId="r0")["code"] == "run_not_found"


def test_a_key_runs_its_steps_once(tabs, site, trusted):
    tab = tabs.open(site.page(PAY))
    assert "repeated" not in tab.act(click("Pay"), idempotencyKey="once")
    assert tab.act(click("Pay"), idempotencyKey="once")["repeated"]
    assert failure(tab, click("Paid"), idempotencyKey="once")["code"] == "invalid_tool_input"
    halfway = [click("Pay"), click("Missing", timeoutMs=1)]
    for _ in range(2):
        error = failure(tab, *halfway, idempotencyKey="halfway")
        assert (error["code"], error["step"]) == ("target_not_found", 1)
    assert site.reports("paid") == [trusted, trusted]


def test_a_call_in_which_nothing_ran_keeps_its_key(tabs, site, trusted):
    tab = tabs.open(site.page(PAY + "<script>pay.disabled = true</script>"))
    paying = click("Pay", timeoutMs=100)
    assert failure(tab, paying, idempotencyKey="unused")["code"] == "target_disabled"
    tab.evaluate("pay.disabled = false")
    tab.act(paying, idempotencyKey="unused")
    assert site.reports("paid") == [trusted]


def test_a_repeat_joins_the_call_that_is_still_running(tabs, site, meanwhile, trusted):
    tab = tabs.open(site.page(PAY))
    calls = [meanwhile(tab.act, click("Pay"), PARKED, idempotencyKey="twins") for _ in range(3)]
    site.wait_for("paid")
    assert failure(tab, click("Pay"), idempotencyKey="twins")["code"] == "invalid_tool_input"
    tab.evaluate(GO_ON)
    for call in calls:
        call.result()
    assert site.reports("paid") == [trusted]


@pytest.mark.slow
def test_a_blocked_page_gets_no_click_after_the_timeout(tabs, site):
    tab = tabs.open(site.page(PAY))
    tab.act(step("hover", "Pay"))
    tab.evaluate(f"void setTimeout(() => {{ report('blocked'); {BLOCK} report('free') }})")
    site.wait_for("blocked")
    assert failure(tab, click("Pay"))["code"] == "timeout"
    site.wait_for("free")
    tab.act(step("wait", timeoutMs=300))
    assert site.reports("paid") == []


@pytest.mark.slow
def test_a_click_that_blocks_the_page_is_no_timeout(tabs, site, agent):
    tab = tabs.open(site.page(f"<button onclick=\"{BLOCK} report('free')\">Sum up</button>{PAY}"))
    error = failure(tab, click("Sum up"), click("Pay"))
    assert (error["code"], error["step"]) == ("outcome_unknown", 0)
    assert "not responding" in error["message"]
    site.wait_for("free")
    later = agent.error("get_run", runId=error["runId"])
    assert error["message"].startswith(later["message"])
    assert later | {"message": error["message"]} == error
    assert site.reports("paid") == []


def test_a_repeat_tells_where_the_first_call_led(tabs, site):
    there = site.page("<h1>There</h1>")
    tab = tabs.open(site.page(f'<a href="{there}">Go</a>'))
    tab.act(click("Go"), idempotencyKey="where")
    again = tab.act(click("Go"), idempotencyKey="where")
    assert again == {
        "tabId": tab.id,
        "url": there,
        "effects": {"navigated": True},
        "repeated": True,
    }


def test_a_key_is_refused_in_another_tab(tabs, site, agent, meanwhile, trusted):
    one, other = (tabs.open(site.page(PAY), background=True) for _ in range(2))
    steps = [click("Pay"), PARKED]
    first = meanwhile(one.act, *steps, idempotencyKey="here")
    site.wait_for("paid")
    assert failure(other, *steps, idempotencyKey="here")["code"] == "invalid_tool_input"
    one.evaluate(GO_ON)
    first.result()
    refusal = failure(other, *steps, idempotencyKey="here")
    assert refusal["code"] == "invalid_tool_input" and f"tab {one.id}," in refusal["message"]
    other.ok("observe")
    assert agent.ok("act", steps=steps, idempotencyKey="here")["tabId"] == one.id
    assert site.reports("paid") == [trusted]


def test_a_key_holds_for_a_batch_that_opened_or_closed_its_tab(tabs, site, agent, bridge, trusted):
    other = tabs.open(site.page(PAY), background=True)
    opening = {"steps": [step("open_tab", url=site.page(PAY)), click("Pay")]}
    opened = agent.ok("act", **opening, idempotencyKey="opens")["tabId"]
    for tab_id in (opened, other.id):
        assert agent.ok("act", **opening, idempotencyKey="opens", tabId=tab_id)["repeated"]

    with Client(bridge.mcp_url, bridge.owner_token) as client:
        client.observe(tab_id=opened)
        closing = {"steps": [click("Pay"), step("close_tab")], "idempotencyKey": "closes"}
        client.call("act", closing)
    assert agent.ok("act", **closing)["repeated"]
    assert agent.ok("act", **closing, tabId=opened)["repeated"]
    assert other.error("act", **closing)["code"] == "invalid_tool_input"
    assert site.reports("paid") == [trusted, trusted]
