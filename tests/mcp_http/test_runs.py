import asyncio

import pytest

from browserbridge_mcp.core import call
from browserbridge_shared import limits
from tests.support.scripted_browser import DISCONNECT, SILENCE, failure, ok
from tests.support.servers import PAIRING_TOKEN

RUNNING = failure("still_running", runId="run1")


async def test_a_long_batch_is_awaited_and_sent_once(stack, browser):
    browser.answers("perform_action", RUNNING)
    browser.answers("get_run", RUNNING, RUNNING, ok(delta="done"))
    assert await stack.call("click_element", id="e1") == ok(delta="done")
    assert len(browser.received("perform_action")) == 1
    assert [request["runId"] for request in browser.received("get_run")] == ["run1"] * 3


async def test_a_batch_that_outlives_its_call_is_picked_up_by_get_run(stack, browser, monkeypatch):
    browser.answers("perform_action", RUNNING)
    browser.answers("get_run", RUNNING)
    with monkeypatch.context() as patch:
        patch.setattr(call, "WORK_SECONDS", 3)
        error = await stack.error("click_element", id="e1")
    assert (error["code"], error["runId"]) == ("still_running", "run1")
    assert all(request["timeoutMs"] <= 2000 for request in browser.requests)
    browser.answers("get_run", RUNNING, failure("stale_ref", step=0))
    assert await stack.call("get_run", runId="run1") == failure("stale_ref", step=0)


@pytest.mark.parametrize(
    ("answer", "read_code"),
    [
        (SILENCE, "timeout"),
        (DISCONNECT, "browser_unavailable"),
        (ok(view="x" * 1_100_000), "too_large"),
        ({"ok": "yes"}, "invalid_message"),
        ({"ok": False}, "invalid_message"),
        ({**failure("stale_ref"), "ok": True}, "invalid_message"),
        ({**ok(), "type": "tab_list"}, "invalid_message"),
    ],
)
async def test_a_lost_answer_leaves_only_an_action_unknown(stack, answer, read_code):
    if answer is SILENCE:
        await stack.server.restart(request_timeout_ms=500)
    reader, actor = await stack.add_browser("a"), await stack.add_browser("b")
    reader.answers("observe", answer)
    actor.answers("perform_action", answer)
    read, action = await asyncio.gather(
        stack.error("observe", browserInstanceId="a"),
        stack.error("click_element", id="e1", browserInstanceId="b", idempotencyKey="k"),
    )
    assert (read["code"], action["code"]) == (read_code, "outcome_unknown")
    assert "same idempotencyKey" in action["message"]
    assert [request["newRunId"] for request in actor.requests] == [action["runId"]]


@pytest.mark.parametrize(
    "answer", [DISCONNECT, failure("run_not_found"), {**failure("timeout"), "late": True}]
)
async def test_losing_a_started_run_is_outcome_unknown(stack, browser, answer):
    browser.answers("perform_action", RUNNING)
    browser.answers("get_run", answer)
    error = await stack.error("click_element", id="e1")
    assert (error["code"], error["runId"]) == ("outcome_unknown", "run1")


async def test_a_relay_that_stops_under_an_action_leaves_it_unknown(stack, browser):
    arrived = asyncio.Event()
    browser.on("perform_action", lambda _: arrived.set() or SILENCE)
    action = asyncio.create_task(stack.error("click_element", id="e1"))
    await arrived.wait()
    await stack.relay.stop()
    assert (await action)["code"] == "outcome_unknown"


@pytest.mark.parametrize(("skew_ms", "refusals"), [(3_600_000, 1), (-3_600_000, 0)])
async def test_deadlines_follow_the_browsers_clock(stack, skew_ms, refusals):
    browser = await stack.add_browser("a", clock_skew_ms=skew_ms)
    for _ in range(2):
        assert await stack.call("click_element", id="e1") == ok(browser="a")
    assert (len(browser.refused_late), len(browser.requests)) == (refusals, 2)
    assert browser.requests[-1]["deadline"] <= browser.now() + 5001


async def test_a_late_request_is_sent_again_only_once(stack, browser):
    browser.answers("perform_action", {**failure("timeout"), "late": True})
    assert (await stack.error("click_element", id="e1"))["code"] == "timeout"
    assert len(browser.requests) == 2


PENDING = failure("approval_pending", runId="run1")


@pytest.mark.parametrize(
    ("tool", "arguments", "sent"),
    [("click_element", {"id": "e1"}, "perform_action"), ("observe", {}, "observe")],
)
async def test_a_call_waits_for_the_person(stack, browser, tool, arguments, sent):
    browser.answers(sent, PENDING)
    browser.answers("get_run", PENDING, RUNNING, ok(view="seen"))
    assert await stack.call(tool, **arguments) == ok(view="seen")
    assert len(browser.received(sent)) == 1


async def test_an_undecided_call_gives_its_run_id(stack, browser, monkeypatch):
    browser.answers("screenshot", PENDING)
    browser.answers("get_run", PENDING)
    with monkeypatch.context() as patch:
        patch.setattr(limits, "DECISION_SECONDS", 1)
        error = await stack.error("screenshot")
    assert (error["code"], error["runId"]) == ("approval_pending", "run1")
    browser.answers("get_run", ok(mimeType="image/png", base64="AAAA", scale=1))
    async with stack.client() as client:
        result = await client.call_tool("get_run", {"runId": "run1"})
    assert [block.type for block in result.content] == ["text", "image"]


async def test_a_long_batch_is_followed_through_a_restart_of_the_relay(stack, browser):
    browser.answers("perform_action", RUNNING)
    browser.answers("get_run", RUNNING)
    call = asyncio.create_task(stack.call("click_element", id="e1"))
    async with asyncio.timeout(20):
        while not browser.received("get_run"):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    await stack.relay.restart()
    browser.answers("get_run", ok(paid=True))
    await browser.connect(stack.settings.websocket_url, PAIRING_TOKEN)
    assert await call == ok(paid=True)
    assert len(browser.received("perform_action")) == 1
