"""Remembers each agent's last browser, and the browser that issued each of its handles.

A handle is a run id, a cursor or a download id, and is valid in one browser only. A call that names
no browser is routed by these records.
"""

import time
from collections.abc import Callable

from sqlalchemy import Connection, bindparam, delete, insert, select

from browserbridge_mcp.store.batch_loader import BatchLoader
from browserbridge_mcp.store.tables import affinity
from browserbridge_shared.credentials import secret_hash
from browserbridge_shared.store import Store
from browserbridge_shared.ttl_cache import TtlCache

SECONDS = 3600
_AGENTS = 10_000
_HANDLES = 50_000
HANDLES_PER_AGENT = 1000

_LAST = ""
# Most calls repeat the last browser, and so need no write.
_REFRESH_SECONDS = 60

_row = affinity.c
_LAST_BROWSERS = select(_row.agent_id, _row.browser_id, _row.expires_at).where(
    _row.agent_id.in_(bindparam("agents", expanding=True)), _row.handle == _LAST
)


class MemoryAffinity:
    """Keeps the records in memory, for a server that runs alone."""

    def __init__(self) -> None:
        self._last: TtlCache[str, str] = TtlCache(SECONDS, _AGENTS)
        self._issuers: TtlCache[tuple[str, str], frozenset[str]] = TtlCache(SECONDS, _HANDLES)

    async def last_browser(self, agent_id: str) -> str | None:
        return self._last.get(agent_id)

    async def issuers(self, agent_id: str, handles: list[str]) -> set[str]:
        return {each for handle in handles for each in self._issuers.get((agent_id, handle)) or ()}

    async def remember(self, agent_id: str, browser_id: str, handles: list[str]) -> None:
        self._last.put(agent_id, browser_id)
        for handle in handles:
            issuers = self._issuers.get((agent_id, handle)) or frozenset()
            self._issuers.put((agent_id, handle), issuers | {browser_id})


class StoredAffinity:
    """Keeps the records in the database, since any server may get an agent's next call."""

    def __init__(self, store: Store, clock: Callable[[], float] = time.time) -> None:
        self._store = store
        self._clock = clock
        self._swept_at = 0
        # Every call looks this up, before and after.
        self._last = BatchLoader(self._read_last_browsers)

    async def last_browser(self, agent_id: str) -> str | None:
        return await self._last_browser_at(agent_id, int(self._clock()))

    async def issuers(self, agent_id: str, handles: list[str]) -> set[str]:
        query = select(_row.browser_id).where(
            _row.agent_id == agent_id,
            _row.handle.in_(list(map(secret_hash, handles))),
            _row.expires_at > int(self._clock()),
        )
        found = await self._store.read(lambda connection: connection.scalars(query).all())
        return {browser.decode() for browser in found}

    async def remember(self, agent_id: str, browser_id: str, handles: list[str]) -> None:
        now = int(self._clock())
        if not handles and await self._last_browser_at(agent_id, now + SECONDS) == browser_id:
            return
        keys, browser = {_LAST, *map(secret_hash, handles)}, browser_id.encode()
        own = _row.agent_id == agent_id
        common = {
            "agent_id": agent_id,
            "browser_id": browser,
            "expires_at": now + SECONDS + _REFRESH_SECONDS,
        }

        def write(connection: Connection) -> None:
            again = (_row.handle == _LAST) | (_row.handle.in_(keys) & (_row.browser_id == browser))
            oldest = select(_row.handle).where(own, _row.handle != _LAST)
            oldest = oldest.order_by(_row.expires_at.desc()).offset(HANDLES_PER_AGENT)
            connection.execute(delete(affinity).where(own, again | _row.handle.in_(oldest)))
            connection.execute(insert(affinity), [{**common, "handle": key} for key in keys])

        await self._store.write(f"recollections of {agent_id}", write)
        if now - self._swept_at >= _REFRESH_SECONDS:
            self._swept_at = now
            expired = delete(affinity).where(_row.expires_at <= now)
            await self._store.write("recollections", lambda each: each.execute(expired))

    async def _last_browser_at(self, agent_id: str, moment: int) -> str | None:
        browser_id, expires_at = await self._last.get(agent_id) or (None, 0)
        return browser_id if expires_at > moment else None

    async def _read_last_browsers(self, agent_ids: set[str]) -> dict[str, tuple[str, int]]:
        agents = {"agents": list(agent_ids)}
        rows = await self._store.read(lambda each: each.execute(_LAST_BROWSERS, agents).all())
        return {agent: (browser.decode(), expires_at) for agent, browser, expires_at in rows}
