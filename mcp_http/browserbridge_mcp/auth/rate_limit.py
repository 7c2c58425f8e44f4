"""Limits how many calls each agent may make in a minute."""

import math
import time
from collections.abc import Callable

from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.ttl_cache import TtlCache

_BURST_SECONDS = 10
# Enough for a client to connect, list the tools and start.
_SMALLEST_BURST = 10
_AGENTS = 100_000


class RateLimit:
    """A token bucket for each agent, stored as the time at which it will be full again."""

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_minute = per_minute
        self._burst = max(per_minute * _BURST_SECONDS // 60, min(per_minute, _SMALLEST_BURST))
        self._clock = clock
        self._full_at: TtlCache[str, float] = TtlCache(60, _AGENTS, clock)

    def count(self, agent_id: str) -> None:
        """Raises if the bucket is empty. A refused call is free, so `Retry-After` stays true."""
        if not self._per_minute:
            return
        now, interval = self._clock(), 60 / self._per_minute
        owed = max((self._full_at.get(agent_id) or now) - now, 0)
        # Rounded, or the sum of many intervals could refuse the last call of a burst.
        wait = round(owed - (self._burst - 1) * interval, 6)
        if wait > 0:
            raise BridgeError(
                ErrorCode.RATE_LIMITED,
                f"An agent may make {self._per_minute} calls a minute. Nothing ran: try again in "
                f"{math.ceil(wait)} s, or raise BROWSERBRIDGE_CALLS_PER_MINUTE.",
                retryAfterSeconds=math.ceil(wait),
            )
        self._full_at.put(agent_id, now + owed + interval)
