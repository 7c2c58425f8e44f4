"""Middleware that limits each agent's calls, by rate and by how many are in flight."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from starlette.types import ASGIApp, Receive, Scope, Send

from browserbridge_mcp.auth.rate_limit import RateLimit
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.serving import refusal_response

IN_FLIGHT_PER_AGENT = 256


class RequestLimiter:
    def __init__(self, rate: RateLimit) -> None:
        self._rate = rate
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
            scope["count_call"] = partial(self._rate.count, agent_id)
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
        self._rate.count(agent_id)
