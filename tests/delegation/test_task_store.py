"""Tasks in the store, on both databases."""

import asyncio

import pytest

from browserbridge_mcp.auth import registry
from browserbridge_mcp.auth.identity import OWNER, Identity
from browserbridge_mcp.features.delegation import task_store
from browserbridge_mcp.features.delegation.report import Report, State
from browserbridge_mcp.features.delegation.task_store import TaskStore
from browserbridge_mcp.store.database import open_store
from browserbridge_shared.errors import BridgeError
from tests.support.servers import local_settings


class Clock:
    now = 4_000_000_000.0

    def __call__(self):
        return self.now


@pytest.fixture
def store(tmp_path, database_url):
    store = open_store(local_settings(tmp_path, database_url=database_url))
    yield store
    store.close()


async def refusal(work):
    with pytest.raises(BridgeError) as caught:
        await work
    return caught.value.body.code


async def test_a_task_is_answered_once_and_is_interrupted_for_good(store):
    one, two = TaskStore(store, clock := Clock()), TaskStore(store, clock)
    task_id = await one.add(OWNER)
    await one.save(task_id, State.INPUT_REQUIRED, Report(steps=["a\0"], question="Which?"))
    reader = OWNER.model_copy(update={"scope": "read"})
    assert await refusal(two.reply(reader, task_id, "x")) == "permission_denied"
    assert await refusal(two.find(OWNER, "task-\0")) == "run_not_found"
    replies = [two.reply(OWNER, task_id, "b\0") for _ in range(3)]
    assert (await asyncio.gather(*replies, return_exceptions=True)).count(None) == 1
    assert (await one.signals(task_id)).reply == "b\0"

    clock.now += task_store.LEASE_SECONDS - 1
    await one.keep_alive(task_id)
    clock.now += task_store.LEASE_SECONDS - 1
    assert (await two.find(OWNER, task_id)).state == "running"
    clock.now += 1
    assert (await two.find(OWNER, task_id)).result().body["error"]["code"] == "interrupted"
    # Its node was only frozen, and wakes up.
    await one.save(task_id, State.DONE, Report())
    assert not (await one.signals(task_id)).is_unfinished
    assert (await two.find(OWNER, task_id)).report.steps == ["a\0"]

    clock.now += task_store.KEPT_SECONDS
    assert await refusal(two.find(OWNER, task_id)) == "run_not_found"
    await two.sweep()
    clock.now -= task_store.KEPT_SECONDS
    assert await two.listing(OWNER) == []


async def test_tasks_are_bounded_and_end_with_their_agent(store, monkeypatch):
    monkeypatch.setattr(task_store, "RUNNING_IN_ALL", 5)
    monkeypatch.setattr(task_store, "KEPT_PER_AGENT", 2)
    tasks, agent = TaskStore(store, clock := Clock()), Identity(id="agent-1")
    entry = registry.AgentRecord(
        agent.id, "one", "token", registry.Restrictions(), int(clock.now) + 1
    )
    await store.write("agents", lambda connection: registry.add(connection, entry))
    added = await asyncio.gather(*(tasks.add(OWNER) for _ in range(6)), return_exceptions=True)
    assert sum(isinstance(each, str) for each in added) == task_store.RUNNING_PER_AGENT
    task_id = await tasks.add(agent)
    assert await refusal(tasks.add(agent)) == "rate_limited"

    assert (await tasks.signals(task_id)).is_authorized
    clock.now += 1
    assert not (await tasks.signals(task_id)).is_authorized

    clock.now += task_store.LEASE_SECONDS
    await tasks.add(OWNER)
    assert [task.state for task in await tasks.listing(OWNER)] == ["interrupted", "running"]
