"""Ends a call when its caller cancels it. Over HTTP, a cancel is a request of its own.

A cancel that finds no call here is kept for a minute, since it may have overtaken its call. With a
shared store it is kept there too, and each server looks there while it has calls open.
"""

import asyncio
import contextlib
import json
import time
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import Connection, bindparam, delete, insert, select
from starlette.datastructures import Headers
from starlette.types import Receive, Scope

from browserbridge_mcp.auth.rate_limit import RateLimit
from browserbridge_mcp.store.batch_loader import BatchLoader
from browserbridge_mcp.store.tables import cancellations
from browserbridge_shared.credentials import secret_hash
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.run_ids import HANG_UP_HEADER
from browserbridge_shared.store import Store
from browserbridge_shared.ttl_cache import TtlCache

_KEPT_SECONDS = 60
_KEPT_CANCELS = 50_000
_STORED_PER_AGENT_AND_MINUTE = 3000
_POLL_SECONDS = 0.1
# A store that is slow must not hold up every action for long.
_LOOKUP_SECONDS = 1

_row = cancellations.c
_CANCELLED = select(_row.call).where(
    _row.call.in_(bindparam("keys", expanding=True)), _row.expires_at > bindparam("now")
)


@dataclass(frozen=True)
class CallId:
    agent_id: str
    session: str | None
    request_id: str

    @cached_property
    def key(self) -> str:
        return secret_hash(json.dumps([self.agent_id, self.session, self.request_id]))


class OpenCalls:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._open: dict[CallId, list[asyncio.Event]] = {}
        self._cancelled: TtlCache[str, bool] = TtlCache(_KEPT_SECONDS, _KEPT_CANCELS)
        self._stored = BatchLoader(self._read_cancelled)
        self._writes = RateLimit(_STORED_PER_AGENT_AND_MINUTE)
        self._watching: asyncio.Task[None] | None = None

    @contextlib.contextmanager
    def opened(self, call: CallId) -> Iterator[asyncio.Event]:
        """The event is set once the call is cancelled."""
        cancelled = asyncio.Event()
        if self._cancelled.get(call.key):
            cancelled.set()
        self._open.setdefault(call, []).append(cancelled)
        if self._store.is_shared and (self._watching is None or self._watching.done()):
            self._watching = asyncio.create_task(self._watch_store())
        try:
            yield cancelled
        finally:
            self._open[call].remove(cancelled)
            if not self._open[call]:
                del self._open[call]

    async def cancel(self, call: CallId) -> None:
        """Raises if the call may be on another server, which cannot be told."""
        if call.session is None:
            # Callers with no session may use the same ids, so the id must leave no doubt.
            if len(self._open.get(call, ())) == 1:
                self._end(call)
        elif call in self._open:
            self._end(call)
        else:
            self._cancelled.put(call.key, True)
            if self._store.is_shared:
                self._writes.count(call.agent_id)
                await self._store.write("cancellations", lambda each: _keep(each, call.key))

    async def look_up(self, call: CallId) -> None:
        """Ends the call if it was cancelled through another server."""
        if self._store.is_shared and call.session and await self._stored.get(call.key):
            self._end(call)

    async def _watch_store(self) -> None:
        while self._open:
            await asyncio.sleep(_POLL_SECONDS)
            if calls := {call.key: call for call in self._open if call.session}:
                for key in await self._read_cancelled(set(calls)):
                    self._end(calls[key])

    async def _read_cancelled(self, keys: set[str]) -> dict[str, bool]:
        values = {"keys": list(keys), "now": int(time.time())}
        # While the store is down, whoever cancels through it is told so.
        with contextlib.suppress(BridgeError, TimeoutError):
            async with asyncio.timeout(_LOOKUP_SECONDS):
                found = await self._store.read(lambda each: each.scalars(_CANCELLED, values).all())
                return dict.fromkeys(found, True)
        return {}

    def _end(self, call: CallId) -> None:
        for cancelled in self._open.get(call, ()):
            cancelled.set()


def _keep(connection: Connection, key: str) -> None:
    now = int(time.time())
    connection.execute(delete(cancellations).where((_row.call == key) | (_row.expires_at <= now)))
    connection.execute(insert(cancellations).values(call=key, expires_at=now + _KEPT_SECONDS))


def cancels_on_hang_up(headers: Headers) -> bool:
    """Otherwise a call runs to its end, and a retry under its key gets the whole outcome."""
    if headers.get(HANG_UP_HEADER) not in (None, "cancel"):
        message = f"The header {HANG_UP_HEADER} can only be `cancel`. Nothing ran."
        raise BridgeError(ErrorCode.INVALID_TOOL_INPUT, message)
    return HANG_UP_HEADER in headers


async def hung_up(receive: Receive) -> None:
    """For a request whose body has been read. It also returns once the response is complete."""
    while (await receive())["type"] != "http.disconnect":
        pass


async def run_request(work: Awaitable[None], scope: Scope, receive: Receive) -> None:
    """Awaits `work`. A hang-up cancels it, if the request's header says so."""
    await (run_unless(work, lambda: hung_up(receive)) if scope["cancels_on_hang_up"] else work)


async def run_unless(work: Awaitable[None], cancelled: Callable[[], Awaitable[object]]) -> None:
    """Awaits `work`, and cancels it if `cancelled` returns first."""
    working, watching = asyncio.ensure_future(work), asyncio.ensure_future(cancelled())
    try:
        await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
    finally:
        watching.cancel()
        working.cancel()
    await asyncio.wait([working])
    if not working.cancelled():
        working.result()
