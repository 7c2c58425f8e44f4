"""Routing between authenticated peers. No I/O: events go in, and `take_effects` says what to do."""

import time
from collections.abc import Callable

from browserbridge_relay import frames
from browserbridge_relay.authentication import Authenticated
from browserbridge_relay.cluster.link import Link
from browserbridge_relay.cluster.messages import Notice, Revoked
from browserbridge_relay.cluster_node import ClusterNode
from browserbridge_relay.effects import ChangePairing, Effect, Report, Send
from browserbridge_relay.open_requests import OpenRequests
from browserbridge_relay.peer import Peer
from browserbridge_relay.peer_table import PeerTable
from browserbridge_relay.reasons import Drop, Refusal, RefusalError, draining, reason_of
from browserbridge_shared import browser_list, limits, ticket_messages, wire
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.json_text import parse_json
from browserbridge_shared.sliding_window import SlidingWindow
from browserbridge_shared.ticket_messages import AddTicket, RevokePairing

PAIRING_CHANGES_PER_CALLER = 64

_FEATURES = {"extension": wire.FEATURE_KEEPALIVE_ACK, "mcp": wire.FEATURE_NOTICES}
_KEEPALIVE_ACK = wire.KeepaliveAck().to_wire()
_PRESENCE_REQUEST = frames.message_text(wire.PresenceRequest().to_wire())


