"""How often, and how many at a time, each agent may ask. One agent's excess touches no other."""

import math
import time
from collections import Counter
from collections.abc import Callable
from functools import partial

from starlette.types import ASGIApp, Receive, Scope, Send

from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.expiring import ExpiringTable
from browserbridge_shared.serving import refusal_response

IN_FLIGHT_PER_AGENT = 256

_BURST_SECONDS = 10
# Enough for a client to connect, list the tools and start.
_SMALLEST_BURST = 10
_AGENTS = 100_000


class RateLimit:
    """A bucket for each agent, kept as the time at which it is full again."""

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_minute = per_minute
        self._burst = max(per_minute * _BURST_SECONDS // 60, min(per_minute, _SMALLEST_BURST))
        self._clock = clock
        self._full_at: ExpiringTable[str, float] = ExpiringTable(60, _AGENTS, clock)

    def count(self, agent_id: str) -> None:
        """Raises the refusal. A refused call costs nothing, so its `Retry-After` stays true."""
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


class Allowances:
    def __init__(self, calls_per_minute: int) -> None:
        self.rate = RateLimit(calls_per_minute)
        self._in_flight: Counter[str] = Counter()
        self.is_closed = False

    def open_requests(self) -> int:
        return self._in_flight.total()

    def guard(self, app: ASGIApp, on_refusal: Callable[[Scope, ASGIApp], ASGIApp]) -> ASGIApp:
        """Goes after the bearer guard. `scope["count_call"]` counts a further call of a batch.

        `on_refusal` gets the refusal of a request, and gives what is to answer instead.
        """

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            agent_id, handler = scope["agent"].id, app
            try:
                self._admit(agent_id)
            except BridgeError as refusal:
                handler = refusal_response(refusal, 503 if self.is_closed else None)
                # It may read the request's body, so this is bounded too.
                if self._in_flight[agent_id] < 2 * IN_FLIGHT_PER_AGENT:
                    handler = on_refusal(scope, handler)
            scope["count_call"] = partial(self.rate.count, agent_id)
            self._in_flight[agent_id] += 1
            try:
                await handler(scope, receive, send)
            finally:
                self._in_flight[agent_id] -= 1
                if not self._in_flight[agent_id]:
                    del self._in_flight[agent_id]

        return guarded

    def _admit(self, agent_id: str) -> None:
        if self.is_closed:
            raise BridgeError(
                ErrorCode.CONNECTION_FAILED,
                "This server is stopping. Nothing ran: try again shortly.",
                retryAfterSeconds=1,
            )
        if self._in_flight[agent_id] >= IN_FLIGHT_PER_AGENT:
            raise BridgeError(
                ErrorCode.RATE_LIMITED,
                f"An agent may have {IN_FLIGHT_PER_AGENT} calls in flight. Nothing ran: try again "
                "when one has ended.",
                retryAfterSeconds=1,
            )
        self.rate.count(agent_id)
