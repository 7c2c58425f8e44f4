"""One WebSocket, from the moment that the HTTP server hands over its upgrade request.

It has no task and no queue, so an idle browser costs little and a frame is routed as it is read.
"""

import asyncio
import logging
import sys
from typing import Protocol, cast

from starlette.types import Scope
from websockets.frames import CloseCode, Frame, Opcode
from websockets.http11 import Request, Response
from websockets.protocol import Protocol as Framing
from websockets.protocol import Side, State
from websockets.server import ServerProtocol

from browserbridge_relay import frames
from browserbridge_relay.peer import Peer
from browserbridge_relay.reasons import Drop, Refusal, reason_of
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.serving import refusal_response

# Up to here an oversized frame is read, so that it is refused by its id and the peer stays.
READ_BYTES = 2 * limits.FRAME_BYTES
# An extension's keepalive comes just before a ping would be due.
PING_SECONDS = limits.KEEPALIVE_SECONDS + 2
HALF_OPEN_SECONDS = 2 * limits.KEEPALIVE_SECONDS

# The header of a masked frame with a 16-bit length.
_HEADER_BYTES = 8
_LINGER_SECONDS = 2
# A peer that floods gives way to the others after so many frames.
_FRAMES_PER_TURN = 64
_BYTES_PER_STEP = 16 * limits.KIB

# Below `warning`, the library logs frames.
_library_log = logging.getLogger(f"{__name__}.websockets")
_library_log.setLevel(logging.WARNING)


class SocketListener(Protocol):
    def check_handshake(self, scope: Scope) -> str:
        """Gives the client's address, or raises the refusal."""

    def socket_opened(self, socket: "PeerSocket") -> None: ...

    def text_received(self, socket: "PeerSocket", text: str | None) -> None:
        """None stands for a binary frame."""

    def socket_closing(self, socket: "PeerSocket") -> None:
        """Nothing more is read or written. Never called from within `write` or `close`."""

    def socket_closed(self, socket: "PeerSocket") -> None: ...

    def report(self, socket: "PeerSocket", reason: Refusal | Drop) -> None: ...


