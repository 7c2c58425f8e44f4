"""Limits the endpoints that need no token, so that a flood harms only the network that sends it."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from ipaddress import IPv6Address, IPv6Network
from typing import TypeVar

from sqlalchemy import ColumnElement, Connection, Table, delete, select
from starlette.types import Scope

from browserbridge_shared.addresses import client_address
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.fair_eviction import FairSet
from browserbridge_shared.settings import Settings
from browserbridge_shared.sliding_window import SlidingWindow
from browserbridge_shared.store import Store

Value = TypeVar("Value")

STARTS_PER_MINUTE = 60

# A lock of its own, so that on PostgreSQL no token refresh waits behind an anonymous write.
_LOCK = "oauth-strangers"
_CONCURRENT_QUERIES = 2
_WAITING = 1000
_WAITING_PER_NETWORK = 32


def network_of(scope: Scope, settings: Settings) -> str:
    """The caller's IPv4 address or IPv6 /56, since one IPv6 subscriber has many addresses."""
    address = client_address(scope, settings.trusted_proxies)
    if ":" not in address:
        return address
    parsed = IPv6Address(address)
    return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 56), strict=False))


def evict_if_full(
    connection: Connection, table: Table, evictable: ColumnElement[bool], cap: int
) -> None:
    """Deletes the expired rows, and one more if `cap` evictable rows are left."""
    connection.execute(delete(table).where(table.c.expires_at <= time.time()))
    oldest_first = select(table.c.id, table.c.network).where(evictable).order_by(table.c.expires_at)
    rows = FairSet[str]((row.id, row.network) for row in connection.execute(oldest_first))
    if len(rows) >= cap:
        connection.execute(
            delete(table).where(evictable, table.c.id == rows.eviction_candidates()[0])
        )


class NetworkRateLimit:
    """Limits how many registrations or sign-ins one network may start in a minute."""

    def __init__(self, what: str, clock: Callable[[], float] = time.monotonic) -> None:
        self._what = what
        self._clock = clock
        self._starts = SlidingWindow()

    def count(self, network: str) -> None:
        if not self._starts.allow(network, STARTS_PER_MINUTE, self._clock()):
            raise BridgeError(
                ErrorCode.RATE_LIMITED,
                f"More than {STARTS_PER_MINUTE} {self._what} in a minute from this address. "
                "Wait a minute.",
            )


class AnonymousStore:
    """Runs only a few queries at once for callers without a token. The rest is left to agents."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._slots = asyncio.Semaphore(_CONCURRENT_QUERIES)
        self._waiting: Counter[str] = Counter()

    async def read(self, network: str, work: Callable[[Connection], Value]) -> Value:
        async with self.slot(network):
            return await self._store.read(work)

    async def write(self, network: str, work: Callable[[Connection], Value]) -> Value:
        async with self.slot(network):
            return await self._store.write(_LOCK, work)

    @asynccontextmanager
    async def slot(self, network: str) -> AsyncIterator[None]:
        if self._waiting[network] >= _WAITING_PER_NETWORK or self._waiting.total() >= _WAITING:
            raise _busy()
        self._waiting[network] += 1
        try:
            async with asyncio.timeout(20), self._slots:
                yield
        except TimeoutError:
            raise _busy() from None
        finally:
            self._waiting -= Counter([network])


def _busy() -> BridgeError:
    return BridgeError(
        ErrorCode.RATE_LIMITED,
        "Too many sign-ins at once. Try again shortly.",
        retryAfterSeconds=5,
    )
