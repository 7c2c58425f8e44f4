"""An agent's token narrows what the person granted, and what an agent makes is its own."""

import asyncio
import json
import secrets
from contextlib import ExitStack

import httpx2
import pytest

from tests.e2e.test_screenshots import MASK, RED, shoot
from tests.support.agent import Agent
from tests.support.agent_tokens import create_token
from tests.support.polling import wait_until
from tests.support.site import Reply
from tests.support.wire_peer import WirePeer

pytestmark = pytest.mark.chromium_only("the rules are the same code in every browser")

PAYROLL = """<title>Payroll</title><body bgcolor="red"><h1>Salaries</h1><label>Bonus <input></label>
<button onclick="report('raised', true)">Raise</button>"""
CSV = Reply("Salaries", headers={"Content-Type": "text/csv", "Content-Disposition": "attachment"})


@pytest.fixture
def agent_with(bridge):
    with ExitStack() as stack:

        def make(**reach):
            token = create_token(bridge.environment, f"agent-{secrets.token_hex(4)}", **reach)
            return stack.enter_context(Agent(bridge.mcp_url, token))

        yield make


def ask(bridge, browser, agent, kind, **fields):
    """Past the MCP server, so that it is the extension that refuses."""

    async def exchange():
        peer = await WirePeer.open(bridge.relay_url)
        async with peer.socket:
            await peer.authenticate("mcp", bridge.pairing_token)
            await peer.send({"type": kind, "agent": agent, **fields}, "1", browser.instance_id)
            return (await peer.receive())["payload"]

    return asyncio.run(exchange())


def code_of(agent, tab, *steps):
    return agent.error("act", tabId=tab.id, steps=list(steps))["code"]


def assert_no_payroll(*results):
    assert not [word for word in ("Payroll", "Salaries", "Bonus") if word in json.dumps(results)]


def download(agent, tab, link):
    clicked = agent.ok("act", tabId=tab.id, steps=[{"action": "click", "text": link}])
    effects = [clicked.get("effects", {})]

    def downloads():
        effects.append(agent.ok("observe", tabId=tab.id).get("effects", {}))
        return next((each["downloads"] for each in effects if "downloads" in each), None)

    return wait_until(downloads, "the download")[0]


@pytest.mark.threat("A stolen agent token")
def test_a_tab_outside_a_tokens_origins_is_closed_to_it(site, tabs, agent_with):
    narrow = agent_with(origins=[site.origin])
    # The way back would end inside them.
    tab = tabs.open(site.page("<h1>Home</h1>"))
    payroll = site.page(PAYROLL, site.other_origin)
    tab.act({"action": "navigate", "url": payroll})
    tab.act({"action": "fill", "label": "Bonus", "value": "5"})
    ref = next(line for line in tab.ok("observe")["view"].splitlines() if "Raise" in line).split()[
        0
    ]

    tools = ("observe", "screenshot", "read_current_page")
    results = [narrow.call(tool, tabId=tab.id) for tool in tools]
    results.append(narrow.call("click_element", id=ref))
    steps = [{"action": action} for action in ("undo", "back", "reload", "close_tab", "read")]
    steps += [{"action": "navigate", "url": site.start_url}, {"action": "open_tab", "url": payroll}]
    results += [narrow.call("act", tabId=tab.id, steps=[step]) for step in steps]
    assert not [each for each in results if each["ok"]]
    listing = narrow.ok("list_tabs")
    assert listing["hidden"] == 1
    assert_no_payroll(results, listing)
    assert site.reports("raised") == []
    assert tab.evaluate("document.querySelector('input').value") == "5"


def test_frames_downloads_and_redirects_do_not_lead_outside(site, tabs, agent_with):
    narrow = agent_with(origins=[site.origin])
    payroll = site.page(PAYROLL, site.other_origin)
    file = site.route("/Payroll.csv", CSV, site.other_origin)
    site.route("/export", Reply(status=302, headers={"Location": file}))
    away = site.route("/away", Reply(status=302, headers={"Location": payroll}))
    tab = tabs.open(site.page(f'<iframe src="{payroll}"></iframe><a href="/export">Export</a>'))
    site.find_page(payroll)
    assert "Salaries" in tab.ok("observe", mode="text")["view"]

    readings = [narrow.ok("observe", tabId=tab.id, mode=mode) for mode in ("outline", "text")]
    shot = shoot(narrow, tab)
    assert shot.box_of(MASK)
    assert shot.box_of(RED) is None
    assert code_of(narrow, tab, {"action": "click", "x": 50, "y": 50}) == "permission_denied"
    assert code_of(narrow, tab, {"action": "click", "text": "Export"}) == "permission_denied"
    assert site.visits("/Payroll.csv") == []
    steps = [{"action": "navigate", "url": away}, {"action": "click", "text": "Raise"}]
    redirected = narrow.call("act", tabId=tab.id, steps=steps)
    assert (redirected["error"]["code"], redirected["error"]["step"]) == ("permission_denied", 0)
    assert_no_payroll(readings, redirected)
    assert site.reports("raised") == []


