"""One WebSocket, from the moment that the HTTP server hands over its upgrade request.

It has no task and no queue, so an idle browser costs little and a frame is routed as it is read.
"""

import asyncio
import logging
from typing import Protocol, cast

from starlette.types import Scope
from websockets.exceptions import PayloadTooBig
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

_STRANGER_UNSENT_BYTES = 4 * limits.AUTH_FRAME_BYTES
_LINGER_SECONDS = 2
# A peer that floods gives way to the others after so many frames.
_FRAMES_PER_TURN = 64
_BYTES_PER_STEP = 16 * limits.KIB

# Below `warning`, the library logs frames.
_library_log = logging.getLogger(f"{__name__}.websockets")
_library_log.setLevel(logging.WARNING)


class SocketUser(Protocol):
    def check_handshake(self, scope: Scope) -> str:
        """Gives the client's address, or raises the refusal."""

    def socket_opened(self, socket: "PeerSocket") -> None: ...

    def text_received(self, socket: "PeerSocket", text: str | None) -> None:
        """None stands for a binary frame."""

    def socket_closing(self, socket: "PeerSocket") -> None:
        """Nothing more is read or written. Never called from within `write` or `hang_up`."""

    def socket_closed(self, socket: "PeerSocket") -> None: ...

    def report(self, socket: "PeerSocket", reason: Refusal | Drop) -> None: ...


