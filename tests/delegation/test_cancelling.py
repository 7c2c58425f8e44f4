"""A task ends with the call that set it going, and not with one that only watches it."""

import asyncio

import pytest

from tests.mcp_http.test_cancelling import arrival, call, cancel
from tests.support.scripted_browser import failure, ok
from tests.support.scripted_model import MOCK_THE_MODEL, acts

pytestmark = [MOCK_THE_MODEL, pytest.mark.asyncio(loop_scope="module")]

PENDING = failure("approval_pending", runId="r1", step=0)


@pytest.fixture
def http(node, browser, model):
    model.replies(acts({"action": "click", "text": "Pay"}))
    browser.answers("perform_action", PENDING)
    browser.answers("get_run", PENDING)
    browser.answers("abort_run", ok(runId="r1", state="aborted", step=0))
    node.http.headers["Authorization"] = f"Bearer {node.token}"
    return node.http


async def test_a_cancelled_run_task_ends_its_task_and_its_batch(node, browser, model, http):
    waiting = call(http, "mine", {"name": "run_task", "arguments": {"task": "Pay", "mode": "act"}})
    agent = (await arrival(browser, "perform_action"))["agent"]
    assert agent["parentConversation"] == "mine"
    await cancel(http, "mine")
    await waiting
    assert await node.code("get_run", runId=agent["conversation"]) == "aborted"
    assert [request["runId"] for request in browser.received("abort_run")] == ["r1"]
    assert len(model.requests) == 1


async def test_a_cancelled_get_run_leaves_the_task_running(node, browser, http):
    run_id = await node.start_task(mode="act")
    waiting = call(http, "mine", {"name": "get_run", "arguments": {"runId": run_id}})
    await arrival(browser, "get_run", 3)
    await cancel(http, "mine")
    await asyncio.wait_for(waiting, 20)
    await arrival(browser, "get_run", len(browser.received("get_run")) + 3)
    assert await node.code("get_run", runId=run_id, wait=False) == "still_running"
    await node.call("abort_run", runId=run_id)