class PeerSocket(asyncio.Protocol):
    def __init__(self, listener: SocketListener) -> None:
        self.peer: Peer | None = None
        self.address = ""
        self._listener = listener
        self._framing: Framing | None = None
        self._unread = b""
        # How many more bytes may be parsed. The bound holds before authentication, and at a close.
        self._bytes_left = limits.AUTH_FRAME_BYTES + _HEADER_BYTES
        self._frames: list[Frame] = []
        self._message: bytearray | None = None
        self._is_text = True
        self._is_open = False
        self._is_paused = False
        self._idle_seconds = 0.0
        self._linger_timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._is_open = False
        if self._linger_timer:
            self._linger_timer.cancel()
        if self._framing:
            # It refers to itself, and would keep its buffer until a full collection.
            self._framing.receive_eof()
            self._listener.socket_closing(self)
            self._listener.socket_closed(self)

    def data_received(self, data: bytes) -> None:
        self._idle_seconds = 0
        if self._framing is None and not self._unread:
            # In a storm, many have given up by their turn. Two turns of the loop show which,
            # and spare the work that would make still more of them give up.
            self._unread = data
            loop = asyncio.get_running_loop()
            loop.call_soon(loop.call_soon, self._handshake)
        elif self._framing is None:
            self.abort()  # A client must wait for the handshake's answer.
        elif self._is_open:
            self._unread += data
            self._read(self._framing)
        elif self._framing.state is State.OPEN:
            self._await_close_reply(self._framing, data)

    def eof_received(self) -> None:
        # Closing would wait for a peer that may never read again.
        if self._transport.get_write_buffer_size():
            self.abort()

    def allow_full_frames(self) -> None:
        self._bytes_left = sys.maxsize

    def pause_reading(self) -> None:
        self._is_paused = True
        if not self._transport.is_closing():
            self._transport.pause_reading()

    def resume_reading(self) -> None:
        if self._is_paused and not self._transport.is_closing():
            self._is_paused = False
            self._transport.resume_reading()
            if self._framing and self._is_open:
                self._read(self._framing)

    def write(self, text: str) -> None:
        """Never waits, so a frozen peer delays nobody. It is dropped once it is too far behind."""
        self._send(Opcode.TEXT, text.encode())

    def close(self, code: int, reason: str = "") -> None:
        """Reads on for a moment: closing over unread bytes resets, and loses our last frames."""
        if self._is_open and not self._transport.is_closing():
            self._send(Opcode.CLOSE, code.to_bytes(2) + reason.encode())
            self._is_open = False
            self._unread, self._frames, self._message = b"", [], None
            self._bytes_left = _BYTES_PER_STEP
            self.resume_reading()
            loop = asyncio.get_running_loop()
            self._linger_timer = loop.call_later(_LINGER_SECONDS, self._transport.abort)

    def abort(self, reason: Drop | None = None) -> None:
        if reason and self._is_open:
            self._listener.report(self, reason)
        self._is_open = False
        self._transport.abort()

    def add_idle_time(self, seconds: float) -> None:
        """Counted rather than read off a clock, so that the relay's own sleep blames nobody."""
        before = self._idle_seconds
        self._idle_seconds += seconds
        if self._idle_seconds >= HALF_OPEN_SECONDS:
            self.abort(Drop.HALF_OPEN)
        elif before < PING_SECONDS <= self._idle_seconds:
            self._send(Opcode.PING, b"")

    def _handshake(self) -> None:
        head, self._unread = self._unread, b""
        if self._transport.is_closing():
            return
        handshake = ServerProtocol(logger=_library_log)
        handshake.receive_data(head.partition(b"\r\n\r\n")[0] + b"\r\n\r\n")
        response = self._respond(handshake)
        self._transport.write(response.serialize())
        if response.status_code != 101:
            return self._transport.close()
        self._framing = Framing(Side.SERVER, max_size=READ_BYTES, logger=_library_log)
        self._is_open = True
        self._listener.socket_opened(self)

    def _respond(self, handshake: ServerProtocol) -> Response:
        request = next(iter(handshake.events_received()), None)
        if not isinstance(request, Request):
            self._listener.report(self, Refusal.BAD_HANDSHAKE)
            return handshake.reject(400, "This is not a WebSocket handshake.\n")
        headers = [
            (name.lower().encode(), value.encode("latin-1"))
            for name, value in request.headers.raw_items()
        ]
        client = self._transport.get_extra_info("peername")
        try:
            self.address = self._listener.check_handshake({"client": client, "headers": headers})
        except BridgeError as error:
            self._listener.report(self, reason_of(error))
            refusal = refusal_response(error)
            response = handshake.reject(refusal.status_code, bytes(refusal.body).decode())
            del response.headers["Content-Type"]
            response.headers["Content-Type"] = "application/json"
            return response
        response = handshake.accept(request)
        if response.status_code != 101:
            self._listener.report(self, Refusal.BAD_HANDSHAKE)
        return response

    def _read(self, framing: Framing) -> None:
        turn = _FRAMES_PER_TURN
        while self._is_open and not self._is_paused:
            if turn == 0:
                self.pause_reading()
                asyncio.get_running_loop().call_soon(self.resume_reading)
            elif self._frames:
                turn -= 1
                self._take(self._frames.pop())
            elif framing.state is not State.OPEN or not self._bytes_left:
                self._refuse_broken(framing)
            elif self._unread:
                size = min(_BYTES_PER_STEP, self._bytes_left)
                step, self._unread = self._unread[:size], self._unread[size:]
                self._frames = self._parse(framing, step)[::-1]
            else:
                return

    def _parse(self, framing: Framing, data: bytes) -> list[Frame]:
        self._bytes_left -= len(data)
        framing.receive_data(data)
        # Its replies would overtake ours to the frames before, so we make our own.
        framing.data_to_send()
        return cast(list[Frame], framing.events_received())

    def _take(self, frame: Frame) -> None:
        if frame.opcode is Opcode.PING:
            self._send(Opcode.PONG, bytes(frame.data))
        elif frame.opcode is Opcode.CLOSE:
            self._close_by_peer(int.from_bytes(frame.data[:2]) or CloseCode.NORMAL_CLOSURE)
            self._transport.close()
        elif frame.opcode is not Opcode.PONG:
            self._take_data(frame)

    def _take_data(self, frame: Frame) -> None:
        data = frame.data
        if frame.opcode is not Opcode.CONT:
            self._is_text = frame.opcode is Opcode.TEXT
        if self._message is not None or not frame.fin:
            data = self._message = self._message or bytearray()
            data += frame.data
            if not frame.fin:
                return
            self._message = None
        try:
            text = str(data, "utf-8") if self._is_text else None
        except UnicodeDecodeError:
            self._listener.report(self, Drop.BROKEN_WEBSOCKET)
            return self._close_by_peer(CloseCode.INVALID_DATA)
        self._listener.text_received(self, text)

    def _refuse_broken(self, framing: Framing) -> None:
        # Once the parser has ended, it tells the code with which it gave up, if it did.
        framing.receive_eof()
        failure = framing.close_exc.sent
        if failure is None or failure.code == CloseCode.MESSAGE_TOO_BIG:
            self._listener.report(self, Refusal.TOO_LARGE)
            self.write(frames.error_text(frames.too_large()))
            self._close_by_peer(CloseCode.MESSAGE_TOO_BIG)
        else:
            self._listener.report(self, Drop.BROKEN_WEBSOCKET)
            self._close_by_peer(CloseCode.PROTOCOL_ERROR)
        if not self._transport.is_closing():
            self._transport.write_eof()

    def _close_by_peer(self, code: int) -> None:
        self.close(code)
        self._is_open = False
        self._listener.socket_closing(self)

    def _await_close_reply(self, framing: Framing, data: bytes) -> None:
        # A peer that goes on sending is cut off by the timer.
        if len(data) > self._bytes_left:
            self._bytes_left = 0
        elif any(frame.opcode is Opcode.CLOSE for frame in self._parse(framing, data)):
            self._transport.close()

    def _send(self, opcode: Opcode, data: bytes) -> None:
        if self._is_open and not self._transport.is_closing():
            self._transport.write(Frame(opcode, data).serialize(mask=False))
            if self._transport.get_write_buffer_size() > limits.UNSENT_BYTES:
                self.abort(Drop.NOT_READING)