class PeerSocket(asyncio.Protocol):
    def __init__(self, user: SocketUser) -> None:
        self.peer: Peer | None = None
        self.address = ""
        self._user = user
        self._framing: Framing | None = None
        self._unread = b""
        self._frames: list[Frame] = []
        self._message: bytearray | None = None
        self._is_text = True
        self._is_open = False
        self._is_held = False
        self._quiet_seconds = 0.0
        self._linger_timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._is_open = False
        if self._linger_timer:
            self._linger_timer.cancel()
        if self._framing:
            # It refers to itself, and would keep its buffer until a full collection.
            self._framing.parser.close()
            self._user.socket_closing(self)
            self._user.socket_closed(self)

    def data_received(self, data: bytes) -> None:
        self._quiet_seconds = 0
        if self._framing is None and not self._unread:
            # In a storm, many have given up by their turn. Two turns of the loop show which,
            # and spare the work that would make still more of them give up.
            self._unread = data
            loop = asyncio.get_running_loop()
            loop.call_soon(loop.call_soon, self._shake_hands)
        elif self._framing is None:
            self.abort()  # A client must wait for the handshake's answer.
        elif self._is_open:
            self._unread += data
            self._read(self._framing)
        elif self._framing.parser_exc is None:
            self._await_close_reply(self._framing, data)

    def eof_received(self) -> None:
        # Closing would wait for a peer that may never read again.
        if self._transport.get_write_buffer_size():
            self.abort()

    def allow_full_frames(self) -> None:
        assert self._framing
        self._framing.max_message_size = READ_BYTES

    def hold(self) -> None:
        """No frame is read until `release`."""
        self._is_held = True
        if not self._transport.is_closing():
            self._transport.pause_reading()

    def release(self) -> None:
        if self._is_held and not self._transport.is_closing():
            self._is_held = False
            self._transport.resume_reading()
            if self._framing and self._is_open:
                self._read(self._framing)

    def write(self, text: str) -> None:
        """Never waits, so a frozen peer delays nobody. It is dropped once it is too far behind."""
        self._send(Opcode.TEXT, text.encode())

    def hang_up(self, code: int, reason: str = "") -> None:
        """Reads on for a moment: closing over unread bytes resets, and loses our last frames."""
        if self._is_open and not self._transport.is_closing():
            self._send(Opcode.CLOSE, code.to_bytes(2) + reason.encode())
            self._is_open = False
            self._unread, self._frames, self._message = b"", [], None
            self.release()
            loop = asyncio.get_running_loop()
            self._linger_timer = loop.call_later(_LINGER_SECONDS, self._transport.abort)

    def abort(self, reason: Drop | None = None) -> None:
        if reason and self._is_open:
            self._user.report(self, reason)
        self._is_open = False
        self._transport.abort()

    def count_quiet(self, seconds: float) -> None:
        """Counted rather than read off a clock, so that the relay's own sleep blames nobody."""
        before = self._quiet_seconds
        self._quiet_seconds += seconds
        if self._quiet_seconds >= HALF_OPEN_SECONDS:
            self.abort(Drop.HALF_OPEN)
        elif before < PING_SECONDS <= self._quiet_seconds:
            self._send(Opcode.PING, b"")

    def _shake_hands(self) -> None:
        head, self._unread = self._unread, b""
        if self._transport.is_closing():
            return
        handshake = ServerProtocol(logger=_library_log)
        handshake.receive_data(head.partition(b"\r\n\r\n")[0] + b"\r\n\r\n")
        response = self._judge(handshake)
        handshake.parser.close()
        self._transport.write(response.serialize())
        if response.status_code != 101:
            return self._transport.close()
        self._framing = Framing(Side.SERVER, max_size=limits.AUTH_FRAME_BYTES, logger=_library_log)
        self._is_open = True
        self._user.socket_opened(self)

    def _judge(self, handshake: ServerProtocol) -> Response:
        request = next(iter(handshake.events_received()), None)
        if not isinstance(request, Request):
            self._user.report(self, Refusal.BAD_HANDSHAKE)
            return handshake.reject(400, "This is not a WebSocket handshake.\n")
        headers = [
            (name.lower().encode(), value.encode("latin-1"))
            for name, value in request.headers.raw_items()
        ]
        client = self._transport.get_extra_info("peername")
        try:
            self.address = self._user.check_handshake({"client": client, "headers": headers})
        except BridgeError as error:
            self._user.report(self, reason_of(error))
            refusal = refusal_response(error)
            response = handshake.reject(refusal.status_code, bytes(refusal.body).decode())
            del response.headers["Content-Type"]
            response.headers["Content-Type"] = "application/json"
            return response
        response = handshake.accept(request)
        if response.status_code != 101:
            self._user.report(self, Refusal.BAD_HANDSHAKE)
        return response

    def _read(self, framing: Framing) -> None:
        turn = _FRAMES_PER_TURN
        while self._is_open and not self._is_held:
            if turn == 0:
                self.hold()
                asyncio.get_running_loop().call_soon(self.release)
            elif self._frames:
                turn -= 1
                self._take(self._frames.pop())
            elif framing.parser_exc:
                self._refuse_broken(framing)
            elif self._unread:
                step, self._unread = self._unread[:_BYTES_PER_STEP], self._unread[_BYTES_PER_STEP:]
                framing.receive_data(step)
                self._frames = cast(list[Frame], framing.events_received())[::-1]
                # Its replies would overtake ours to the frames before, so we make our own.
                framing.data_to_send()
            else:
                return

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
            self._user.report(self, Drop.BROKEN_WEBSOCKET)
            return self._close_by_peer(CloseCode.INVALID_DATA)
        self._user.text_received(self, text)

    def _refuse_broken(self, framing: Framing) -> None:
        if isinstance(framing.parser_exc, PayloadTooBig):
            self._user.report(self, Refusal.TOO_LARGE)
            self.write(frames.error_text(frames.too_large()))
            self._close_by_peer(CloseCode.MESSAGE_TOO_BIG)
        else:
            self._user.report(self, Drop.BROKEN_WEBSOCKET)
            self._close_by_peer(CloseCode.PROTOCOL_ERROR)
        self._is_open = False
        if not self._transport.is_closing():
            self._transport.write_eof()

    def _close_by_peer(self, code: int) -> None:
        self.hang_up(code)
        self._user.socket_closing(self)

    def _await_close_reply(self, framing: Framing, data: bytes) -> None:
        # A step at a time is enough: a peer that sends more is cut off by the timer.
        if len(data) <= _BYTES_PER_STEP:
            framing.receive_data(data)
            framing.events_received()
            framing.data_to_send()
            if framing.state is not State.OPEN and framing.parser_exc is None:
                self._transport.close()

    def _send(self, opcode: Opcode, data: bytes) -> None:
        if self._is_open and not self._transport.is_closing():
            self._transport.write(Frame(opcode, data).serialize(mask=False))
            most = limits.UNSENT_BYTES if self.peer else _STRANGER_UNSENT_BYTES
            if self._transport.get_write_buffer_size() > most:
                self.abort(Drop.NOT_READING)
