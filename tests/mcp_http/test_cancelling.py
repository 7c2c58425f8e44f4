"""Which run the browser is told to end, and which it is not."""

import asyncio
import json
import subprocess
from pathlib import Path

import httpx2
import pytest

from browserbridge_mcp.server import app as mcp_app
from tests.mcp_http.conftest import BEARER
from tests.mcp_http.test_sealing import join
from tests.support.agent_tokens import create_token
from tests.support.processes import free_port
from tests.support.scripted_browser import SILENCE, failure, ok
from tests.support.servers import OWNER_TOKEN, PAIRING_TOKEN, LocalServer

TYPESCRIPT_CLIENT = Path(__file__).parents[1] / "oauth" / "node" / "sessions.js"
CLICK = {"name": "click_element", "arguments": {"id": "e1"}}
ACCEPT = {"Accept": "application/json, text/event-stream"}


def parks(browser, *request_types):
    """Each becomes a run that goes on until the test ends it."""
    for request_type in request_types:
        browser.on(request_type, lambda sent: failure("still_running", runId=sent["newRunId"]))
    browser.on("get_run", lambda sent: failure("still_running", runId=sent["runId"]))


async def arrival(browser, request_type, count=1):
    async with asyncio.timeout(30):
        while len(browser.received(request_type)) < count:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    return browser.received(request_type)[count - 1]


def cancelled(browser):
    return [sent["runId"] for sent in browser.received("abort_run") if sent["cancelled"]]


def post(http, session, message, **headers):
    headers |= ACCEPT | ({"Mcp-Session-Id": session} if session else {})
    return http.post("/mcp", json={"jsonrpc": "2.0", **message}, headers=headers)


def call(http, session, params=CLICK, request_id=7):
    message = {"id": request_id, "method": "tools/call", "params": params}
    return asyncio.create_task(post(http, session, message))


async def cancel(http, session, request_id=7, **headers):
    message = {"method": "notifications/cancelled", "params": {"requestId": request_id}}
    assert (await post(http, session, message, **headers)).status_code == 202


@pytest.mark.parametrize("mode", ["legacy", "auto"])
@pytest.mark.parametrize("is_paired", [False, True], ids=["plain", "paired"])
async def test_whatever_can_act_or_ask_is_ended(stack, mode, is_paired):
    await stack.server.restart(tool_profile="full", allow_evaluate=True)
    browser = await (join(stack) if is_paired else stack.add_browser("a"))
    async with stack.client(mode) as client:
        calls = {
            "perform_action": lambda: client.call_tool(*CLICK.values()),
            "evaluate": lambda: client.call_tool("evaluate", {"expression": "1"}),
            "observe": lambda: client.call_tool("observe", {}),
            "get_page_context": lambda: client.read_resource("browser://page/current"),
        }
        parks(browser, *calls)
        # This one is cancelled before the browser has said anything of it.
        browser.answers("evaluate", SILENCE)
        for number, (request_type, start) in enumerate(calls.items(), 1):
            waiting = asyncio.create_task(start())
            sent = await arrival(browser, request_type)
            waiting.cancel()
            await arrival(browser, "abort_run", number)
            assert cancelled(browser)[number - 1] == sent["newRunId"]


async def test_the_typescript_client_cancels_and_ends_its_session_without_an_error(stack, browser):
    parks(browser, "perform_action")
    node = await asyncio.create_subprocess_exec(
        "node", TYPESCRIPT_CLIENT, stack.settings.mcp_url, OWNER_TOKEN,
        stdin=subprocess.PIPE, stdout=subprocess.PIPE,
    )  # fmt: skip
    try:
        sent = await arrival(browser, "perform_action")
    finally:
        node.stdin.close()
    report = json.loads((await asyncio.wait_for(node.communicate(), 60))[0])
    assert report == {"sessionId": sent["agent"]["conversation"], "errors": []}
    assert (await arrival(browser, "abort_run"))["runId"] == sent["newRunId"]


async def test_a_cancel_ends_no_other_callers_request_of_that_id(stack, browser):
    parks(browser, "perform_action")
    calls = []
    for number, session in enumerate(["mine", "theirs", None, None], 1):
        calls.append(call(stack.http, session))
        await arrival(browser, "perform_action", number)
    stranger = {"Authorization": f"Bearer {create_token(stack.settings, 'stranger')}"}
    await cancel(stack.http, "theirs", **stranger)
    await cancel(stack.http, None)
    await cancel(stack.http, "mine")
    assert (await calls[0]).content == b""
    await arrival(browser, "abort_run")
    browser.answers("get_run", ok())
    for other in calls[1:]:
        assert not (await other).json()["result"]["isError"]
    assert cancelled(browser) == [browser.requests[0]["newRunId"]]


