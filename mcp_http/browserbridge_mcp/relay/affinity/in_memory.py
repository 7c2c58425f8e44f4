"""Keeps the affinity records in memory, for a server that runs alone."""

from browserbridge_mcp.relay.affinity import SECONDS
from browserbridge_shared.ttl_cache import TtlCache

_AGENTS = 10_000
_HANDLES = 50_000


class MemoryAffinity:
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
