"""One call by one agent, and its time limit."""

import time
from collections.abc import Iterable

from browserbridge_mcp.agents.identity import Identity
from browserbridge_mcp.bridge import Bridge
from browserbridge_mcp.browser import GRACE_SECONDS, Browser
from browserbridge_shared import limits

# Leaves time to deliver the result within the limit of a call.
WORK_SECONDS = limits.CALL_SECONDS - 2.0


class Call:
    def __init__(self, bridge: Bridge, agent: Identity, seconds: float | None = None) -> None:
        self.bridge = bridge
        self.agent = agent
        # For the log. Only one that a request went to, since an agent may name anything.
        self.browser_id: str | None = None
        self._started_at = time.monotonic()
        self._ends_at = self._started_at + (seconds or WORK_SECONDS)

    def seconds_left(self) -> float:
        """How long a browser could still take over a request."""
        return self._ends_at - time.monotonic() - GRACE_SECONDS

    def seconds_to_decide(self) -> float:
        """How much longer this call waits for the person's decision."""
        left = self._started_at + limits.DECISION_SECONDS - time.monotonic()
        return min(left, self.seconds_left())

    async def browser(self, named: str | None, handles: Iterable[str | None] = ()) -> Browser:
        return Browser(self, await self.bridge.directory.choose(self.agent, named, handles))
