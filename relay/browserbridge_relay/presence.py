"""Who is connected, and which browsers are online in a space."""

import heapq
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from browserbridge_shared.browser_list import PAGE_SIZE, BrowserList, ListBrowsers, OnlineBrowser
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.limits import KIB
from browserbridge_shared.route_errors import none_online, offline, several_online
from browserbridge_shared.wire import BrowserIdentity, is_paired_id

Role = Literal["extension", "mcp"]

_CURSOR_PREFIX = "after:"
# Long labels must not grow a page past the limit of a frame or a result.
_PAGE_BYTES = 64 * KIB


@dataclass(eq=False, slots=True)
class Peer:
    """One authenticated connection. Times are epoch seconds."""

    role: Role
    space: "Space"
    connected_at: float
    last_seen_at: float
    # The relay's ids of the requests that this peer waits for, or owes an answer to.
    open_requests: set[str] = field(default_factory=set)
    browser_id: str | None = None
    paired_id: str | None = None
    features: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Presence:
    identity: BrowserIdentity
    peer: Peer

    def matches(self, query: str) -> bool:
        who = self.identity
        names = (who.browser_instance_id, who.label, who.browser_name, who.profile_name)
        return any(query in name.casefold() for name in names)

    def describe(self) -> OnlineBrowser:
        return OnlineBrowser(
            **self.identity.model_dump(exclude={"type"}),
            connected_at=_iso(self.peer.connected_at),
            last_seen_at=_iso(self.peer.last_seen_at),
        )


class Space:
    """The browsers that share one pairing token."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.paired: dict[str, set[Peer]] = {}
        self.listeners: set[Peer] = set()
        self.browsers: dict[str, Presence] = {}

    def choose(self, browser_id: str | None, alone: bool) -> Peer:
        """The named browser or the only one, and never another instead."""
        online = (presence.identity for presence in self.browsers.values())
        if browser_id is not None:
            if browser_id not in self.browsers:
                raise offline(browser_id, online)
            if not alone:
                return self.browsers[browser_id].peer
        if len(self.browsers) != 1:
            raise several_online(online) if self.browsers else none_online()
        return next(iter(self.browsers.values())).peer

    def page(self, request: ListBrowsers) -> BrowserList:
        """In the order of their ids, so that a cursor holds while browsers come and go."""
        cursor = request.cursor or _CURSOR_PREFIX
        if not cursor.startswith(_CURSOR_PREFIX):
            raise BridgeError(ErrorCode.INVALID_CURSOR, "Unknown cursor. List again without one.")
        after = cursor.removeprefix(_CURSOR_PREFIX)
        query = (request.query or "").casefold()
        if is_paired_id(query):
            found = self.browsers.get(query)
            return BrowserList(browsers=[found.describe()] if found and query > after else [])
        matching = (
            browser_id
            for browser_id, presence in self.browsers.items()
            if browser_id > after and (not query or presence.matches(query))
        )
        page: list[OnlineBrowser] = []
        size = 0
        for browser_id in heapq.nsmallest(PAGE_SIZE + 1, matching):
            if len(page) == PAGE_SIZE or size > _PAGE_BYTES:
                last = page[-1].browser_instance_id
                return BrowserList(browsers=page, cursor=_CURSOR_PREFIX + last)
            page.append(self.browsers[browser_id].describe())
            size += len(page[-1].model_dump_json().encode())
        return BrowserList(browsers=page)


def _iso(epoch_seconds: float) -> str:
    return datetime.fromtimestamp(epoch_seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
