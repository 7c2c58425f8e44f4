"""Shares this node's browsers with the others, and serves their requests.

Every node knows every browser. Only the node that holds a browser sends it a request, so its
limits and errors are the same wherever the caller is.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain

from browserbridge_relay import frames
from browserbridge_relay.cluster import messages
from browserbridge_relay.cluster.link import Link
from browserbridge_relay.cluster.mesh import Mesh
from browserbridge_relay.cluster.messages import BrowserKey, Message
from browserbridge_relay.effects import Effect, Report, Send
from browserbridge_relay.open_requests import OpenRequests, RemoteCaller
from browserbridge_relay.peer import Peer
from browserbridge_relay.peer_table import PEERS_PER_NODE, PeerTable
from browserbridge_relay.presence import Presence
from browserbridge_relay.reasons import Drop, draining, reason_of
from browserbridge_shared import route_errors
from browserbridge_shared.errors import BridgeError

LISTED_AT_ONCE = 200
_SEEN_AT_ONCE = 1000


@dataclass(slots=True)
class _OtherNode:
    # Our browsers that it has not been told of.
    unlisted: list[BrowserKey]
    presences: dict[BrowserKey, Presence] = field(default_factory=dict)
    has_listed_all: bool = False
    listens_in: frozenset[str] = frozenset()


class ClusterNode:
    def __init__(
        self,
        node_id: str,
        peer_table: PeerTable,
        requests: OpenRequests,
        emit: Callable[[Effect], None],
    ) -> None:
        self.mesh = Mesh(node_id, emit)
        self.mesh.listener = self
        self._peer_table = peer_table
        self._requests = requests
        self._emit = emit
        self._others: dict[Link, _OtherNode] = {}
        self._still_listing = 0
        # Told at the next tick, so that no browser can make more traffic than that.
        self._seen: set[BrowserKey] = set()
        self._renamed: set[BrowserKey] = set()
        self._online: set[BrowserKey] = set()
        peer_table.on_presence = self._presence_changed
        peer_table.on_listeners = lambda: self.mesh.broadcast(self._listening())

    def is_complete(self, now: float) -> bool:
        """Whether every browser that is online is known here."""
        return not self._still_listing and self.mesh.knows_every_node(now)

    def mark_seen(self, key: BrowserKey) -> None:
        self._seen.add(key)

    def listening_in(self, space_name: str) -> list[Link]:
        return [link for link, other in self._others.items() if space_name in other.listens_in]

    def tick(self, now: float, wall_time: float) -> None:
        self.mesh.tick(now)
        for key in self._renamed & self._online:
            self.mesh.broadcast(self._describe(key))
        seen = list(self._seen)
        for start in chain([0], range(_SEEN_AT_ONCE, len(seen), _SEEN_AT_ONCE)):
            batch = seen[start : start + _SEEN_AT_ONCE]
            self.mesh.broadcast(messages.Heartbeat(at=wall_time, seen=batch))
        self._renamed.clear()
        self._seen.clear()

    def link_opened(self, link: Link) -> None:
        self._others[link] = _OtherNode(unlisted=list(self._online))
        self._still_listing += 1
        link.send(self._listening())
        self._list_more(link)

    def link_closed(self, link: Link) -> None:
        other = self._others.pop(link)
        self._still_listing -= not other.has_listed_all
        for (space_name, _), presence in other.presences.items():
            self._peer_table.spaces[space_name].remove(presence)
        self._requests.end_all_of(link)

    def message_received(self, link: Link, message: Message, body: str, now: float) -> None:
        other = self._others[link]
        match message:
            case messages.Request():
                self._serve(RemoteCaller(link, message.id), message, body, now)
            case messages.Outcome():
                self._requests.pass_outcome(link, message.id, body)
            case messages.Abandon():
                self._requests.abandon(RemoteCaller(link, message.id))
            case messages.Online() if message.space in self._peer_table.spaces:
                self._add(link, message)
            case messages.Offline():
                self._remove(link, message.browser)
            case messages.Heartbeat():
                for key in other.presences.keys() & message.seen:
                    other.presences[key].last_seen_at = message.at
            case messages.Listed(is_all=False):
                link.send(messages.ListMore())
            case messages.Listed() if not other.has_listed_all:
                other.has_listed_all = True
                self._still_listing -= 1
            case messages.ListMore():
                self._list_more(link)
            case messages.Listening():
                other.listens_in = frozenset(message.spaces)
            case messages.Notice():
                for listener in self._peer_table.listeners.get(message.space, ()):
                    self._emit(Send(listener, body))
            case messages.Revoked():
                self._peer_table.revoke(message.browser)
            case messages.Goodbye():
                self._requests.refuse_all_to(link, draining())

    def _serve(
        self, caller: RemoteCaller, request: messages.Request, payload_json: str, now: float
    ) -> None:
        space_name, browser_id = request.browser
        try:
            if self._peer_table.is_draining:
                raise draining()
            if not (browser := self._peer_table.presences.get(request.browser)):
                space = self._peer_table.spaces.get(space_name)
                raise route_errors.offline(browser_id, space.identities() if space else [])
            self._requests.open(caller, request.frame_id, browser, payload_json, now)
        except BridgeError as error:
            self._emit(Report(reason_of(error), request.frame_id, browser_id))
            self._requests.reply(caller, frames.error_text(error, request.frame_id))

    def _add(self, link: Link, online: messages.Online) -> None:
        key = (online.space, online.identity.browser_instance_id)
        self._remove(link, key)
        presences = self._others[link].presences
        if len(presences) >= PEERS_PER_NODE:
            return self.mesh.break_link(link)
        times = (online.claimed_at, online.connected_at, online.last_seen_at)
        presences[key] = Presence.of(online.identity, link, link.node_id, *times)
        loser = self._peer_table.spaces[online.space].add(presences[key])
        if loser and isinstance(loser.route, Peer):
            self._peer_table.drop(loser.route, Drop.REPLACED)

    def _remove(self, link: Link, key: BrowserKey) -> None:
        if presence := self._others[link].presences.pop(key, None):
            self._peer_table.spaces[key[0]].remove(presence)

    def _presence_changed(self, key: BrowserKey) -> None:
        if key not in self._peer_table.presences:
            self._online.remove(key)
            self.mesh.broadcast(messages.Offline(browser=key))
        elif key in self._online:
            self._renamed.add(key)
        else:
            self._online.add(key)
            self.mesh.broadcast(self._describe(key))

    def _list_more(self, link: Link) -> None:
        unlisted = self._others[link].unlisted
        for key in self._online.intersection(unlisted[-LISTED_AT_ONCE:]):
            link.send(self._describe(key))
        del unlisted[-LISTED_AT_ONCE:]
        link.send(messages.Listed(is_all=not unlisted))

    def _describe(self, key: BrowserKey) -> messages.Online:
        presence = self._peer_table.presences[key]
        return messages.Online(
            space=key[0],
            identity=presence.identity(),
            claimed_at=presence.claimed_at,
            connected_at=presence.connected_at,
            last_seen_at=presence.last_seen_at,
        )

    def _listening(self) -> messages.Listening:
        return messages.Listening(spaces=list(self._peer_table.listeners))
