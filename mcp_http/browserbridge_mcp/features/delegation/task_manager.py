"""Starts tasks on this node, and waits for those of any node."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable

from browserbridge_mcp.auth.identity import Identity
from browserbridge_mcp.features.delegation.agent_loop import AgentLoop
from browserbridge_mcp.features.delegation.browser_session import BrowserSession, ToolClient
from browserbridge_mcp.features.delegation.extraction import Extraction
from browserbridge_mcp.features.delegation.report import (
    UNFINISHED,
    WORKING,
    Report,
    State,
    TaskStatus,
    aborted,
    interrupted,
)
from browserbridge_mcp.features.delegation.task import Task
from browserbridge_mcp.features.delegation.task_store import TaskStore
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.settings import Settings
from browserbridge_shared.store import Store

Work = Callable[[Task, BrowserSession], AgentLoop | Extraction]

_FIRST_POLL_SECONDS = 0.02
_POLL_SECONDS = 0.5
# For a call in flight to come back, so that its run in the browser can be aborted.
_STOP_SECONDS = 8
_SAVE_TRIES = 5

_log = logging.getLogger(__name__)


class TaskManager:
    def __init__(self, store: Store, settings: Settings, tools: ToolClient) -> None:
        self._tools = tools
        self.store = TaskStore(store)
        self._settings = settings
        self._local: dict[str, tuple[Task, asyncio.Task[None]]] = {}

    async def stop(self) -> None:
        """Interrupts this node's tasks."""
        for task, _ in self._local.values():
            task.end(interrupted())
        if jobs := [job for _, job in self._local.values()]:
            await asyncio.wait(jobs, timeout=_STOP_SECONDS)
            for job in jobs:
                job.cancel()

    async def start(self, agent: Identity, browser_id: str, tab_id: int | None, work: Work) -> str:
        task_id = await self.store.add(agent)
        own = {"conversation": task_id, "parent_conversation": agent.conversation or ""}
        task = Task(task_id, agent.model_copy(update=own), self.store, self._settings)
        session = BrowserSession(task, self._tools, browser_id, tab_id)
        self._local[task.id] = task, asyncio.create_task(self._run(task, session, work))
        return task.id

    async def respond(self, agent: Identity, task_id: str, answer: str) -> None:
        await self.store.reply(agent, task_id, answer)
        await self._wake(task_id)

    async def abort(self, agent: Identity, task_id: str, seconds: float) -> TaskStatus:
        await self.store.ask_to_abort(agent, task_id)
        give_up_at = time.monotonic() + seconds
        if task_id in self._local:
            await self._wake(task_id)
        else:
            await self._abort_its_run(agent, await self.store.find(agent, task_id))
        return await self.wait(agent, task_id, give_up_at - time.monotonic(), UNFINISHED)

    async def cancel(self, agent: Identity, task_id: str) -> None:
        """Aborts a task whose call was cancelled. Nobody waits for the outcome."""
        local = self._local.get(task_id)
        if local and local[0].agent.id == agent.id:
            return local[0].end(aborted())
        try:
            await self.abort(agent, task_id, 0)
        except BridgeError as error:
            _log.warning("A cancelled call's task could not be aborted (%s).", error.body.code)

    async def wait(
        self, agent: Identity, task_id: str, seconds: float, states: tuple[State, ...] = WORKING
    ) -> TaskStatus:
        """Waits while the task is in one of `states`, for at most `seconds`."""
        give_up_at, pause = time.monotonic() + seconds, _FIRST_POLL_SECONDS
        while True:
            status = await self.store.find(agent, task_id)
            if status.state not in states or time.monotonic() + pause > give_up_at:
                return status
            if task_id in self._local:
                await asyncio.wait([self._local[task_id][1]], timeout=pause)
            else:
                await asyncio.sleep(pause)
            pause = min(pause * 1.5, _POLL_SECONDS)

    async def wait_for_own(self, agent: Identity, task_id: str, seconds: float) -> TaskStatus:
        """Waits for a task that was just started. Even if that fails, the caller gets its id."""
        try:
            async with asyncio.timeout(seconds + 1):
                return await self.wait(agent, task_id, seconds)
        except (BridgeError, TimeoutError):
            return TaskStatus(task_id, State.RUNNING, Report())

    async def _abort_its_run(self, agent: Identity, task: TaskStatus) -> None:
        """The task's node may have died, and a batch goes on without it."""
        if not task.report.run:
            return
        error = (await self._tools.call(agent, "abort_run", task.report.run)).get("error")
        if error and error["code"] != ErrorCode.RUN_NOT_FOUND:
            message = f"The task does not go on, but its batch may. {error['message']}"
            raise BridgeError(error["code"], message)

    async def _wake(self, task_id: str) -> None:
        """Makes a task on this node check its signals now, instead of at its next poll."""
        if task_id in self._local:
            with contextlib.suppress(BridgeError):
                await self._local[task_id][0].check_signals()

    async def _run(self, task: Task, session: BrowserSession, work: Work) -> None:
        watching = asyncio.create_task(task.watch_forever())
        try:
            state = await _outcome_of(task, session, work)
            for _ in range(_SAVE_TRIES):
                with contextlib.suppress(BridgeError):
                    return await self.store.save(task.id, state, task.report)
                await asyncio.sleep(1)
        finally:
            watching.cancel()
            del self._local[task.id]


async def _outcome_of(task: Task, session: BrowserSession, work: Work) -> State:
    try:
        task.report.data = await work(task, session).run()
        return State.DONE
    except BridgeError as error:
        failure = error
    except Exception:
        _log.exception("A task failed.")
        message = "The task failed in the MCP server; see its log. The steps that are listed ran."
        failure = BridgeError(ErrorCode.INTERNAL_ERROR, message)
    task.report.error = failure.body.to_wire()
    code = failure.body.code
    return State(code) if code in (State.ABORTED, State.INTERRUPTED) else State.FAILED
