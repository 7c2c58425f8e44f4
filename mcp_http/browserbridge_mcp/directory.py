"""Which browser a call goes to."""

from collections.abc import Iterable
from typing import Any

from browserbridge_mcp.agents.identity import Identity
from browserbridge_mcp.answers import data_as, read_answer
from browserbridge_mcp.link import Link
from browserbridge_shared import browser_list, limits
from browserbridge_shared.browser_list import BrowserList, ListBrowsers
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.expiring import ExpiringTable
from browserbridge_shared.page_messages import Answer
from browserbridge_shared.route_errors import none_online, offline, several_online

_MEMORY_SECONDS = 3600
_AGENTS = 10_000
_HANDLES = 50_000


class Directory:
    """A handle is a run id, a cursor or a download id: it means something in one browser only."""

    def __init__(self, link: Link, default_browser_id: str | None) -> None:
        self._link = link
        self._default_browser_id = default_browser_id
        self._last_used: ExpiringTable[str, str] = ExpiringTable(_MEMORY_SECONDS, _AGENTS)
        self._issuers: ExpiringTable[tuple[str, str], frozenset[str]] = ExpiringTable(
            _MEMORY_SECONDS, _HANDLES
        )

    async def online(self, request: ListBrowsers) -> BrowserList:
        payload = await self._link.request(request.to_wire(), None, limits.AUTH_SECONDS)
        return data_as(BrowserList, read_answer(payload, browser_list.ANSWER_TYPE))

    async def choose(
        self, agent: Identity, named: str | None, handles: Iterable[str | None]
    ) -> str:
        known = named or self._issuer_of(agent, handles) or self._default_browser_id
        if known:
            return known
        page = await self.online(ListBrowsers())
        online_ids = [browser.browser_instance_id for browser in page.browsers]
        last = self._last_used.get(agent.id)
        if last and last not in online_ids and page.cursor is None:
            raise offline(last, page.browsers)
        if len(online_ids) > 1 or page.cursor:
            raise several_online(page.browsers)
        if not online_ids:
            raise none_online()
        return online_ids[0]

    def remember_use(self, agent: Identity, browser_id: str) -> None:
        self._last_used.put(agent.id, browser_id)

    def remember_handles(self, agent: Identity, browser_id: str, answer: Answer) -> None:
        for handle in _handles_in(answer):
            issuers = self._issuers.get((agent.id, handle)) or frozenset()
            self._issuers.put((agent.id, handle), issuers | {browser_id})

    def _issuer_of(self, agent: Identity, handles: Iterable[str | None]) -> str | None:
        issuers: set[str] = set()
        for handle in filter(None, handles):
            issuers |= self._issuers.get((agent.id, handle)) or set()
        if len(issuers) > 1:
            raise BridgeError(
                ErrorCode.AMBIGUOUS_BROWSER_TARGET,
                "The ids in this call are known in several browsers, so nothing was sent. Pass "
                "the browserInstanceId of one.",
                browsers=[{"browserInstanceId": issuer} for issuer in sorted(issuers)],
            )
        return next(iter(issuers), None)


def _handles_in(answer: Answer) -> list[str]:
    data = answer.data or {}
    effects = data.get("effects")
    downloads = effects.get("downloads") if isinstance(effects, dict) else None
    found = [
        answer.error.run_id if answer.error else None,
        data.get("cursor"),
        *_column(downloads, "id"),
        *_column(data.get("runs"), "runId"),
    ]
    return [handle for handle in found if isinstance(handle, str) and len(handle) <= 200]


def _column(rows: Any, name: str) -> list[Any]:
    if not isinstance(rows, list):
        return []
    return [row.get(name) for row in rows[: limits.STEPS] if isinstance(row, dict)]
