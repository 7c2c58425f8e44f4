"""uvicorn's HTTP connection, with a bound on each way that a peer can hold one for nothing."""

import asyncio
from collections.abc import Callable
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from browserbridge_shared import limits
from browserbridge_shared.corked import corked

# For a request's head, until the connection has carried a valid token.
HEAD_SECONDS: float = limits.AUTH_SECONDS
# After that. Longer than clients keep an idle connection, so that none is closed as it is used.
IDLE_SECONDS = 75
UNREAD_SECONDS: float = 30
WAITING_CONNECTIONS = 1024
HEAD_BYTES = 64 * limits.KIB
_PIPELINED_REQUESTS = 16


class Lobby:
    """The connections that may be doing nothing for an agent, by address and oldest first."""

    def __init__(self) -> None:
        self._by_address: dict[str, dict[HttpConnection, None]] = {}
        self._size = 0

    def enter(self, connection: "HttpConnection") -> None:
        self.leave(connection)
        self._by_address.setdefault(connection.address, {})[connection] = None
        self._size += 1
        if self._size > WAITING_CONNECTIONS:
            # Refusing the newcomer would let a crowd keep everybody out.
            crowd = max(self._by_address.values(), key=len)
            oldest = next(iter(crowd))
            self.leave(oldest)
            if not oldest.serves_an_agent:
                oldest.drop("crowded_out")

    def leave(self, connection: "HttpConnection") -> None:
        neighbours = self._by_address.get(connection.address, {})
        if connection in neighbours:
            del neighbours[connection]
            self._size -= 1
            if not neighbours:
                del self._by_address[connection.address]


class HttpConnection(HttpToolsProtocol):
    """A request has authenticated once the app has put `agent` in its scope."""

    def __init__(self, lobby: Lobby, on_drop: Callable[[str], None], **arguments: Any) -> None:
        super().__init__(**arguments)
        self._lobby = lobby
        self._on_drop = on_drop
        self._has_authenticated = False
        # Of a head or of trailers, which the parser keeps until they end.
        self._head_bytes = 0
        self._head_timer: asyncio.TimerHandle | None = None
        self._unread_timer: asyncio.TimerHandle | None = None

    @property
    def address(self) -> str:
        return self.client[0] if self.client else ""

    @property
    def serves_an_agent(self) -> bool:
        cycle = self.cycle
        if cycle is None or "agent" not in cycle.scope:
            return False
        return not cycle.response_complete or self.transport.get_write_buffer_size() > 0

    def drop(self, reason: str) -> None:
        self._on_drop(reason)
        self.transport.abort()

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._plain_transport = transport
        super().connection_made(corked(transport))
        self._await_head()

    def connection_lost(self, exc: Exception | None) -> None:
        self._let_go()
        super().connection_lost(exc)

    def handle_websocket_upgrade(self) -> None:
        self._let_go()
        self.transport = self._plain_transport
        super().handle_websocket_upgrade()

    def data_received(self, data: bytes) -> None:
        self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes > HEAD_BYTES:
            self.drop("head_too_large")
        elif len(self.pipeline) > _PIPELINED_REQUESTS:
            self.drop("too_many_pipelined")

    def on_headers_complete(self) -> None:
        self._head_bytes = 0
        _cancel(self._head_timer)
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        super().on_message_complete()

    def on_response_complete(self) -> None:
        is_last = not self.pipeline
        super().on_response_complete()
        # Ours replaces it: uvicorn's ends at the next byte, however slowly the rest comes.
        self._unset_keepalive_if_required()
        if is_last and self in self.connections:
            self._has_authenticated |= "agent" in self.cycle.scope
            self._await_head()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._watch_unread()

    def _unsupported_upgrade_warning(self) -> None:
        """uvicorn would advise installing a library. The app answers such a request."""

    def _await_head(self) -> None:
        _cancel(self._head_timer)
        seconds = IDLE_SECONDS if self._has_authenticated else HEAD_SECONDS
        self._head_timer = self.loop.call_later(seconds, self._time_out)
        self._lobby.enter(self)

    def _time_out(self) -> None:
        # An idle connection that has been served is closed, and not counted.
        if self.cycle is None or self.scope is not self.cycle.scope:
            self._on_drop("slow_request")
        self.transport.close()
        self._watch_unread()

    def _watch_unread(self) -> None:
        def check(unread_before: int) -> None:
            if self.transport.get_write_buffer_size() == unread_before:
                self.drop("not_reading")
            else:
                self._watch_unread()

        _cancel(self._unread_timer)
        if unread := self.transport.get_write_buffer_size():
            self._unread_timer = self.loop.call_later(UNREAD_SECONDS, check, unread)

    def _let_go(self) -> None:
        _cancel(self._head_timer)
        _cancel(self._unread_timer)
        self._lobby.leave(self)


def _cancel(timer: asyncio.TimerHandle | None) -> None:
    if timer:
        timer.cancel()