def test_cursors_files_keys_and_undo_belong_to_their_agent(site, tabs, bridge, agent, agent_with):
    other = agent_with()
    site.route("/export", CSV)
    rows = "".join(f"<p>Row {number} of a long page</p>" for number in range(200))
    fields = '<a href="/export">Export</a><label>Scan <input type="file"></label>'
    tab = tabs.open(site.page(PAYROLL + fields + rows))

    cursor = tab.ok("observe", mode="text", maxTokens=200)["cursor"]
    assert other.error("observe", cursor=cursor)["code"] == "invalid_cursor"
    assert agent.ok("observe", cursor=cursor)["view"]

    tab.act({"action": "fill", "label": "Bonus", "value": "5"})
    assert code_of(other, tab, {"action": "undo"}) == "unsupported_action"

    raising = {
        "steps": [{"action": "click", "text": "Raise"}],
        "idempotencyKey": secrets.token_hex(),
    }
    for each in (agent, other, agent, other):
        each.ok("act", tabId=tab.id, **raising)
    assert site.reports("raised") == [True, True]

    downloaded = download(agent, tab, "Export")["id"]
    assert "Salaries" in agent.ok("observe", file=downloaded)["view"]
    assert other.error("observe", file=downloaded)["code"] == "file_not_found"
    uploaded = httpx2.post(
        bridge.mcp_url.replace("/mcp", "/files?name=scan.txt"),
        content=b"scan",
        headers={"Authorization": f"Bearer {bridge.owner_token}"},
        trust_env=False,
        timeout=30,
    ).json()["data"]["id"]
    tab.act({"action": "upload", "label": "Scan", "files": [{"id": uploaded}]})
    for file_id in (uploaded, downloaded):
        step = {"action": "upload", "label": "Scan", "files": [{"id": file_id}]}
        assert code_of(other, tab, step) == "file_not_found"


def test_the_extension_holds_a_read_token_to_reading(site, tabs, bridge, browser, agent_with):
    tab = tabs.open(site.page(PAYROLL))
    assert "Salaries" in agent_with(scope="read").ok("observe", tabId=tab.id)["view"]
    steps = [{"action": "click", "text": "Raise"}, {"action": "press", "key": "Enter"}]
    steps += [{"action": "fill", "label": "Bonus", "value": "5"}]
    steps += [{"action": action, "url": site.start_url} for action in ("navigate", "open_tab")]
    steps += [{"action": action} for action in ("undo", "back", "reload", "close_tab", "focus_tab")]
    reader = {"id": "reader", "scope": "read"}
    for step in steps:
        answer = ask(bridge, browser, reader, "perform_action", tabId=tab.id, steps=[step])
        assert answer["error"]["code"] == "permission_denied", step
    assert site.reports("raised") == []


def test_a_run_belongs_to_its_agent(site, tabs, bridge, browser):
    tab = tabs.open(site.page(PAYROLL))
    ada, bob = {"id": "ada"}, {"id": "bob"}
    pause = [{"action": "wait", "timeoutMs": 120_000}]
    # Warm, so that the short deadline below is met on a busy machine too.
    ask(bridge, browser, ada, "observe", tabId=tab.id)
    started = ask(bridge, browser, ada, "perform_action", tabId=tab.id, steps=pause, timeoutMs=2000)
    run = {"runId": started["error"]["runId"]}
    for kind in ("get_run", "abort_run"):
        assert ask(bridge, browser, bob, kind, **run)["error"]["code"] == "run_not_found"
    assert ask(bridge, browser, bob, "get_run")["data"] == {"runs": []}
    assert ask(bridge, browser, ada, "abort_run", **run)["data"]["state"] == "aborted"
