"""Sends a call's requests to its browser, with the agent and a deadline, and waits for each run."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Iterable
from functools import partial
from typing import Any

from browserbridge_mcp.auth.identity import Identity
from browserbridge_mcp.core.call import GRACE_SECONDS, Call
from browserbridge_mcp.relay.answers import handles_in, raise_failure, read_answer, unfinished_run
from browserbridge_mcp.relay.directory import BrowserChoice
from browserbridge_mcp.relay.link import AnswerLost, BrowserUnresponsive, RelayRefusal
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.page_messages import (
    ANSWER_TYPES,
    AbortRun,
    Answer,
    BrowserRequest,
    Evaluate,
    GetRun,
    Observe,
    PerformAction,
    PutFilePart,
    Verdict,
)
from browserbridge_shared.run_ids import new_run_id
from browserbridge_shared.wire import Target, is_paired_id

# Long enough for a relay to drain and for its browsers to reconnect.
MOVE_SECONDS: float = 15

_LAST_POLL_SECONDS = 0.2
# How soon the browser gives its run's id to a call that does not wait for the run.
_EARLY_ANSWER_MS = 100
# The browser holds each poll. This only keeps one that does not from being flooded.
_POLL_PAUSE_SECONDS = 0.02
_RECONNECTING = (ErrorCode.CONNECTION_FAILED, ErrorCode.BROWSER_UNAVAILABLE)
_RETRY_PAUSE_SECONDS = 0.25
# Longer than a relay's drain and a browser's return.
_CANCEL_SECONDS = 30

_log = logging.getLogger(__name__)


class Browser:
    def __init__(self, call: Call, choice: BrowserChoice) -> None:
        self.call = call
        self.id = choice.browser_instance_id
        # These two apply only to the call's first request.
        self._alone = choice.alone
        self._seen_online = choice.seen_online

    async def ask(self, request: BrowserRequest, at_least_ms: int = 0) -> Answer:
        """Waits for the outcome. If the call runs out of time, the answer is that it still runs."""
        return await self._follow(await self.send(request, at_least_ms))

    async def perform(self, batch: PerformAction | Evaluate) -> Answer:
        """Sends an action at most once and waits for it. A lost answer is `outcome_unknown`."""
        try:
            answer = await self.send(batch)
        except AnswerLost as lost:
            raise _outcome_unknown(lost, batch, self.call.run_id) from None
        run_id = unfinished_run(answer)
        return answer if run_id is None else await self._finish(self._follow(answer), batch, run_id)

    async def resume(self, run_id: str, verdict: Verdict) -> Answer:
        """Lets a batch go on from its checkpoint, and waits for it as `perform` does."""

        async def go_on() -> Answer:
            return await self._follow(
                await self._poll(run_id, self.call.bridge.timeout_ms, verdict)
            )

        return await self._finish(go_on(), None, run_id)

    async def _finish(
        self, following: Awaitable[Answer], batch: PerformAction | Evaluate | None, run_id: str
    ) -> Answer:
        try:
            answer = await following
            if answer.late or (answer.error and answer.error.code == ErrorCode.RUN_NOT_FOUND):
                raise_failure(answer)
        except BridgeError as error:
            # Whatever stopped the polling, the batch had started.
            raise _outcome_unknown(error, batch, run_id) from None
        return answer

    async def _follow(self, answer: Answer) -> Answer:
        """Polls a run that is unfinished, because it takes long or waits for the person."""
        while self.call.waits_for_runs and answer.error and (run_id := unfinished_run(answer)):
            is_pending = answer.error.code == ErrorCode.APPROVAL_PENDING
            seconds = self.call.seconds_to_decide() if is_pending else self.call.seconds_left()
            if seconds <= _LAST_POLL_SECONDS or answer.error.checkpoint:
                break
            await asyncio.sleep(_POLL_PAUSE_SECONDS)
            answer = await self._poll(run_id, min(self.call.bridge.timeout_ms, int(seconds * 1000)))
        return answer

    async def _poll(self, run_id: str, timeout_ms: int, verdict: Verdict | None = None) -> Answer:
        """A poll changes nothing, so it is repeated while a relay restarts and the links move."""
        give_up_at = time.monotonic() + timeout_ms / 1000 + MOVE_SECONDS
        while True:
            try:
                return await self._send(GetRun(run_id=run_id, verdict=verdict), timeout_ms)
            except BridgeError as error:
                is_reconnecting = error.body.code in _RECONNECTING and not isinstance(
                    error, BrowserUnresponsive
                )
                if not is_reconnecting or time.monotonic() > give_up_at:
                    raise
            await asyncio.sleep(_RETRY_PAUSE_SECONDS)

    async def send(self, request: BrowserRequest, at_least_ms: int = 0) -> Answer:
        """The first answer. Raises `AnswerLost` if the browser may have got the request."""
        if isinstance(request, PerformAction) and not self.call.waits_for_runs:
            request.answer_ms = _EARLY_ANSWER_MS
        if isinstance(request, PerformAction | Observe):
            request.max_bytes = self.call.max_bytes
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
        seen_online, self._seen_online = self._seen_online, False
        is_action = isinstance(request, PerformAction | Evaluate)
        if is_action and is_paired_id(self.id) and not seen_online:
            # Once the action has left, the relay's "offline" would prove nothing.
            await bridge.directory.require_online(agent, self.id)
        timeout_ms = min(timeout_ms, int(self.call.seconds_left() * 1000))
        if timeout_ms < 1:
            raise BridgeError(ErrorCode.TIMEOUT, "The call ran out of time. Nothing changed.")
        deadline = _now_ms() + (bridge.clock_offsets.get(self.id) or 0) + timeout_ms
        stamp = {"agent": agent, "timeout_ms": timeout_ms, "deadline": deadline}
        requires = [*request.requires, *_restrictions_of(agent)]
        run_id = self._assign_run_id(request)
        stamped = request.model_copy(update={**stamp, "requires": requires, "new_run_id": run_id})
        try:
            payload = await self._transmit(stamped.to_wire(), timeout_ms / 1000 + GRACE_SECONDS)
            answer = read_answer(payload, ANSWER_TYPES[type(request)])
        except AnswerLost:
            self.call.browser_id = self.id
            # The retry that follows must not land on another browser.
            await bridge.directory.remember(
                agent, self.id, [run_id] if is_action and run_id else []
            )
            raise
        self.call.browser_id = self.id
        await bridge.directory.remember(agent, self.id, handles_in(answer))
        if answer.now is not None:
            bridge.clock_offsets.put(self.id, answer.now - _now_ms())
        return answer

    def _assign_run_id(self, request: BrowserRequest) -> str | None:
        """A read gets a run id too, because it becomes a run if it has to ask the person."""
        if isinstance(request, GetRun | AbortRun | PutFilePart):
            return None
        call, run_id = self.call, new_run_id()
        if isinstance(request, PerformAction | Evaluate):
            run_id = call.run_id = call.wanted_run_id or run_id
        call.on_cancel = partial(self._cancel, run_id)
        return run_id

    async def _cancel(self, run_id: str) -> None:
        """An abort is safe to repeat, so it is retried until the browser has answered."""
        # A new call has its own time limit, and as a probe it does not affect routing.
        agent = self.call.agent.model_copy(update={"is_probing": True})
        browser = Browser(Call(self.call.bridge, agent), BrowserChoice(self.id))
        give_up_at = time.monotonic() + _CANCEL_SECONDS
        while True:
            try:
                error = (await browser.send(AbortRun(run_id=run_id, cancelled=True))).error
            except BridgeError as failure:
                error = failure.body
            # Stop has ended every run, and an older extension knows only those that it named.
            if error is None or error.code in (ErrorCode.STOPPED_BY_USER, ErrorCode.RUN_NOT_FOUND):
                return
            if time.monotonic() > give_up_at:
                _log.warning("The browser could not be told of a cancelled call, which may go on.")
                return
            await asyncio.sleep(_RETRY_PAUSE_SECONDS)

    async def _transmit(self, payload: dict[str, Any], seconds: float) -> dict[str, Any]:
        bridge, agent = self.call.bridge, self.call.agent
        if is_paired_id(self.id):
            return await bridge.sealed_link.request(payload, self.id, seconds)
        alone, self._alone = self._alone, False
        target = Target(browser_instance_id=self.id, alone=alone or None)
        try:
            return await bridge.link.request(payload, target, seconds)
        except RelayRefusal as refusal:
            if not hasattr(refusal.body, "browsers"):
                raise
        # The relay listed every browser, also those that this agent must not see or count.
        if not alone:
            raise await bridge.directory.offline_error(agent, self.id)
        await bridge.directory.only_browser(agent, last=self.id)
        return await self._transmit(payload, seconds)


async def choose_browser(
    call: Call, named: str | None, handles: Iterable[str | None] = ()
) -> Browser:
    """`handles` are the call's run ids, cursors and file ids, which each belong to one browser."""
    return Browser(call, await call.bridge.directory.choose(call.agent, named, handles))


def _outcome_unknown(
    cause: BridgeError, batch: PerformAction | Evaluate | None, run_id: str | None
) -> BridgeError:
    if isinstance(batch, PerformAction) and batch.idempotency_key:
        advice = "Repeat this call with the same idempotencyKey: it will not run twice."
    else:
        advice = "Do not repeat it blindly: call get_run with this runId, or observe the page."
    return BridgeError(
        ErrorCode.OUTCOME_UNKNOWN,
        f"The action was sent and may have run, but its outcome was lost ({cause.body.code}). "
        f"{advice}",
        run_id=run_id,
    )


def _restrictions_of(agent: Identity) -> list[str]:
    """An extension that does not know one of them refuses, rather than ignores it."""
    applies = {"agent.scope": agent.scope != "act", "agent.origins": agent.origins is not None}
    return [name for name in applies if applies[name]]


def _now_ms() -> int:
    return int(time.time() * 1000)
