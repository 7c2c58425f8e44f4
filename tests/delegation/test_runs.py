"""A task as a run: pausing, watching and ending it, from any node."""

import asyncio
import contextlib
import time

import pytest

from browserbridge_cli import pairing
from browserbridge_mcp.features.delegation import task
from browserbridge_mcp.features.delegation.report import Report, State
from browserbridge_mcp.features.delegation.task_store import TaskStore
from browserbridge_mcp.store.database import open_store
from browserbridge_mcp.tools.table import tools_of
from browserbridge_shared.results import RunOutcome
from browserbridge_shared.settings import Settings
from tests.support.agent_tokens import create_token, revoke_token
from tests.support.paired_browser import PairedBrowser
from tests.support.scripted_browser import failure, ok
from tests.support.scripted_model import (
    MOCK_THE_MODEL,
    THINKING,
    WITH_MODEL,
    acts,
    calls,
    done,
    running_node,
)

pytestmark = [MOCK_THE_MODEL, pytest.mark.asyncio(loop_scope="module")]

PAY = {"action": "click", "text": "Pay"}
PENDING = failure("approval_pending", runId="r1", step=0)


def is_asking(data):
    return data["state"] == "approval_pending"


@pytest.fixture(autouse=True)
def quick_watch(monkeypatch):
    monkeypatch.setattr(task, "_WATCH_SECONDS", 0.05)


@pytest.fixture
def asking_browser(browser):
    browser.answers("perform_action", PENDING)
    browser.answers("get_run", PENDING)
    browser.answers("abort_run", ok(runId="r1", state="aborted", step=0))
    return browser


async def test_the_tools_need_a_model_and_the_full_profile():
    delegating = {"run_task", "extract", "respond"}
    assert delegating <= tools_of(Settings(**WITH_MODEL)).keys()
    assert not delegating & tools_of(Settings(tool_profile="full")).keys()
    assert not delegating & tools_of(Settings(**WITH_MODEL | {"tool_profile": "default"})).keys()


async def test_a_question_is_answered_at_another_node_by_its_own_agent(node, browser, model):
    model.replies(calls("ask_caller", question="Which account?"), acts(PAY), done("Savings it is."))
    error = (await node.call("run_task", task="Pay", mode="act"))["error"]
    assert (error["code"], error["question"]) == ("input_required", "Which account?")
    run = {"runId": error["runId"]}
    async with running_node(node.settings) as other:
        assert await other.code("respond", **run, answer="Mine") == "run_not_found"
        for tool in ("get_run", "abort_run"):
            assert await other.code(tool, **run) == "run_not_found"
        other.token = node.token
        assert (await other.call("get_run", **run))["error"] == error
        data = (await other.call("respond", **run, answer="Savings 0815"))["data"]
        assert RunOutcome.model_validate(data).answer == "Savings it is."
        assert "Savings 0815" in model.last_heard(1)
        assert await other.code("respond", **run, answer="Again") == "invalid_tool_input"
        assert b"Savings 0815" not in (node.settings.home / "mcp.sqlite").read_bytes()

        model.replies(THINKING)
        run_id = await node.start_task()
        assert (await other.call("abort_run", runId=run_id))["data"]["state"] == "aborted"
        assert await node.code("get_run", runId=run_id) == "aborted"


async def test_a_question_does_not_wait_for_ever(node, model, monkeypatch):
    monkeypatch.setattr(task, "QUESTION_SECONDS", 0.01)
    model.replies(calls("ask_caller", question="Which?"))
    result = await node.until(await node.start_task(), lambda data: data["state"] == "failed")
    assert result["error"]["code"] == "limit_reached"


