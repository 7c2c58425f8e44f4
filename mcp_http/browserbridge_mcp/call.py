"""One call by one agent: its time limit, and its exchanges with a browser."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from browserbridge_mcp.agents.identity import Identity
from browserbridge_mcp.answers import read_answer, unfinished_run
from browserbridge_mcp.directory import Directory
from browserbridge_mcp.file_store import open_file_store
from browserbridge_mcp.link import AnswerLost, Link
from browserbridge_mcp.store import open_store
from browserbridge_shared import limits
from browserbridge_shared.credentials import pairing_token
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.expiring import ExpiringTable
from browserbridge_shared.page_messages import ANSWER_TYPES, Answer, BrowserRequest, GetRun
from browserbridge_shared.settings import Settings

# The answer's way back, on top of the browser's own `timeoutMs`.
GRACE_SECONDS = 1.0
# Leaves time to deliver the result within the limit of a call.
WORK_SECONDS = limits.CALL_SECONDS - 2.0

_LAST_POLL_SECONDS = 0.2
# The browser holds each poll. This only keeps one that does not from being flooded.
_POLL_PAUSE_SECONDS = 0.02
_CLOCK_MEMORY_SECONDS = 24 * 3600
_CLOCKS = 20_000


class Bridge:
    """What calls share."""

    def __init__(self, settings: Settings) -> None:
        self.timeout_ms = settings.request_timeout_ms
        self.link = Link(settings.websocket_url, pairing_token(settings))
        self.store = open_store(settings)
        self.directory = Directory(self.link, settings.browser_instance_id)
        self.files = open_file_store(settings, self.store)
        # By browser: its clock minus ours, in ms.
        self.clock_offsets: ExpiringTable[str, int] = ExpiringTable(_CLOCK_MEMORY_SECONDS, _CLOCKS)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            async with asyncio.TaskGroup() as group:
                chores = [self.link.run_forever(), self.files.sweep_forever()]
                tasks = [group.create_task(chore) for chore in chores]
                yield
                for task in tasks:
                    task.cancel()
        finally:
            self.store.close()


class Call:
    def __init__(self, bridge: Bridge, agent: Identity, seconds: float | None = None) -> None:
        self.bridge = bridge
        self.agent = agent
        self._started_at = time.monotonic()
        self._ends_at = self._started_at + (seconds or WORK_SECONDS)

    def seconds_left(self) -> float:
        """How long a browser could still take over a request."""
        return self._ends_at - time.monotonic() - GRACE_SECONDS

    def seconds_to_decide(self) -> float:
        """How much longer this call waits for the person's decision."""
        left = self._started_at + limits.DECISION_SECONDS - time.monotonic()
        return min(left, self.seconds_left())

    async def browser(self, named: str | None, handles: Iterable[str | None] = ()) -> "Browser":
        return Browser(self, await self.bridge.directory.choose(self.agent, named, handles))


@dataclass(frozen=True)
class Browser:
    """The browser that a call has chosen."""

    call: Call
    id: str

    async def ask(self, request: BrowserRequest, at_least_ms: int = 0) -> Answer:
        """Gives the outcome, or that there is none yet when the call runs out of time."""
        return await self.follow(await self.send(request, at_least_ms))

    async def follow(self, answer: Answer) -> Answer:
        """Polls a run that is unfinished, because it takes long or waits for the person."""
        while answer.error and (run_id := unfinished_run(answer)):
            is_pending = answer.error.code == ErrorCode.APPROVAL_PENDING
            seconds = self.call.seconds_to_decide() if is_pending else self.call.seconds_left()
            if seconds <= _LAST_POLL_SECONDS:
                break
            await asyncio.sleep(_POLL_PAUSE_SECONDS)
            timeout_ms = min(self.call.bridge.timeout_ms, int(seconds * 1000))
            answer = await self._send(GetRun(run_id=run_id), timeout_ms)
        return answer

    async def send(self, request: BrowserRequest, at_least_ms: int = 0) -> Answer:
        """The first answer. Raises `AnswerLost` if the browser may have got the request."""
        return await self._send(request, max(self.call.bridge.timeout_ms, at_least_ms))

    async def _send(self, request: BrowserRequest, timeout_ms: int) -> Answer:
        answer = await self._exchange(request, timeout_ms)
        if answer.late and not answer.ok:
            # Nothing ran: the clocks differ, and this answer has told us by how much.
            answer = await self._exchange(request, timeout_ms)
        return answer

    async def _exchange(self, request: BrowserRequest, timeout_ms: int) -> Answer:
        bridge, agent = self.call.bridge, self.call.agent
        # Before the deadline is set, so that a wait for the relay does not eat into it.
        await bridge.link.wait_until_connected()
        timeout_ms = min(timeout_ms, int(self.call.seconds_left() * 1000))
        if timeout_ms < 1:
            raise BridgeError(ErrorCode.TIMEOUT, "The call ran out of time. Nothing changed.")
        deadline = _now_ms() + (bridge.clock_offsets.get(self.id) or 0) + timeout_ms
        stamped = request.model_copy(
            update={"agent": agent, "timeout_ms": timeout_ms, "deadline": deadline}
        )
        try:
            seconds = timeout_ms / 1000 + GRACE_SECONDS
            payload = await bridge.link.request(stamped.to_wire(), self.id, seconds)
        except AnswerLost:
            # The retry that follows must not land on another browser.
            bridge.directory.remember_use(agent, self.id)
            raise
        bridge.directory.remember_use(agent, self.id)
        answer = read_answer(payload, ANSWER_TYPES[type(request)])
        bridge.directory.remember_handles(agent, self.id, answer)
        if answer.now is not None:
            bridge.clock_offsets.put(self.id, answer.now - _now_ms())
        return answer


def _now_ms() -> int:
    return int(time.time() * 1000)
