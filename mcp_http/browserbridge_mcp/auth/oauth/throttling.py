"""Anyone may register and ask for consent, so a flood must fall on whoever sends it."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from ipaddress import IPv6Address, IPv6Network

from sqlalchemy import ColumnElement, Connection, Table, delete, func, select
from starlette.types import Scope

from browserbridge_shared.addresses import client_address
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.settings import Settings
from browserbridge_shared.ttl_cache import TtlCache

# For what strangers write, so that on PostgreSQL no refresh waits behind it.
ANONYMOUS_LOCK = "oauth-strangers"
STARTS_PER_MINUTE = 60

_NETWORKS = 10_000
_CONCURRENT_QUERIES = 2
_WAITING = 1000
_WAITING_PER_NETWORK = 32


def network_of(scope: Scope, settings: Settings) -> str:
    """One IPv6 subscriber has many addresses."""
    address = client_address(scope, settings.trusted_proxies)
    if ":" not in address:
        return address
    parsed = IPv6Address(address)
    return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 56), strict=False))


def evict_if_full(
    connection: Connection, table: Table, spare: ColumnElement[bool], cap: int
) -> None:
    """Drops what expired and, with `cap` spare rows, the oldest of the network that has most."""
    connection.execute(delete(table).where(table.c.expires_at <= time.time()))
    counts = connection.execute(
        select(func.count(), table.c.network).where(spare).group_by(table.c.network)
    ).all()
    if sum(count for count, _ in counts) < cap:
        return
    most = max(count for count, _ in counts)
    crowded = table.c.network.in_([network for count, network in counts if count == most])
    oldest = select(table.c.id).where(spare, crowded).order_by(table.c.expires_at).limit(1)
    connection.execute(delete(table).where(spare, table.c.id.in_(oldest)))


class NetworkRateLimit:
    """How often one network may start something."""

    def __init__(self, what: str, clock: Callable[[], float] = time.monotonic) -> None:
        self._what = what
        self._clock = clock
        self._times: TtlCache[str, list[float]] = TtlCache(60, _NETWORKS, clock)

    def count(self, network: str) -> None:
        now = self._clock()
        recent = [at for at in self._times.get(network) or [] if now - at < 60]
        if len(recent) >= STARTS_PER_MINUTE:
            raise BridgeError(
                ErrorCode.RATE_LIMITED,
                f"More than {STARTS_PER_MINUTE} {self._what} in a minute from this address. "
                "Wait a minute.",
            )
        self._times.put(network, [*recent, now])


class ConcurrencyLimit:
    """Lets strangers at the store a few at a time, which leaves the rest of it to the agents."""

    def __init__(self) -> None:
        self._slots = asyncio.Semaphore(_CONCURRENT_QUERIES)
        self._waiting: Counter[str] = Counter()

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