async def test_a_prompt_is_waited_for_and_respond_cannot_answer_it(node, asking_browser, model):
    model.replies(acts(PAY), done())
    run_id = await node.start_task(mode="act")
    result = await node.until(run_id, is_asking)
    assert (result["error"]["code"], result["error"]["runId"]) == ("still_running", run_id)
    assert result["data"]["doing"] == 'act: click "Pay"'
    for each in (run_id, "r1"):
        assert await node.code("respond", runId=each, answer="Allow") == "invalid_tool_input"
    asking_browser.answers("get_run", ok())
    assert (await node.call("get_run", runId=run_id))["data"]["steps"] == ['act: click "Pay" → ok']
    assert len(asking_browser.received("perform_action")) == 1


@pytest.mark.parametrize("ending", ["aborted", "unauthorized", "interrupted"])
async def test_the_run_in_the_browser_ends_with_its_task(node, asking_browser, model, ending):
    model.replies(acts(PAY))
    async with running_node(node.settings) as own:
        own.token = node.token = create_token(node.settings, ending)
        run_id = await own.start_task(mode="act")
        await own.until(run_id, is_asking)
        if ending == "aborted":
            assert (await own.call("abort_run", runId=run_id))["data"]["state"] == "aborted"
        if ending == "unauthorized":
            revoke_token(node.settings, ending)
            async with asyncio.timeout(60):
                while not asking_browser.received("abort_run"):  # noqa: ASYNC110
                    await asyncio.sleep(0.02)
    assert [request["runId"] for request in asking_browser.received("abort_run")] == ["r1"]
    assert len(model.requests) == 1
    if ending != "unauthorized":
        result = await node.call("get_run", runId=run_id)
        assert result["error"]["code"] == result["data"]["state"] == ending
        assert result["data"]["steps"] == ['act: click "Pay" → aborted at step 0']


async def test_an_abort_ends_the_batch_that_a_dead_node_left(node, browser, model):
    model.replies(calls("ask_caller", question="Which?"))
    run_id = (await node.call("run_task", task="Pay", mode="act"))["error"]["runId"]
    left = Report(doing="act", run={"runId": "r1", "browserInstanceId": browser.id})
    with contextlib.closing(open_store(node.settings)) as store:
        await TaskStore(store).save(run_id, State.INTERRUPTED, left)
    async with running_node(node.settings) as other:
        other.token = node.token
        assert (await other.call("abort_run", runId=run_id))["data"]["state"] == "interrupted"
    assert [request["runId"] for request in browser.received("abort_run")] == ["r1"]


async def test_nothing_runs_after_the_token_has_gone(node, browser, model):
    node.token = create_token(node.settings, "brief")
    model.replies(lambda _: revoke_token(node.settings, "brief") or acts(PAY))
    assert await node.code("run_task", task="Pay", mode="act") == "unauthorized"
    assert browser.requests == []


async def test_tasks_are_capped_and_listed_also_with_no_browser(node, browser, model):
    run_ids = [await node.start_task() for _ in range(4)]
    assert await node.code("run_task", task="One more") == "rate_limited"
    await node.call("abort_run", runId=run_ids[0])
    browser.answers("get_run", ok(runs=[{"runId": "r1"}]))
    assert [run["runId"] for run in (await node.call("get_run"))["data"]["runs"]] == [
        "r1",
        *run_ids,
    ]

    await browser.disconnect()
    give_up_at = time.monotonic() + 60
    while (await node.call("list_browsers"))["data"]["browsers"]:
        assert time.monotonic() < give_up_at
    data = (await node.call("get_run"))["data"]
    assert [run["state"] for run in data["runs"]] == ["aborted", *["running"] * 3]
    assert data["browserError"] == await node.code("run_task", task="Go") == "browser_unavailable"


async def test_a_task_keeps_to_the_paired_browser_that_was_named(node, browser, model):
    paired = PairedBrowser((await asyncio.to_thread(pairing.invite, node.settings))[1])
    await paired.join()
    assert await node.code("run_task", task="Pay") == "ambiguous_browser_target"
    model.replies(acts(PAY), calls("observe"), done())
    assert (await node.call("run_task", task="Pay", mode="act", browserInstanceId=paired.id))["ok"]
    await paired.disconnect()
    assert [request["type"] for request in paired.requests] == ["perform_action", "observe"]
    assert browser.requests == []
