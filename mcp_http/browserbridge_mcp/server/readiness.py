"""Answers `GET /ready`, and drains the server before it stops."""

import asyncio
import logging
import time

from sqlalchemy import literal, select
from starlette.responses import Response

from browserbridge_mcp.core.bridge import Bridge
from browserbridge_mcp.server.request_limiter import RequestLimiter
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.serving import readiness

# A draining server takes new calls this long, while a load balancer notices.
NOTICE_SECONDS: float = 5
_PROBE_SECONDS = 2
_PROBE_FRESH_SECONDS = 1

_log = logging.getLogger(__name__)


class Readiness:
    def __init__(self, bridge: Bridge, limiter: RequestLimiter) -> None:
        self._bridge = bridge
        self._limiter = limiter
        self._is_draining = False
        self._probe: asyncio.Task[bool] | None = None
        self._probed_at = 0.0

    async def answer(self) -> Response:
        store = await self._store_answers()
        link = self._bridge.link.is_connected
        return readiness({"relay": link, "store": store, "draining": not self._is_draining})

    async def drain(self) -> None:
        self._is_draining = True
        if count := self._limiter.open_requests():
            _log.info("Stopping once %d open calls end. A second signal stops at once.", count)
        if self._bridge.store.is_shared:
            # One of several: calls keep coming until the proxy has seen /ready fail.
            await asyncio.sleep(NOTICE_SECONDS)
        else:
            await self._until_idle(NOTICE_SECONDS)
        self._limiter.is_closed = True
        await self._until_idle(limits.CALL_SECONDS)

    async def _until_idle(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self._limiter.open_requests() and time.monotonic() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(0.02)

    async def _store_answers(self) -> bool:
        """Anybody may ask, so all share one probe, and a flood cannot keep the store busy."""
        is_old = time.monotonic() - self._probed_at > _PROBE_FRESH_SECONDS
        if self._probe is None or (self._probe.done() and is_old):
            self._probe, self._probed_at = asyncio.create_task(self._ask_store()), time.monotonic()
        done, _ = await asyncio.wait([self._probe], timeout=_PROBE_SECONDS)
        return any(probe.result() for probe in done)

    async def _ask_store(self) -> bool:
        try:
            await self._bridge.store.read(lambda connection: connection.scalar(select(literal(1))))
        except BridgeError:
            return False
        return True
