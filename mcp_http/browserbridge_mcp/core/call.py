"""The context of one tool call: its agent, its time limit, and what to stop if it is cancelled."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from browserbridge_mcp.auth.identity import Identity
from browserbridge_mcp.core.bridge import Bridge
from browserbridge_shared import limits

# The time for an answer's way back, on top of the browser's own `timeoutMs`.
GRACE_SECONDS = 1.0
# Leaves time to deliver the result within the limit of a call.
WORK_SECONDS = limits.CALL_SECONDS - 2.0


class Call:
    def __init__(self, bridge: Bridge, agent: Identity, seconds: float | None = None) -> None:
        self.bridge = bridge
        self.agent = agent
        # For the log. It is set only once a request was sent, since an agent may name any id.
        self.browser_id: str | None = None
        self.outcome = "ok"
        # The run of the call's action, once that is on its way. A caller may name it ahead.
        self.run_id: str | None = None
        self.wanted_run_id: str | None = None
        # Stops the work that the call started. A call that only waits for a run has none.
        self.on_cancel: Callable[[], Awaitable[None]] | None = None
        # False for a task's call: the task polls the run itself, so that it can also abort it.
        self.waits_for_runs = True
        # The size of the result's JSON, if the transport has a limit.
        self.max_bytes: int | None = None
        self._started_at = time.monotonic()
        self._ends_at = self._started_at + (seconds or WORK_SECONDS)

    def seconds_left(self) -> float:
        """How long a browser could still take over a request."""
        return self._ends_at - time.monotonic() - GRACE_SECONDS

    def seconds_to_decide(self) -> float:
        """How much longer this call waits for the person's decision."""
        left = self._started_at + limits.DECISION_SECONDS - time.monotonic()
        return min(left, self.seconds_left())

    @contextmanager
    def cancellable(self) -> Iterator[None]:
        """Runs `on_cancel` if the transport cancels the handler inside this block."""
        try:
            yield
        except asyncio.CancelledError:
            if self.on_cancel:
                self.bridge.finish_in_background(self.on_cancel())
            raise
