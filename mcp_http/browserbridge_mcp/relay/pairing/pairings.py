"""Stores which browsers are paired, and their keys."""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from browserbridge_mcp.auth.registry import revoke_approved_by
from browserbridge_mcp.relay.pairing.sealing import Keys
from browserbridge_mcp.store.tables import pairings, seen_notices
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.store import Store
from browserbridge_shared.ttl_cache import TtlCache

OPEN_INVITATIONS = 100
# A notice is valid for up to twice the skew, and a server's own clock may be off as well.
_NOTICE_MEMORY_SECONDS = 5 * limits.CLOCK_SKEW_SECONDS
_NOTICES_PER_BROWSER = limits.NOTICES_PER_MINUTE * _NOTICE_MEMORY_SECONDS // 60
# How long a revocation by another process takes to hold here.
KEY_CACHE_SECONDS = 1
_CACHED_KEYS = 20_000
# Longer than a model thinks between two calls.
_IN_USE_SECONDS = 120
_IN_USE_KEYS = 500
_LOCK = "pairings"

_IS_PAIRED = pairings.c.state == "paired"
_IS_INVITED = pairings.c.state == "invited"
_IS_REVOKED = pairings.c.state == "revoked"


@dataclass(frozen=True)
class Pairing:
    browser_id: str
    state: str
    label: str
    created_at: int


class Pairings:
    def __init__(
        self,
        store: Store,
        clock: Callable[[], float] = time.time,
        cache_clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._store = store
        self._clock = clock
        self._pinned: TtlCache[str, Keys] = TtlCache(KEY_CACHE_SECONDS, _CACHED_KEYS, cache_clock)
        self._in_use: TtlCache[str, bool] = TtlCache(_IN_USE_SECONDS, _IN_USE_KEYS, cache_clock)

    async def invite(self, keys: Keys, seconds: int = limits.PAIRING_SECONDS) -> None:
        def add(connection: Connection) -> None:
            self._revoke(connection, self._has_expired())
            count = connection.scalar(select(func.count()).where(_IS_INVITED)) or 0
            if count >= OPEN_INVITATIONS:
                raise BridgeError(
                    ErrorCode.RATE_LIMITED,
                    f"{OPEN_INVITATIONS} pairing strings are unused. Wait, or revoke some.",
                )
            row = {"state": "invited", "label": "", "created_at": int(self._clock())}
            connection.execute(
                insert(pairings).values(**vars(keys), **row, invited_seconds=seconds)
            )

        await self._store.write(_LOCK, add)

    async def pin(self, browser_id: str, browser_key: bytes, psk: bytes, label: str) -> bool:
        """Stores the browser's keys in place of the secret. False if the invitation has ended."""
        change = (
            update(pairings)
            .where(pairings.c.browser_id == browser_id, _IS_INVITED, ~self._has_expired())
            .values(state="paired", browser_key=browser_key, psk=psk, label=_printable(label))
        )
        return await self._store.write(_LOCK, lambda each: each.execute(change).rowcount == 1)

    async def rename(self, browser_id: str, label: str) -> None:
        change = update(pairings).where(pairings.c.browser_id == browser_id)
        await self._store.write(
            _LOCK, lambda each: each.execute(change.values(label=_printable(label)))
        )

    async def keys_of(self, browser_id: str) -> Keys | None:
        """The keys of a paired browser, or of an open invitation."""
        keys = self._pinned.get(browser_id) or next(iter(await self._read_keys([browser_id])), None)
        if keys:
            self._in_use.put(browser_id, True)
        return keys

    async def renew_keys(self) -> None:
        """Reloads the cached keys that are in use, so that a call does not wait for the store."""
        if in_use := self._in_use.live_keys():
            await self._read_keys(in_use)

    async def paired_among(self, browser_ids: Collection[str]) -> set[str]:
        unknown = [browser_id for browser_id in browser_ids if not self._pinned.get(browser_id)]
        query = select(pairings.c.browser_id).where(pairings.c.browser_id.in_(unknown), _IS_PAIRED)
        found = await self._store.read(lambda each: each.scalars(query).all()) if unknown else []
        return set(browser_ids).difference(unknown).union(found)

    async def any_paired(self) -> str | None:
        query = select(pairings.c.browser_id).where(_IS_PAIRED).limit(1)
        found: str | None = await self._store.read(lambda connection: connection.scalar(query))
        return found

    async def listing(self) -> list[Pairing]:
        columns = pairings.c["browser_id", "state", "label", "created_at"]
        query = select(*columns).where(~self._has_expired()).order_by(pairings.c.created_at)
        return await self._store.read(lambda each: [Pairing(*row) for row in each.execute(query)])

    async def revoke(self, browser_id: str) -> bool:
        """Ends a pairing and the agents that it approved. False if there is no such pairing."""

        def end(connection: Connection) -> bool:
            revoke_approved_by(connection, browser_id)
            return self._revoke(connection, pairings.c.browser_id == browser_id) > 0

        return await self._store.write(_LOCK, end)

    async def unsent_revocations(self) -> list[str]:
        """The revocations that the relay has not been told of, expired invitations included."""
        ended = _IS_REVOKED | self._has_expired()
        query = select(pairings.c.browser_id).where(ended).limit(OPEN_INVITATIONS)

        def end(connection: Connection) -> list[str]:
            self._revoke(connection, self._has_expired())
            return list(connection.scalars(query))

        if await self._store.read(lambda connection: connection.scalar(query)) is None:
            return []
        return await self._store.write(_LOCK, end)

    async def forget_revoked(self, browser_id: str) -> None:
        gone = delete(pairings).where(pairings.c.browser_id == browser_id, _IS_REVOKED)
        await self._store.write(_LOCK, lambda connection: connection.execute(gone))

    async def claim_notice(self, browser_id: str, notice_id: str) -> bool:
        """True once for each notice, on whichever server asks first."""
        now = int(self._clock())
        from_browser = seen_notices.c.browser_id == browser_id

        def claim(connection: Connection) -> bool:
            connection.execute(delete(seen_notices).where(seen_notices.c.expires_at < now))
            seen = connection.scalars(select(seen_notices.c.id).where(from_browser)).all()
            if notice_id in seen or len(seen) >= _NOTICES_PER_BROWSER:
                return False
            row = {"browser_id": browser_id, "expires_at": now + _NOTICE_MEMORY_SECONDS}
            connection.execute(insert(seen_notices).values(id=notice_id, **row))
            return True

        return await self._store.write(_LOCK, claim)

    async def _read_keys(self, browser_ids: list[str]) -> list[Keys]:
        query = select(*pairings.c["browser_id", "private_key", "psk", "browser_key"]).where(
            pairings.c.browser_id.in_(browser_ids), ~_IS_REVOKED, ~self._has_expired()
        )
        found = await self._store.read(lambda each: [Keys(*row) for row in each.execute(query)])
        for keys in found:
            if keys.browser_key:
                self._pinned.put(keys.browser_id, keys)
        return found

    def _has_expired(self) -> ColumnElement[bool]:
        return _IS_INVITED & (pairings.c.created_at + pairings.c.invited_seconds <= self._clock())

    def _revoke(self, connection: Connection, which: ColumnElement[bool]) -> int:
        erased = {"private_key": None, "psk": None, "browser_key": None}
        change = update(pairings).where(which).values(state="revoked", **erased)
        return connection.execute(change).rowcount


def _printable(label: str) -> str:
    return "".join(char if char.isprintable() else " " for char in label)
