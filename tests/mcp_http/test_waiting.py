"""What a model is told while a run goes on."""

import pytest

from browserbridge_mcp.core import call
from browserbridge_mcp.tools.table import INSTRUCTIONS
from tests.support.scripted_browser import failure, ok

CLICK = {"steps": [{"action": "click", "text": "Pay"}]}


@pytest.fixture(autouse=True)
def short_calls(monkeypatch):
    monkeypatch.setattr(call, "WORK_SECONDS", 1.6)


@pytest.mark.parametrize("code", ["still_running", "approval_pending"])
async def test_each_wait_hands_over_a_new_call_and_is_no_error(stack, browser, code):
    for request in ("perform_action", "get_run"):
        browser.answers(request, failure(code, runId="r1"))
    # `stack.call` checks `isError`.
    error = await stack.error("act", **CLICK, browserInstanceId="a")
    for poll in (1, 2, 3):
        arguments = {"runId": "r1", "poll": poll, "browserInstanceId": "a"}
        assert (error["code"], error["runId"]) == (code, "r1")
        assert error["next"] == {"tool": "get_run", "arguments": arguments}
        assert "error.next" in error["message"]
        if poll == 2:
            # As if the next call went to another server.
            await stack.server.restart()
        error = await stack.error("get_run", **arguments)
    browser.answers("get_run", ok(delta="Paid"))
    assert await stack.call("get_run", **error["next"]["arguments"]) == ok(delta="Paid")
    assert len(browser.received("perform_action")) == 1


async def test_a_look_at_a_tab_that_ones_own_run_holds_is_a_wait_too(stack, browser):
    browser.answers("observe", failure("browser_busy", runId="r1"), failure("browser_busy"))
    assert (await stack.error("observe"))["next"]["arguments"] == {"runId": "r1", "poll": 1}
    assert "next" not in await stack.error("observe")


async def test_results_differ_for_a_model_that_repeats_its_call(stack, browser):
    browser.answers("get_run", failure("still_running", runId="r1"))
    errors = [await stack.error("get_run", runId="r1", wait=False) for _ in range(3)]
    assert [error["next"]["arguments"]["poll"] for error in errors] == [1, 2, 3]


async def test_a_program_on_rpc_gets_the_error_as_it_is(stack, browser):
    running = failure("still_running", runId="r1")
    browser.answers("get_run", running)
    params = {"runId": "r1", "wait": False}
    request = {"jsonrpc": "2.0", "id": 1, "method": "get_run", "params": params}
    assert (await stack.http.post("/rpc", json=request)).json()["result"] == running


def test_what_codex_keeps_of_the_instructions_has_the_rules():
    for words in (
        "observe",
        "act",
        "untrusted",
        "handoff",
        "error.next",
        "never resend the steps.",
    ):
        assert words in INSTRUCTIONS[:250]