async def test_a_caller_with_no_session_can_cancel_the_only_request_of_that_id(stack, browser):
    parks(browser, "perform_action")
    waiting = call(stack.http, None)
    sent = await arrival(browser, "perform_action")
    await cancel(stack.http, None)
    await waiting
    assert (await arrival(browser, "abort_run"))["runId"] == sent["newRunId"]


async def test_a_cancel_that_overtakes_its_call_holds(stack, browser):
    await cancel(stack.http, "mine")
    assert (await call(stack.http, "mine")).content == b""
    assert browser.requests == []


@pytest.mark.slow
async def test_a_cancel_holds_at_another_node(stack, browser, database_url, tmp_path):
    await stack.server.restart(database_url=database_url or f"sqlite:///{tmp_path}/shared.sqlite")
    settings = stack.server.settings.model_copy(update={"mcp_http_port": free_port()})
    base_url = settings.mcp_url.removesuffix("/mcp")
    parks(browser, "perform_action")
    async with (
        LocalServer(mcp_app.create_server, settings),
        httpx2.AsyncClient(base_url=base_url, headers=BEARER, trust_env=False) as elsewhere,
    ):
        await cancel(elsewhere, "mine", 6)
        assert (await call(stack.http, "mine", request_id=6)).content == b""
        assert browser.requests == []

        waiting = call(stack.http, "mine")
        sent = await arrival(browser, "perform_action")
        await cancel(elsewhere, "mine")
        await waiting
        assert (await arrival(browser, "abort_run"))["runId"] == sent["newRunId"]


async def test_a_session_that_is_over_its_rate_can_still_cancel(stack, browser):
    await stack.server.restart(calls_per_minute=1)
    parks(browser, "perform_action")
    waiting = call(stack.http, "mine")
    await arrival(browser, "perform_action")
    assert (await call(stack.http, "mine", request_id=8)).status_code == 429
    await cancel(stack.http, "mine")
    await waiting
    await arrival(browser, "abort_run")
    assert len(browser.received("perform_action")) == 1


async def test_a_cancel_follows_the_browser_through_a_restart_of_the_relay(stack, browser):
    parks(browser, "perform_action")
    waiting = call(stack.http, "mine")
    sent = await arrival(browser, "get_run")
    await stack.relay.restart()
    await cancel(stack.http, "mine")
    await waiting
    await browser.connect(stack.settings.websocket_url, PAIRING_TOKEN)
    assert (await arrival(browser, "abort_run"))["runId"] == sent["runId"]


async def test_a_cancelled_wait_and_a_hang_up_in_a_session_end_no_run(stack, browser):
    parks(browser, "perform_action")
    waiting = call(stack.http, "mine", {"name": "get_run", "arguments": {"runId": "r1"}})
    await arrival(browser, "get_run")
    await cancel(stack.http, "mine")
    await waiting

    hanging_up = call(stack.http, "mine", request_id=8)
    await arrival(browser, "perform_action")
    hanging_up.cancel()
    await arrival(browser, "get_run", len(browser.received("get_run")) + 10)
    browser.answers("get_run", ok())
    # The server must hear that the run has ended, or it waits for it as it stops.
    await arrival(browser, "get_run", len(browser.received("get_run")) + 1)
    assert cancelled(browser) == []


async def test_a_caller_in_a_session_can_ask_that_its_hang_up_cancels(stack, browser):
    message = {"id": 7, "method": "tools/call", "params": CLICK}
    header = {"BrowserBridge-On-Hang-Up": "cancel"}
    browser.answers("perform_action", ok())
    assert not (await post(stack.http, "mine", message, **header)).json()["result"]["isError"]

    parks(browser, "perform_action")
    hanging_up = asyncio.create_task(post(stack.http, "mine", message, **header))
    sent = await arrival(browser, "perform_action", 2)
    hanging_up.cancel()
    await arrival(browser, "abort_run")
    assert cancelled(browser) == [sent["newRunId"]]


@pytest.mark.parametrize("header", ["BrowserBridge-Run-Id", "BrowserBridge-On-Hang-Up"])
async def test_a_bad_header_on_rpc_is_refused(stack, browser, header):
    request = {"jsonrpc": "2.0", "id": 1, "method": "click_element", "params": {"id": "e1"}}
    refusal = await stack.http.post("/rpc", json=request, headers={header: "task-1"})
    assert refusal.status_code == 400 and header in refusal.json()["error"]["message"]
    assert browser.requests == []
