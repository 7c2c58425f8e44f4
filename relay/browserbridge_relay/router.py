"""Routing between authenticated peers. No I/O and no clock: events go in, and sends come out."""

import itertools
from dataclasses import dataclass

from browserbridge_relay import frames
from browserbridge_relay.admission import Admitted
from browserbridge_relay.presence import Peer, Presence, Space
from browserbridge_shared import browser_list, limits, wire
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.json_text import parse_json
from browserbridge_shared.ticket_messages import AddTicket, RevokePairing

SILENCE_SECONDS = 3 * limits.KEEPALIVE_SECONDS
# Longer than any call waits.
ANSWER_SECONDS = limits.CALL_SECONDS + 10
CLOSE_SILENT = 1001

# Room for swapping a frame's id for a longer one.
_FORWARDED_BYTES = limits.FRAME_BYTES + 2 * limits.KIB


@dataclass(frozen=True, slots=True)
class Send:
    peer: Peer
    text: str


@dataclass(frozen=True, slots=True)
class Close:
    """The router has already forgotten this peer."""

    peer: Peer
    code: int
    reason: str


@dataclass(frozen=True, slots=True)
class ChangePairing:
    peer: Peer
    frame_id: str | None
    change: AddTicket | RevokePairing


Effect = Send | Close | ChangePairing


@dataclass(frozen=True, slots=True)
class _OpenRequest:
    caller: Peer
    caller_id: str | None
    browser: Peer
    expires_at: float

    def fail(self, code: ErrorCode, message: str) -> Send:
        """`forwarded` tells the caller that the browser may have acted."""
        error = BridgeError(code, message, forwarded=True)
        return Send(self.caller, frames.error_text(error, self.caller_id))


