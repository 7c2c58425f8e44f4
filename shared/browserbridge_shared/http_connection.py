"""Limits on each way that a client can hold an HTTP connection open for nothing.

uvicorn has no such limits, so an asyncio protocol of ours stands in front of its own. Ours learns
where each request begins from a parser of its own, and when it ends from the ASGI call.
"""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import cast

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from starlette.types import ASGIApp, Receive, Scope, Send

from browserbridge_shared import limits
from browserbridge_shared.corked import CorkedTransport
from browserbridge_shared.fair_eviction import FairSet

# For a request's head, until the connection has carried a valid token.
HEAD_SECONDS: float = limits.AUTH_SECONDS
# After that. Longer than clients keep an idle connection, so that none is closed as it is used.
IDLE_SECONDS = 75
UNREAD_SECONDS: float = 30
WAITING_CONNECTIONS = 1024
HEAD_BYTES = 64 * limits.KIB
_PIPELINED_REQUESTS = 16

_WEBSOCKET_UPGRADE = re.compile(rb"\nupgrade:[ \t]*websocket[ \t]*\r", re.IGNORECASE)


@dataclass
class ConnectionTracker:
    """ASGI middleware that tells each of a server's connections about its requests."""

    app: ASGIApp
    on_drop: Callable[[str], None]
    # Makes the protocol that takes over a connection which asks for a WebSocket.
    websocket: Callable[[], asyncio.Protocol] | None
    # By the client's and the server's host and port.
    by_endpoints: dict[tuple[object, ...], "HttpConnection"] = field(default_factory=dict)
    # Those that may be doing nothing for an agent.
    waiting: FairSet["HttpConnection"] = field(default_factory=FairSet)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = self.by_endpoints.get(_endpoints(scope.get("client"), scope.get("server")))
        if connection is None:
            return await self.app(scope, receive, send)
        connection.scope = scope
        try:
            await self.app(scope, receive, send)
        finally:
            connection.request_finished()


class HttpConnection(asyncio.Protocol):
    """A request has authenticated once the app has put `agent` in its scope."""

    def __init__(self, tracker: ConnectionTracker, inner: asyncio.Protocol) -> None:
        self.scope: Scope = {}
        self._tracker = tracker
        self._inner = inner
        self._parser: HttpRequestParser | None = HttpRequestParser(self)
        # A head or trailers, which the parsers keep until they end.
        self._head = b""
        self._owes_head = True
        self._open_requests = 0
        self._has_authenticated = False
        self._head_timer: asyncio.TimerHandle | None = None
        self._unread_timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        client = transport.get_extra_info("peername")
        self._address = client[0] if client else ""
        self._endpoints = _endpoints(client, transport.get_extra_info("sockname"))
        self._tracker.by_endpoints[self._endpoints] = self
        self._transport = CorkedTransport(transport)
        self._inner.connection_made(cast(asyncio.Transport, self._transport))
        self._await_head()

    def connection_lost(self, exc: Exception | None) -> None:
        self._parser = None
        _cancel(self._head_timer)
        _cancel(self._unread_timer)
        self._tracker.waiting.discard(self)
        if self._tracker.by_endpoints.get(self._endpoints) is self:
            del self._tracker.by_endpoints[self._endpoints]
        # Given an error, uvicorn would keep the connection's memory until its idle timer ends.
        self._inner.connection_lost(None)

    def data_received(self, data: bytes) -> None:
        assert self._parser
        head = self._head = self._head + data
        try:
            self._parser.feed_data(data)
        except HttpParserUpgrade:
            websocket = self._tracker.websocket
            if websocket and self._open_requests == 1 and _WEBSOCKET_UPGRADE.search(head):
                return self._hand_over(websocket(), head)
        except HttpParserError:
            pass  # uvicorn finds the same error, and answers it.
        if len(self._head) > HEAD_BYTES:
            self._drop("head_too_large")
        elif self._open_requests > 1 + _PIPELINED_REQUESTS:
            self._drop("too_many_pipelined")
        else:
            self._inner.data_received(data)

    def eof_received(self) -> bool | None:
        return self._inner.eof_received()

    def pause_writing(self) -> None:
        self._inner.pause_writing()
        self._watch_unread()

    def resume_writing(self) -> None:
        self._inner.resume_writing()

    # The parser calls the four `on_` methods.

    def on_message_begin(self) -> None:
        self._owes_head = True

    def on_headers_complete(self) -> None:
        self._head, self._owes_head = b"", False
        self._open_requests += 1
        _cancel(self._head_timer)

    def on_body(self, body: bytes) -> None:
        self._head = b""

    def on_message_complete(self) -> None:
        self._head = b""

    def request_finished(self) -> None:
        self._open_requests -= 1
        self._has_authenticated |= "agent" in self.scope
        if self._parser and not self._open_requests:
            self._await_head()

    def _hand_over(self, websocket: asyncio.Protocol, head: bytes) -> None:
        transport = self._transport.detach()
        self.connection_lost(None)
        transport.set_protocol(websocket)
        websocket.connection_made(transport)
        websocket.data_received(head)

    def _await_head(self) -> None:
        seconds = IDLE_SECONDS if self._has_authenticated else HEAD_SECONDS
        self._head_timer = asyncio.get_running_loop().call_later(seconds, self._time_out)
        waiting = self._tracker.waiting
        waiting.add(self, self._address)
        if len(waiting) > WAITING_CONNECTIONS:
            oldest = waiting.eviction_candidates()[0]
            waiting.discard(oldest)
            if not oldest._serves_an_agent():
                oldest._drop("crowded_out")

    def _serves_an_agent(self) -> bool:
        is_answering = self._open_requests > 0 or self._transport.get_write_buffer_size() > 0
        return is_answering and "agent" in self.scope

    def _time_out(self) -> None:
        # An idle connection that has been served is closed, and not counted.
        if self._owes_head:
            self._tracker.on_drop("slow_request")
        self._transport.close()
        self._watch_unread()

    def _watch_unread(self) -> None:
        def check(unread_before: int) -> None:
            if self._transport.get_write_buffer_size() == unread_before:
                self._drop("not_reading")
            else:
                self._watch_unread()

        _cancel(self._unread_timer)
        if unread := self._transport.get_write_buffer_size():
            loop = asyncio.get_running_loop()
            self._unread_timer = loop.call_later(UNREAD_SECONDS, check, unread)

    def _drop(self, reason: str) -> None:
        self._tracker.on_drop(reason)
        self._transport.abort()


def _endpoints(*addresses: tuple[object, ...] | None) -> tuple[object, ...]:
    return tuple(address and tuple(address[:2]) for address in addresses)


def _cancel(timer: asyncio.TimerHandle | None) -> None:
    if timer:
        timer.cancel()
