"""The requests that wait for an answer. Each ends exactly once."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

from browserbridge_relay import frames
from browserbridge_relay.cluster.link import Link
from browserbridge_relay.cluster.messages import Abandon, Outcome, Request
from browserbridge_relay.effects import Effect, Report, Send
from browserbridge_relay.peer import Peer
from browserbridge_relay.presence import Presence
from browserbridge_relay.reasons import Drop, Refusal, RefusalError
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode

# Longer than any call waits.
ANSWER_SECONDS = limits.CALL_SECONDS + 10
REQUESTS_PER_CALLER = 10_000


@dataclass(frozen=True, slots=True)
class RemoteCaller:
    link: Link
    # What its own node calls the request.
    request_id: str


@dataclass(slots=True)
class _OpenRequest:
    caller: Peer | RemoteCaller
    frame_id: str | None
    browser_id: str
    route: Peer | Link
    expires_at: float


class OpenRequests:
    def __init__(self, emit: Callable[[Effect], None]) -> None:
        self._emit = emit
        # The oldest first.
        self._requests: dict[str, _OpenRequest] = {}
        self._by_remote_caller: dict[RemoteCaller, str] = {}
        self._numbers = itertools.count(1)
        self.delivered = 0

    def __len__(self) -> int:
        return len(self._requests)

    def open(
        self,
        caller: Peer | RemoteCaller,
        frame_id: str | None,
        browser: Presence,
        payload_json: str,
        now: float,
    ) -> None:
        """Passes the request on, or raises why not."""
        route, request_id = browser.route, f"r{next(self._numbers)}"
        if isinstance(caller, Peer) and len(caller.open_requests) >= REQUESTS_PER_CALLER:
            raise _caller_busy()
        if isinstance(route, Link):
            assert isinstance(caller, Peer), "A request crosses one link at most."
            key = (caller.space_name, browser.browser_id)
            route.send(Request(id=request_id, browser=key, frame_id=frame_id), payload_json)
        elif len(route.open_requests) >= limits.REQUESTS_PER_BROWSER:
            raise _browser_busy()
        else:
            self._emit(Send(route, frames.frame_text(payload_json, request_id)))
            self.delivered += 1
        self._requests[request_id] = _OpenRequest(
            caller, frame_id, browser.browser_id, route, now + ANSWER_SECONDS
        )
        route.open_requests.add(request_id)
        _source_of(caller).open_requests.add(request_id)
        if isinstance(caller, RemoteCaller):
            self._by_remote_caller[caller] = request_id

    def answer(self, request_id: str, payload_json: str) -> None:
        request = self._finish(request_id)
        self.reply(request.caller, frames.frame_text(payload_json, request.frame_id))

    def pass_outcome(self, link: Link, request_id: str, text: str) -> None:
        request = self._requests.get(request_id)
        if request and request.route is link:
            self.reply(self._finish(request_id).caller, text)

    def reply(self, caller: Peer | RemoteCaller, text: str) -> None:
        if isinstance(caller, Peer):
            self._emit(Send(caller, text))
        else:
            caller.link.send(Outcome(id=caller.request_id), text)

    def fail(self, request_id: str, reason: Drop, code: str, message: str) -> None:
        """`forwarded` tells the caller that the browser may have acted."""
        request = self._give_up(request_id, reason)
        error = BridgeError(code, message, forwarded=True)
        self.reply(request.caller, frames.error_text(error, request.frame_id))

    def abandon(self, caller: RemoteCaller) -> None:
        if request_id := self._by_remote_caller.get(caller):
            self._give_up(request_id, Drop.CALLER_LEFT)

    def end_all_of(self, gone: Peer | Link) -> None:
        reason = Drop.BROWSER_LEFT if isinstance(gone, Peer) else Drop.NODE_LOST
        for request_id in list(gone.open_requests):
            if self._requests[request_id].route is gone:
                self._fail_as_disconnected(request_id, reason)
            else:
                self._give_up(request_id, Drop.CALLER_LEFT)

    def refuse_all_to(self, link: Link, error: RefusalError) -> None:
        """For requests that are known not to have reached a browser."""
        for request_id in list(link.open_requests):
            if self._requests[request_id].route is link:
                request = self._finish(request_id)
                self._emit(Report(error.reason, request.frame_id, request.browser_id))
                self.reply(request.caller, frames.error_text(error, request.frame_id))

    def end_all(self) -> None:
        for request_id in list(self._requests):
            self._fail_as_disconnected(request_id, Drop.DRAIN_TIMEOUT)

    def expire(self, now: float) -> None:
        overdue = itertools.takewhile(
            lambda request_id: self._requests[request_id].expires_at <= now, self._requests
        )
        for request_id in list(overdue):
            message = f"The browser did not answer within {ANSWER_SECONDS} s."
            self.fail(request_id, Drop.ANSWER_TIMEOUT, ErrorCode.TIMEOUT, message)

    def _fail_as_disconnected(self, request_id: str, reason: Drop) -> None:
        message = "The browser disconnected before it answered."
        self.fail(request_id, reason, ErrorCode.BROWSER_UNAVAILABLE, message)

    def _give_up(self, request_id: str, reason: Drop) -> _OpenRequest:
        request = self._finish(request_id)
        if isinstance(request.route, Link):
            request.route.send(Abandon(id=request_id))
        self._emit(Report(reason, request.frame_id, request.browser_id))
        return request

    def _finish(self, request_id: str) -> _OpenRequest:
        request = self._requests.pop(request_id)
        request.route.open_requests.remove(request_id)
        _source_of(request.caller).open_requests.remove(request_id)
        if isinstance(request.caller, RemoteCaller):
            self._by_remote_caller.pop(request.caller, None)
        return request


def _source_of(caller: Peer | RemoteCaller) -> Peer | Link:
    return caller if isinstance(caller, Peer) else caller.link


def _browser_busy() -> BridgeError:
    return BridgeError(
        ErrorCode.BROWSER_BUSY,
        f"This browser already has {limits.REQUESTS_PER_BROWSER} requests in flight, so "
        "nothing was sent. Try again shortly.",
    )


def _caller_busy() -> BridgeError:
    return RefusalError(
        Refusal.CALLER_BUSY,
        ErrorCode.RATE_LIMITED,
        f"This connection already has {REQUESTS_PER_CALLER} requests in flight, so nothing was "
        "sent. Try again shortly.",
    )