class Router:
    def __init__(self, space_names: list[str]) -> None:
        self._spaces = {name: Space(name) for name in space_names}
        self._notice_times: dict[Peer, list[float]] = {}
        self._peers: set[Peer] = set()
        self._requests: dict[str, _OpenRequest] = {}
        self._request_numbers = itertools.count(1)

    def join(self, admitted: Admitted, now: float) -> tuple[Peer, list[Effect]]:
        space = self._spaces[admitted.space_name]
        peer = Peer(admitted.role, space, connected_at=now, last_seen_at=now)
        offered = wire.FEATURE_NOTICES if peer.role == "mcp" else wire.FEATURE_KEEPALIVE_ACK
        if offered in (admitted.features or []):
            peer.features = (offered,)
        if wire.FEATURE_NOTICES in peer.features:
            space.listeners.add(peer)
        if admitted.credential:
            peer.paired_id = admitted.credential.browser_id
            space.paired.setdefault(peer.paired_id, set()).add(peer)
        success = wire.AuthSuccess(features=None if admitted.features is None else [*peer.features])
        self._peers.add(peer)
        texts = [frames.message_text(success.to_wire(), admitted.frame_id)]
        if peer.role == "extension":
            texts.append(frames.message_text(wire.PresenceRequest().to_wire()))
        return peer, [Send(peer, text) for text in texts]

    def receive(self, peer: Peer, text: str, now: float) -> list[Effect]:
        if peer not in self._peers:
            return []
        peer.last_seen_at = now
        value = None
        try:
            value = parse_json(text)
            if frames.byte_size(text) > limits.FRAME_BYTES:
                raise frames.too_large()
            frame = frames.read_frame(value)
            if frame.payload["type"] == "auth":
                # Forwarding it would hand the token to a browser.
                raise BridgeError(ErrorCode.INVALID_MESSAGE, "Already authenticated.")
            if peer.role == "mcp":
                return self._from_caller(peer, frame, now)
            return self._from_extension(peer, frame, now)
        except BridgeError as error:
            return self._refuse(peer, frames.id_of(value), error)

    def leave(self, peer: Peer) -> list[Effect]:
        if peer not in self._peers:
            return []
        self._peers.remove(peer)
        self._notice_times.pop(peer, None)
        peer.space.listeners.discard(peer)
        if peer.paired_id is not None:
            peer.space.paired[peer.paired_id].remove(peer)
            if not peer.space.paired[peer.paired_id]:
                del peer.space.paired[peer.paired_id]
        if peer.browser_id is not None:
            del peer.space.browsers[peer.browser_id]
        requests = [self._finish(request_id) for request_id in list(peer.open_requests)]
        message = "The browser disconnected before it answered."
        return [
            request.fail(ErrorCode.BROWSER_UNAVAILABLE, message)
            for request in requests
            if request.browser is peer
        ]

    def revoke(self, space_name: str, browser_id: str) -> list[Effect]:
        effects: list[Effect] = []
        for peer in list(self._spaces[space_name].paired.get(browser_id, ())):
            effects += [*self.leave(peer), Close(peer, wire.CLOSE_REVOKED, "Revoked.")]
        return effects

    def expire(self, now: float) -> list[Effect]:
        """Frees the slots of unanswered requests, and drops extensions that fell silent."""
        overdue = [key for key, request in self._requests.items() if request.expires_at <= now]
        message = f"The browser did not answer within {ANSWER_SECONDS} s."
        effects: list[Effect] = [
            self._finish(request_id).fail(ErrorCode.TIMEOUT, message) for request_id in overdue
        ]
        for peer in list(self._peers):
            if peer.role == "extension" and now - peer.last_seen_at >= SILENCE_SECONDS:
                effects += [*self.leave(peer), Close(peer, CLOSE_SILENT, "No keepalive.")]
        return effects

    def _from_caller(self, caller: Peer, frame: wire.MessageFrame, now: float) -> list[Effect]:
        if frame.payload["type"] == "list_browsers":
            page = caller.space.page(frames.read_as(browser_list.ListBrowsers, frame.payload))
            answer = {"type": browser_list.ANSWER_TYPE, "ok": True, "data": page.to_wire()}
            return [Send(caller, frames.message_text(answer, frame.id))]

        if frame.payload["type"] == "add_pairing_ticket":
            return [ChangePairing(caller, frame.id, frames.read_as(AddTicket, frame.payload))]
        if frame.payload["type"] == "revoke_pairing":
            return [ChangePairing(caller, frame.id, frames.read_as(RevokePairing, frame.payload))]

        target = frame.target or wire.Target()
        browser = caller.space.choose(target.browser_instance_id, bool(target.alone))
        if len(browser.open_requests) >= limits.REQUESTS_PER_BROWSER:
            raise BridgeError(
                ErrorCode.BROWSER_BUSY,
                f"This browser already has {limits.REQUESTS_PER_BROWSER} requests in flight, so "
                "nothing was sent. Try again shortly.",
            )
        request_id = f"r{next(self._request_numbers)}"
        send = _forward(browser, frame, request_id)
        self._requests[request_id] = _OpenRequest(caller, frame.id, browser, now + ANSWER_SECONDS)
        caller.open_requests.add(request_id)
        browser.open_requests.add(request_id)
        return [send]

    def _from_extension(self, browser: Peer, frame: wire.MessageFrame, now: float) -> list[Effect]:
        if frame.payload["type"] == "browser_presence_announce":
            return self._announce(browser, frames.read_as(wire.PresenceAnnounce, frame.payload))
        if frame.payload["type"] == "extension_keepalive" and browser.features:
            return [Send(browser, frames.message_text(wire.KeepaliveAck().to_wire(), frame.id))]
        if frame.payload["type"] == wire.NOTICE_TYPE and browser.paired_id:
            return self._notify(browser, frames.notice_text(frame.payload, browser.paired_id), now)
        if frame.id not in browser.open_requests:
            return []
        request = self._requests[frame.id]
        send = _forward(request.caller, frame, request.caller_id)
        self._finish(frame.id)
        return [send]

    def _notify(self, browser: Peer, text: str, now: float) -> list[Effect]:
        if frames.byte_size(text) > limits.NOTICE_BYTES:
            raise BridgeError(ErrorCode.TOO_LARGE, "A notice may have at most 4 KiB.")
        recent = [at for at in self._notice_times.get(browser, []) if now - at < 60]
        if len(recent) >= limits.NOTICES_PER_MINUTE:
            raise BridgeError(ErrorCode.RATE_LIMITED, "Too many notices. Wait a minute.")
        self._notice_times[browser] = [*recent, now]
        if not browser.space.listeners:
            raise BridgeError(ErrorCode.CONNECTION_FAILED, "No MCP server is connected.")
        return [Send(listener, text) for listener in browser.space.listeners]

    def _announce(self, peer: Peer, identity: wire.BrowserIdentity) -> list[Effect]:
        browser_id = identity.browser_instance_id
        if peer.browser_id not in (None, browser_id):
            raise BridgeError(
                ErrorCode.INVALID_MESSAGE, "A connection keeps its first browserInstanceId."
            )
        if peer.paired_id != (browser_id if wire.is_paired_id(browser_id) else None):
            raise BridgeError(
                ErrorCode.PERMISSION_DENIED, "A paired id belongs to its own credential alone."
            )
        effects: list[Effect] = []
        earlier = peer.space.browsers.get(browser_id)
        if earlier and earlier.peer is not peer:
            effects += self.leave(earlier.peer)
            effects.append(Close(earlier.peer, wire.CLOSE_REPLACED, "Replaced."))
        peer.browser_id = browser_id
        peer.space.browsers[browser_id] = Presence(identity, peer)
        return effects

    def _refuse(self, peer: Peer, frame_id: str | None, error: BridgeError) -> list[Effect]:
        effects: list[Effect] = [Send(peer, frames.error_text(error, frame_id))]
        if peer.role == "extension" and frame_id in peer.open_requests:
            message = f"The browser's answer was refused. {error.body.message}"
            effects.append(self._finish(frame_id).fail(ErrorCode(error.body.code), message))
        return effects

    def _finish(self, request_id: str) -> _OpenRequest:
        request = self._requests.pop(request_id)
        request.caller.open_requests.remove(request_id)
        request.browser.open_requests.remove(request_id)
        return request


def _forward(recipient: Peer, frame: wire.MessageFrame, frame_id: str | None) -> Send:
    text = frames.message_text(frame.payload, frame_id)
    # Writing JSON anew can grow it (1e9 becomes 1000000000.0) past what the recipient takes.
    if frames.byte_size(text) > _FORWARDED_BYTES:
        raise frames.too_large()
    return Send(recipient, text)
