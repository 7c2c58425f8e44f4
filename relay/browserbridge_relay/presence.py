"""Which browsers are online in a space, on this node or another."""

import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Self

from browserbridge_relay.cluster.link import Link
from browserbridge_relay.peer import Peer
from browserbridge_shared import route_errors
from browserbridge_shared.browser_list import PAGE_SIZE, BrowserList, ListBrowsers, OnlineBrowser
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.limits import KIB
from browserbridge_shared.wire import BrowserIdentity, is_paired_id

_CURSOR_PREFIX = "after:"
# Long labels must not grow a page past the limit of a frame or a result.
_PAGE_BYTES = 64 * KIB


@dataclass(eq=False, slots=True)
class Presence:
    """One connection's claim to a browser id. Times are epoch seconds."""

    browser_id: str
    label: str
    browser_name: str
    profile_name: str
    capabilities: tuple[str, ...]
    build: str | None
    # Its connection, or the link to the node that holds that.
    route: Peer | Link
    node_id: str
    claimed_at: float
    connected_at: float
    last_seen_at: float

    @classmethod
    def of(
        cls,
        who: BrowserIdentity,
        route: Peer | Link,
        node_id: str,
        claimed_at: float,
        connected_at: float,
        last_seen_at: float,
    ) -> Self:
        names = (who.browser_instance_id, who.label, who.browser_name, who.profile_name)
        capabilities = _intern(tuple(who.capabilities))
        times = (claimed_at, connected_at, last_seen_at)
        return cls(*names, capabilities, who.build, route, node_id, *times)

    def identity(self) -> BrowserIdentity:
        return BrowserIdentity(
            browser_instance_id=self.browser_id,
            label=self.label,
            browser_name=self.browser_name,
            profile_name=self.profile_name,
            capabilities=list(self.capabilities),
            build=self.build,
        )

    def matches(self, query: str) -> bool:
        names = (self.browser_id, self.label, self.browser_name, self.profile_name)
        return any(query in name.casefold() for name in names)

    def describe(self) -> OnlineBrowser:
        return OnlineBrowser(
            **self.identity().model_dump(),
            connected_at=_iso(self.connected_at),
            last_seen_at=_iso(self.last_seen_at),
        )


class Space:
    """The browsers that share one pairing token."""

    def __init__(self) -> None:
        # Of several claims to one id, the latest. Every node picks the same.
        self.browsers: dict[str, Presence] = {}
        # The earlier ones, until their nodes withdraw them.
        self._outranked: dict[str, list[Presence]] = {}
        self._sorted_ids: list[str] = []

    def add(self, presence: Presence) -> Presence | None:
        """Gives the claim that lost, if there were two."""
        browser_id = presence.browser_id
        if (rival := self.browsers.get(browser_id)) is None:
            self.browsers[browser_id] = presence
            bisect.insort(self._sorted_ids, browser_id)
            return None
        loser, self.browsers[browser_id] = sorted((presence, rival), key=_rank)
        self._outranked.setdefault(browser_id, []).append(loser)
        return loser

    def remove(self, presence: Presence) -> None:
        browser_id = presence.browser_id
        if browser_id not in self._outranked:
            del self.browsers[browser_id]
            del self._sorted_ids[bisect.bisect_left(self._sorted_ids, browser_id)]
            return
        claims = sorted([self.browsers[browser_id], *self._outranked.pop(browser_id)], key=_rank)
        claims.remove(presence)
        self.browsers[browser_id] = claims.pop()
        if claims:
            self._outranked[browser_id] = claims

    def choose(self, browser_id: str | None, alone: bool, is_complete: bool) -> Presence:
        """The named browser or the only one, and never another instead."""
        named = None if browser_id is None else self.browsers.get(browser_id)
        if named and not alone:
            return named
        if not is_complete:
            raise route_errors.cut_off()
        if browser_id is not None and not named:
            raise route_errors.offline(browser_id, self.identities())
        if not self.browsers:
            raise route_errors.none_online()
        if len(self.browsers) > 1:
            raise route_errors.several_online(self.identities())
        return self.browsers[self._sorted_ids[0]]

    def identities(self) -> Iterator[BrowserIdentity]:
        return (self.browsers[browser_id].identity() for browser_id in self._sorted_ids)

    def page(self, request: ListBrowsers) -> BrowserList:
        """In the order of their ids, so that a cursor holds while browsers come and go."""
        cursor = request.cursor or _CURSOR_PREFIX
        if not cursor.startswith(_CURSOR_PREFIX):
            raise BridgeError(ErrorCode.INVALID_CURSOR, "Unknown cursor. List again without one.")
        query = (request.query or "").casefold()
        wanted = [query] if request.ids is None and is_paired_id(query) else request.ids
        ids = self._sorted_ids
        if wanted is not None:
            ids = sorted({browser_id for browser_id in wanted if browser_id in self.browsers})
        page: list[OnlineBrowser] = []
        size = 0
        for index in range(bisect.bisect_right(ids, cursor.removeprefix(_CURSOR_PREFIX)), len(ids)):
            presence = self.browsers[ids[index]]
            if query and not presence.matches(query):
                continue
            if len(page) == PAGE_SIZE or size > _PAGE_BYTES:
                last = page[-1].browser_instance_id
                return BrowserList(browsers=page, cursor=_CURSOR_PREFIX + last)
            page.append(presence.describe())
            size += len(page[-1].model_dump_json().encode())
        return BrowserList(browsers=page)


def _rank(presence: Presence) -> tuple[float, str]:
    return presence.claimed_at, presence.node_id


@lru_cache(maxsize=64)
def _intern(capabilities: tuple[str, ...]) -> tuple[str, ...]:
    """A fleet has only a few different lists."""
    return capabilities


def _iso(epoch_seconds: float) -> str:
    """With milliseconds: a browser can be back within a second, and only this time shows it."""
    moment = datetime.fromtimestamp(epoch_seconds, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
