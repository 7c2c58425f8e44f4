"""Sends encrypted requests to a paired browser. It trusts nothing that the relay says."""

import asyncio
import time
from contextlib import suppress
from typing import Any

from browserbridge_mcp.relay.link import AnswerLost, Link, RelayRefusal
from browserbridge_mcp.relay.pairing.pairings import Pairings
from browserbridge_mcp.relay.pairing.sealing import Keys, NotAuthentic, RequestContext
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.own_command import command
from browserbridge_shared.sealed_messages import PURE_READS
from browserbridge_shared.ttl_cache import TtlCache
from browserbridge_shared.wire import Target

# Our own words for the relay's refusals: its text would reach the agent as if it were ours.
_REPORTS: dict[str, str] = {
    ErrorCode.BROWSER_UNAVAILABLE: "The relay says that this browser is offline.",
    ErrorCode.BROWSER_BUSY: "The relay says that this browser is busy.",
    ErrorCode.TIMEOUT: "No answer came in time.",
    ErrorCode.TOO_LARGE: "The relay says that the request or its answer was too large.",
    ErrorCode.CONNECTION_FAILED: "The link through the relay broke.",
}

# One for the next request, one for that to announce, and one for a call that follows at once.
_READY_CONTEXTS = 3
_READY_SECONDS = 3600
_READY_BROWSERS = 2000
# New contexts are made after the result has been sent, so that they do not delay it.
_REFILL_SECONDS = 0.003


class _Unsealed(AnswerLost):
    """What came back was not sealed by the browser."""


class SealedLink:
    def __init__(self, link: Link, pairings: Pairings) -> None:
        self._link = link
        self._pairings = pairings
        self._ready: TtlCache[str, list[RequestContext]] = TtlCache(_READY_SECONDS, _READY_BROWSERS)

    async def request(
        self, payload: dict[str, Any], browser_id: str, seconds: float
    ) -> dict[str, Any]:
        """As `Link.request`. Once the frame has left, every failure is `AnswerLost`."""
        keys = await self._pairings.keys_of(browser_id)
        if keys is None or keys.browser_key is None:
            raise BridgeError(
                ErrorCode.BROWSER_UNAVAILABLE,
                f"Browser {browser_id} is not paired with this MCP server, or no longer, so "
                f"nothing was sent. {command('pair')} pairs it anew.",
            )
        ready = self._ready.get(browser_id) or []
        self._ready.put(browser_id, ready)
        context = ready.pop(0) if ready else RequestContext(keys)
        ends_at = time.monotonic() + seconds
        if context.is_announced and payload["type"] in PURE_READS:
            # A worker that has restarted since refuses this, so it is then sent unannounced.
            with suppress(_Unsealed):
                marked = {**payload, "announced": True}
                return await self._exchange(keys, context, ready, marked, seconds)
            context = ready.pop(0) if ready else RequestContext(keys)
        return await self._exchange(keys, context, ready, payload, ends_at - time.monotonic())

    async def _exchange(
        self,
        keys: Keys,
        context: RequestContext,
        ready: list[RequestContext],
        payload: dict[str, Any],
        seconds: float,
    ) -> dict[str, Any]:
        following = ready[0] if ready else None
        if following:
            payload = {**payload, "next": {"id": following.id, "enc": following.enc}}
        target = Target(browser_instance_id=keys.browser_id)
        try:
            answer = await self._link.request(context.seal(payload), target, seconds)
        except (AnswerLost, RelayRefusal) as error:
            code = error.body.code if error.body.code in _REPORTS else ErrorCode.CONNECTION_FAILED
            kind = type(error) if isinstance(error, AnswerLost) else AnswerLost
            raise kind(code, f"{_REPORTS[code]} Try again shortly.") from None
        finally:
            asyncio.get_running_loop().call_later(_REFILL_SECONDS, _refill, ready, keys)
        try:
            opened = context.open_answer(answer)
        except NotAuthentic:
            raise _Unsealed(ErrorCode.AUTH_FAILED, _why_unsealed(answer)) from None
        if following:
            following.is_announced = True
        return opened


def _refill(ready: list[RequestContext], keys: Keys) -> None:
    while len(ready) < _READY_CONTEXTS:
        ready.append(RequestContext(keys))


def _why_unsealed(answer: dict[str, Any]) -> str:
    claimed = answer.get("now")
    is_time = isinstance(claimed, int) and 0 < claimed < 2**53
    skew = abs(claimed / 1000 - time.time()) if is_time and claimed else 0
    if skew >= limits.CLOCK_SKEW_SECONDS - 1:
        return (
            f"The clocks of this browser and the MCP server seem to differ by {skew:.0f} s, and "
            f"sealing allows {limits.CLOCK_SKEW_SECONDS}. Set both clocks."
        )
    return (
        "The answer was not sealed by this browser, so it was dropped. If that goes on, the relay "
        "is altering messages, or the browser must be paired anew."
    )