class Router:
    """With a `node_id`, it is one of several. `now` is monotonic; the wall clock is for show."""

    def __init__(
        self,
        space_names: list[str],
        node_id: str | None = None,
        wall_clock: Callable[[], float] = time.time,
        is_bus_busy: Callable[[], bool] = lambda: False,
    ) -> None:
        self._effects: list[Effect] = []
        self._emit = emit = self._effects.append
        self._wall_clock = wall_clock
        self._is_bus_busy = is_bus_busy
        self._notices = SlidingWindow()
        self.requests = OpenRequests(emit)
        self.peer_table = PeerTable(node_id or "", space_names, self.requests, emit)
        self.cluster = (
            ClusterNode(node_id, self.peer_table, self.requests, emit) if node_id else None
        )

    def take_effects(self) -> list[Effect]:
        if self.cluster:
            self.cluster.mesh.flush()
        effects = self._effects.copy()
        self._effects.clear()
        return effects

    def is_complete(self, now: float) -> bool:
        return self.cluster is None or self.cluster.is_complete(now)

    def join(self, authenticated: Authenticated, now: float) -> Peer:
        """Or raises why not."""
        peer = Peer(authenticated.role, authenticated.space_name, self._wall_clock(), now)
        if (feature := _FEATURES[peer.role]) in (authenticated.features or []):
            peer.features = (feature,)
        if authenticated.credential:
            peer.paired_id = authenticated.credential.browser_id
        self.peer_table.add(peer)
        success = wire.AuthSuccess(
            features=None if authenticated.features is None else [*peer.features]
        )
        self._emit(Send(peer, frames.message_text(success.to_wire(), authenticated.frame_id)))
        if peer.role == "extension":
            self._emit(Send(peer, _PRESENCE_REQUEST))
        return peer

    def leave(self, peer: Peer) -> None:
        self.peer_table.remove(peer)

    def receive(self, peer: Peer, text: str | None, now: float) -> None:
        """`text` is None for a binary frame."""
        if peer not in self.peer_table.peers:
            return
        peer.heard_at = now
        value = None
        try:
            if text is None:
                raise frames.not_text()
            value = parse_json(text)
            if frames.byte_size(text) > limits.FRAME_BYTES:
                raise frames.too_large()
            frame = frames.read_frame(value)
            if frame.payload["type"] == "auth":
                # Forwarding it would hand the token to a browser.
                raise BridgeError(ErrorCode.INVALID_MESSAGE, "Already authenticated.")
            if peer.role == "mcp":
                self._from_caller(peer, frame, now)
            else:
                self._from_extension(peer, frame, now)
        except BridgeError as error:
            frame_id = frames.id_of(value)
            self._refuse(peer, frame_id, error)
            if peer.role == "extension" and frame_id in peer.open_requests:
                message = f"The browser's answer was refused. {error.body.message}"
                self.requests.fail(frame_id, Drop.ANSWER_REFUSED, error.body.code, message)

    def pairing_changed(self, job: ChangePairing, error: BridgeError | None) -> None:
        job.peer.pairing_changes -= 1
        if error:
            return self._refuse(job.peer, job.frame_id, error)
        if isinstance(job.change, RevokePairing):
            key = (job.peer.space_name, job.change.browser_instance_id)
            self.peer_table.revoke(key)
            if self.cluster:
                self.cluster.mesh.broadcast(Revoked(browser=key))
        done = {"type": ticket_messages.ANSWER_TYPE, "ok": True}
        self._emit(Send(job.peer, frames.message_text(done, job.frame_id)))

    def tick(self, now: float) -> None:
        self.requests.expire(now)
        self.peer_table.drop_silent_browsers(now)
        if self.cluster:
            self.cluster.tick(now, self._wall_clock())

    def start_draining(self) -> None:
        self.peer_table.is_draining = True

    def stop(self) -> None:
        self.requests.end_all()
        if self.cluster:
            self.cluster.mesh.say_goodbye()
        self.peer_table.close_all()

    def _from_caller(self, caller: Peer, frame: wire.MessageFrame, now: float) -> None:
        kind, space = frame.payload["type"], self.peer_table.spaces[caller.space_name]
        if kind == "list_browsers":
            page = space.page(frames.read_as(browser_list.ListBrowsers, frame.payload))
            page.partial = None if self.is_complete(now) else True
            answer = {"type": browser_list.ANSWER_TYPE, "ok": True, "data": page.to_wire()}
            return self._emit(Send(caller, frames.message_text(answer, frame.id)))
        if self.peer_table.is_draining:
            raise draining()
        if kind == "add_pairing_ticket":
            return self._change_pairing(caller, frame.id, frames.read_as(AddTicket, frame.payload))
        if kind == "revoke_pairing":
            change = frames.read_as(RevokePairing, frame.payload)
            return self._change_pairing(caller, frame.id, change)

        target = frame.target or wire.Target()
        browser = space.choose(
            target.browser_instance_id, bool(target.alone), self.is_complete(now)
        )
        if isinstance(browser.route, Link) and self._is_bus_busy():
            raise RefusalError(
                Refusal.BUS_BUSY,
                ErrorCode.CONNECTION_FAILED,
                "Too much waits to go to the other relay nodes, so nothing was sent. Try again "
                "shortly.",
            )
        self.requests.open(caller, frame.id, browser, frames.payload_json(frame), now)

    def _change_pairing(
        self, caller: Peer, frame_id: str | None, change: AddTicket | RevokePairing
    ) -> None:
        if caller.pairing_changes >= PAIRING_CHANGES_PER_CALLER:
            raise RefusalError(
                Refusal.CALLER_BUSY,
                ErrorCode.RATE_LIMITED,
                f"{PAIRING_CHANGES_PER_CALLER} changes to pairings are under way. Wait for them.",
            )
        caller.pairing_changes += 1
        self._emit(ChangePairing(caller, frame_id, change))

    def _from_extension(self, browser: Peer, frame: wire.MessageFrame, now: float) -> None:
        if browser.browser_id:
            key = (browser.space_name, browser.browser_id)
            self.peer_table.presences[key].last_seen_at = self._wall_clock()
            if self.cluster:
                self.cluster.mark_seen(key)
        kind = frame.payload["type"]
        if kind == "extension_keepalive":
            if wire.FEATURE_KEEPALIVE_ACK in browser.features:
                self._emit(Send(browser, frames.message_text(_KEEPALIVE_ACK, frame.id)))
        elif kind == "browser_presence_announce":
            identity = frames.read_as(wire.PresenceAnnounce, frame.payload)
            self.peer_table.announce(browser, identity, self._wall_clock())
        elif kind == wire.NOTICE_TYPE and browser.paired_id:
            self._notify(browser.space_name, browser.paired_id, frames.payload_json(frame), now)
        elif frame.id in browser.open_requests and kind != wire.NOTICE_TYPE:
            self.requests.answer(frame.id, frames.payload_json(frame))
        else:
            self._emit(Report(Drop.UNASKED_FRAME, browser_id=browser.browser_id))

    def _notify(self, space_name: str, source: str, payload_json: str, now: float) -> None:
        if frames.byte_size(payload_json) > limits.NOTICE_BYTES:
            most = limits.NOTICE_BYTES // limits.KIB
            raise BridgeError(ErrorCode.TOO_LARGE, f"A notice may have at most {most} KiB.")
        # By browser, so that a new connection gets no new allowance.
        if not self._notices.allow((space_name, source), limits.NOTICES_PER_MINUTE, now):
            raise RefusalError(
                Refusal.TOO_MANY_NOTICES,
                ErrorCode.RATE_LIMITED,
                f"More than {limits.NOTICES_PER_MINUTE} notices in a minute. Wait, and try again.",
            )
        listeners = self.peer_table.listeners.get(space_name, ())
        links = self.cluster.listening_in(space_name) if self.cluster else []
        if not listeners and not links:
            raise RefusalError(
                Refusal.NO_LISTENER,
                ErrorCode.CONNECTION_FAILED,
                "No MCP server is connected to the relay. Start it, and try again.",
            )
        text = frames.notice_text(payload_json, source)
        for listener in listeners:
            self._emit(Send(listener, text))
        for link in links:
            link.send(Notice(space=space_name), text)

    def _refuse(self, peer: Peer, frame_id: str | None, error: BridgeError) -> None:
        request_id = frame_id if peer.role == "mcp" else None
        self._emit(Report(reason_of(error), request_id, peer.browser_id))
        self._emit(Send(peer, frames.error_text(error, frame_id)))
