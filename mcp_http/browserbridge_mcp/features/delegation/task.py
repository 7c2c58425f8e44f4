"""One task on the node that runs it: its progress, its budgets, and what ends it early.

An action in flight is never cancelled, or its outcome would be lost. Whatever ends a task stores
the reason here, and the work raises it at its next checkpoint or wait.
"""

import asyncio
import contextlib
import time
from collections.abc import Coroutine
from typing import Any, TypeVar

from browserbridge_mcp.auth.identity import Identity
from browserbridge_mcp.core.text_size import estimate_tokens
from browserbridge_mcp.features.delegation.endpoint import Endpoint
from browserbridge_mcp.features.delegation.replies import Reply, read_reply
from browserbridge_mcp.features.delegation.report import Report, State, aborted, interrupted
from browserbridge_mcp.features.delegation.task_store import LEASE_SECONDS, TaskStore
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.json_text import dump_json
from browserbridge_shared.settings import Settings

Value = TypeVar("Value")

QUESTION_SECONDS: float = 900
# Many hosted models write no more at once.
REPLY_TOKENS = 4096
_WATCH_SECONDS = 0.5
_HEARTBEAT_SECONDS = LEASE_SECONDS / 5


class Task:
    def __init__(self, task_id: str, agent: Identity, store: TaskStore, settings: Settings) -> None:
        self.id = task_id
        self.agent = agent
        self.settings = settings
        self.report = Report()
        self._store = store
        self._endpoint = Endpoint(settings)
        self._ending: asyncio.Future[BridgeError] = asyncio.get_running_loop().create_future()
        self._reply: asyncio.Future[str] | None = None
        self._ends_at = time.monotonic() + settings.task_seconds

    def end(self, reason: BridgeError) -> None:
        if not self._ending.done():
            self._ending.set_result(reason)

    async def checkpoint(self, state: State = State.RUNNING) -> None:
        """Stores the progress, and raises unless the task may go on."""
        await self._store.save(self.id, state, self.report)
        await self.check_signals()
        if self._ending.done():
            raise self._ending.result()

    async def unless_ended(self, work: Coroutine[Any, Any, Value]) -> Value:
        """Awaits work that is safe to cancel, and raises as soon as the task is ended."""
        working = asyncio.create_task(work)
        try:
            either: list[asyncio.Future[Any]] = [working, self._ending]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if working.done():
                return working.result()
            raise self._ending.result()
        finally:
            working.cancel()

    async def ask_model(self, messages: list[dict[str, Any]], **options: Any) -> Reply:
        request = {"messages": messages, **options}
        asked = estimate_tokens(dump_json(request))
        self.check_token_budget(asked)
        await self.checkpoint()
        completion = await self.unless_ended(self._endpoint.complete(request))
        reply = read_reply(completion)
        self.report.tokens += reply.tokens or asked + estimate_tokens(dump_json(completion))
        return reply

    async def ask_caller(self, question: str) -> str:
        """Waits for the caller's answer. The wait does not count against the time limit."""
        seconds_left, self._ends_at = self._ends_at - time.monotonic(), float("inf")
        self.report.question = question
        await self.checkpoint(State.INPUT_REQUIRED)
        self._reply = asyncio.get_running_loop().create_future()
        try:
            return await self.unless_ended(asyncio.wait_for(self._reply, QUESTION_SECONDS))
        except TimeoutError:
            message = f"Nobody answered the task's question in {QUESTION_SECONDS:g} s."
            raise BridgeError(ErrorCode.LIMIT_REACHED, message) from None
        finally:
            self.report.question = ""
            self._ends_at = time.monotonic() + seconds_left

    def check_token_budget(self, tokens: int) -> None:
        if self.report.tokens + tokens > self.settings.task_tokens:
            raise BridgeError(
                ErrorCode.LIMIT_REACHED,
                f"The task needs more than its {self.settings.task_tokens} tokens. Give a smaller "
                "one, or raise BROWSERBRIDGE_TASK_TOKENS.",
            )

    async def watch_forever(self) -> None:
        beat_at = time.monotonic()
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            # While the store is down, the next checkpoint ends the task.
            with contextlib.suppress(BridgeError):
                if time.monotonic() - beat_at > _HEARTBEAT_SECONDS:
                    await self._store.keep_alive(self.id)
                    beat_at = time.monotonic()
                await self.check_signals()

    async def check_signals(self) -> None:
        if time.monotonic() > self._ends_at:
            message = (
                f"The task took more than its {self.settings.task_seconds} s. Give a smaller one, "
                "or raise BROWSERBRIDGE_TASK_SECONDS."
            )
            self.end(BridgeError(ErrorCode.LIMIT_REACHED, message))
        # Taken first, so that a slow read cannot hand an old reply to the next question.
        awaited = self._reply
        signals = await self._store.signals(self.id)
        if not signals.is_unfinished:
            self.end(interrupted())
        elif not signals.is_authorized:
            message = "The token that started the task was revoked, or has expired."
            self.end(BridgeError(ErrorCode.UNAUTHORIZED, message))
        elif signals.abort_asked:
            self.end(aborted())
        elif signals.reply is not None and awaited and not awaited.done():
            awaited.set_result(signals.reply)
