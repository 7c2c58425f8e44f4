"""The peers of this node, and the browser ids that they hold."""

from collections import Counter
from collections.abc import Callable

from browserbridge_relay.cluster.messages import BrowserKey
from browserbridge_relay.effects import Close, Effect, Report
from browserbridge_relay.open_requests import OpenRequests
from browserbridge_relay.peer import Peer, Role
from browserbridge_relay.presence import Presence, Space
from browserbridge_relay.reasons import Drop, Refusal, RefusalError, draining
from browserbridge_shared import limits, wire
from browserbridge_shared.errors import BridgeError, ErrorCode

SILENCE_SECONDS = 3 * limits.KEEPALIVE_SECONDS
CLOSE_SILENT = 1001
CLOSE_STOPPING = 1012

PEERS_PER_NODE = 100_000
PEERS_PER_SPACE: dict[Role, int] = {"extension": 50_000, "mcp": 1000}
# Of a node's places, browsers leave this share free, so that a full node can still be used.
_CALLERS_SHARE = 0.02

_CLOSES = {
    Drop.NO_KEEPALIVE: (CLOSE_SILENT, "No keepalive."),
    Drop.REPLACED: (wire.CLOSE_REPLACED, "Replaced."),
    Drop.REVOKED: (wire.CLOSE_REVOKED, "Revoked."),
}


class PeerTable:
    def __init__(
        self,
        node_id: str,
        space_names: list[str],
        requests: OpenRequests,
        emit: Callable[[Effect], None],
    ) -> None:
        self.spaces = {name: Space() for name in space_names}
        self.peers: set[Peer] = set()
        self.capacity = PEERS_PER_NODE
        self.is_draining = False
        self.counts: Counter[tuple[str, Role]] = Counter()
        self.presences: dict[BrowserKey, Presence] = {}
        self.listeners: dict[str, set[Peer]] = {}
        # For the other nodes. Each is called after the change.
        self.on_presence: Callable[[BrowserKey], None] = lambda key: None
        self.on_listeners: Callable[[], None] = lambda: None
        self._node_id = node_id
        self._requests = requests
        self._emit = emit
        # Paired extensions that have not announced themselves yet.
        self._unannounced: dict[BrowserKey, Peer] = {}

    def add(self, peer: Peer) -> None:
        """Or raises why not."""
        self._check_room(peer)
        self.peers.add(peer)
        self.counts[peer.space_name, peer.role] += 1
        if peer.paired_id:
            # Otherwise one credential could take up any number of places.
            if earlier := self._unannounced.get((peer.space_name, peer.paired_id)):
                self.drop(earlier, Drop.REPLACED)
            self._unannounced[peer.space_name, peer.paired_id] = peer
        if wire.FEATURE_NOTICES in peer.features:
            self.listeners.setdefault(peer.space_name, set()).add(peer)
            self.on_listeners()

    def remove(self, peer: Peer) -> None:
        if peer not in self.peers:
            return
        self.peers.remove(peer)
        self.counts[peer.space_name, peer.role] -= 1
        if peer.browser_id:
            key = (peer.space_name, peer.browser_id)
            self.spaces[peer.space_name].remove(self.presences.pop(key))
            self.on_presence(key)
        elif peer.paired_id:
            del self._unannounced[peer.space_name, peer.paired_id]
        if wire.FEATURE_NOTICES in peer.features:
            self.listeners[peer.space_name].remove(peer)
            if not self.listeners[peer.space_name]:
                del self.listeners[peer.space_name]
            self.on_listeners()
        self._requests.end_all_of(peer)

    def announce(self, peer: Peer, identity: wire.BrowserIdentity, wall_time: float) -> None:
        browser_id = identity.browser_instance_id
        _check_claim(peer, browser_id)
        key, space = (peer.space_name, browser_id), self.spaces[peer.space_name]
        if peer.browser_id:
            claimed_at = self.presences[key].claimed_at
            space.remove(self.presences[key])
        else:
            # It outranks the claim that it replaces, even if that node's clock is ahead.
            rival = space.browsers.get(browser_id)
            claimed_at = max(wall_time, rival.claimed_at + 0.001 if rival else 0)
            if rival and isinstance(rival.route, Peer):
                self.drop(rival.route, Drop.REPLACED)
            self._unannounced.pop(key, None)
        peer.browser_id = browser_id
        self.presences[key] = Presence.of(
            identity, peer, self._node_id, claimed_at, peer.connected_at, wall_time
        )
        space.add(self.presences[key])
        self.on_presence(key)

    def drop(self, peer: Peer, reason: Drop) -> None:
        self.remove(peer)
        self._emit(Report(reason, browser_id=peer.browser_id or peer.paired_id))
        self._emit(Close(peer, *_CLOSES[reason]))

    def revoke(self, key: BrowserKey) -> None:
        if peer := self._unannounced.get(key):
            self.drop(peer, Drop.REVOKED)
        if (presence := self.presences.get(key)) and isinstance(presence.route, Peer):
            self.drop(presence.route, Drop.REVOKED)

    def drop_silent_browsers(self, now: float) -> None:
        for peer in [peer for peer in self.peers if now - peer.heard_at >= SILENCE_SECONDS]:
            if peer.role == "extension":
                self.drop(peer, Drop.NO_KEEPALIVE)

    def close_all(self) -> None:
        for peer in list(self.peers):
            self.remove(peer)
            self._emit(Close(peer, CLOSE_STOPPING, "Stopping."))

    def _check_room(self, peer: Peer) -> None:
        if self.is_draining:
            raise draining()
        room = self.capacity - (0 if peer.role == "mcp" else int(self.capacity * _CALLERS_SHARE))
        if len(self.peers) >= room:
            raise RefusalError(
                Refusal.NODE_FULL,
                ErrorCode.CONNECTION_FAILED,
                f"This relay is full, with {room} connections. Raise its open-file limit, or "
                "add a node.",
            )
        if self.counts[peer.space_name, peer.role] >= (most := PEERS_PER_SPACE[peer.role]):
            raise RefusalError(
                Refusal.SPACE_FULL,
                ErrorCode.CONNECTION_FAILED,
                f"This relay already has {most} {peer.role} connections in this space. Add a node.",
            )


def _check_claim(peer: Peer, browser_id: str) -> None:
    if peer.paired_id != (browser_id if wire.is_paired_id(browser_id) else None):
        raise RefusalError(
            Refusal.FOREIGN_ID,
            ErrorCode.PERMISSION_DENIED,
            "A paired browser announces the id of its pairing, and no other browser may announce "
            "an id of that form.",
        )
    if peer.browser_id not in (None, browser_id):
        raise BridgeError(
            ErrorCode.INVALID_MESSAGE, "A connection keeps its first browserInstanceId."
        )
