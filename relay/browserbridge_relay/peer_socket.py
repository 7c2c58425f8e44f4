"""uvicorn's WebSocket protocol, with the controls that ASGI lacks.

This is the only module that depends on uvicorn's insides.
"""

from typing import Any, cast

from starlette.types import Scope
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.exceptions import PayloadTooBig
from websockets.frames import Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import State

from browserbridge_relay import frames
from browserbridge_shared import limits

# Up to here an oversized frame is read, so that it is refused by its id and the peer stays.
READ_BYTES = 2 * limits.FRAME_BYTES

_SCOPE_KEY = "browserbridge.socket"
_LINGER_SECONDS = 2


class PeerSocket(WebSocketsSansIOProtocol):
    @staticmethod
    def of(scope: Scope) -> "PeerSocket":
        return cast(PeerSocket, scope[_SCOPE_KEY])

    def allow_full_frames(self) -> None:
        self.conn.max_message_size = READ_BYTES

    def write(self, text: str) -> None:
        """Never waits, so a frozen peer delays nobody. It is dropped once it is too far behind."""
        if self._is_open():
            self.conn.send_text(text.encode())
            self._flush()
            if self.transport.get_write_buffer_size() > limits.UNSENT_BYTES:
                self.transport.abort()

    def hang_up(self, code: int, reason: str = "") -> None:
        if self._is_open():
            self.conn.send_close(code, reason)
            self._linger(code)

    def handle_connect(self, event: Request) -> None:
        super().handle_connect(event)
        if self.response.status_code == 101:
            cast(dict[str, Any], self.scope)[_SCOPE_KEY] = self

    def handle_parser_exception(self) -> None:
        if self.close_sent:
            return  # Lingering: what still arrives is thrown away.
        if not (self.handshake_complete and isinstance(self.conn.parser_exc, PayloadTooBig)):
            super().handle_parser_exception()
            return
        # The parser has queued its close frame. The typed refusal must go out before it.
        refusal = Frame(Opcode.TEXT, frames.error_text(frames.too_large()).encode())
        self.transport.write(refusal.serialize(mask=False))
        self._linger(1009)
        self.transport.write_eof()

    def keepalive_timeout(self) -> None:
        # uvicorn would wait for its buffer to drain, which a dead peer never allows.
        self.transport.abort()

    def _is_open(self) -> bool:
        return self.conn.state is State.OPEN and not self.transport.is_closing()

    def _flush(self) -> None:
        self.transport.write(b"".join(self.conn.data_to_send()))

    def _linger(self, code: int) -> None:
        """Reads on for a moment: closing over unread bytes resets, and loses our last frames."""
        self._flush()
        self.close_sent = True
        self.queue.put_nowait({"type": "websocket.disconnect", "code": code})
        if self.read_paused:
            self.read_paused = False
            self.transport.resume_reading()
        self.close_timer = self.loop.call_later(_LINGER_SECONDS, self.transport.abort)
