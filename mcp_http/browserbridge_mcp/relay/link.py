"""The one WebSocket to the relay. It reconnects by itself, and never sends a frame twice."""

import asyncio
import itertools
import logging
import random
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.protocol import State

from browserbridge_shared import limits, logs, wire
from browserbridge_shared.addresses import is_local_host
from browserbridge_shared.corked import corked
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.json_text import dump_json, parse_json
from browserbridge_shared.own_command import command
from browserbridge_shared.settings import SettingsError
from browserbridge_shared.wire import Auth, ErrorFrame, MessageFrame, Target

RECONNECT_WAIT_SECONDS = 3
_FIRST_RETRY_SECONDS = 0.1
_MAX_RETRY_SECONDS = 1.5
_REQUESTS_IN_FLIGHT = 4096
_WAITING_NOTICES = 256
_RETRY = "Try again shortly."

_log = logging.getLogger(__name__)
# At DEBUG, websockets logs frames, which hold the token and page text.
_socket_log = logging.getLogger(f"{__name__}.socket")
_socket_log.setLevel(logging.INFO)

Frame = MessageFrame | ErrorFrame


class AnswerLost(BridgeError):
    """The browser may have got the request. The code and the advice assume that it was a read."""


class BrowserUnresponsive(AnswerLost):
    """The relay says that the browser got the request, and then left or did not answer."""


class RelayRefusal(BridgeError):
    """The relay says that it sent the request to no browser."""


class _CorkedConnection(ClientConnection):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(corked(transport))


class Link:
    def __init__(
        self, url: str, pairing_token: str, check_address: Callable[[], None] = lambda: None
    ) -> None:
        """`check_address` is asked before each attempt, since the relay may start later."""
        # Past the bound, a notice is dropped, and the extension says that nobody answered.
        self.notices: asyncio.Queue[MessageFrame] = asyncio.Queue(_WAITING_NOTICES)
        # Set when the relay may have lost its other nodes.
        self.maybe_partitioned = asyncio.Event()
        self._url = url
        self._pairing_token = pairing_token
        self._check_address = check_address
        self._socket: ClientConnection | None = None
        self._connected = asyncio.Event()
        self._last_error: BridgeError | None = None
        self._waiting: dict[str, asyncio.Future[Frame | None]] = {}
        self._request_numbers = itertools.count(1)

    @property
    def is_connected(self) -> bool:
        return self._socket is not None and self._socket.state is State.OPEN

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Keeps the link up for the length of a `with` block."""
        task = asyncio.create_task(self.run_forever())
        try:
            yield
        finally:
            task.cancel()
            await asyncio.wait([task])

    async def run_forever(self) -> None:
        delay = _FIRST_RETRY_SECONDS
        while True:
            try:
                self._check_address()
                async with self._connect() as socket:
                    await self._authenticate(socket)
                    delay = _FIRST_RETRY_SECONDS
                    await self._serve(socket)
            except BridgeError as error:
                self._record_error(error)
            except SettingsError as error:
                self._record_error(BridgeError(ErrorCode.AUTH_FAILED, str(error)))
            except (OSError, ImportError, WebSocketException) as error:
                # ImportError: a SOCKS proxy is set, and its optional library is missing.
                self._record_error(self._unreachable(type(error).__name__))
            await asyncio.sleep(random.uniform(delay / 2, delay))
            delay = min(2 * delay, _MAX_RETRY_SECONDS)

    async def wait_until_connected(self) -> ClientConnection:
        if self._socket and self.is_connected:
            return self._socket
        try:
            async with asyncio.timeout(RECONNECT_WAIT_SECONDS):
                while self._socket is None or self._socket.state is not State.OPEN:
                    self._connected.clear()
                    await self._connected.wait()
        except TimeoutError:
            error = (self._last_error or self._unreachable("no answer")).body
            raise BridgeError(error.code, error.message) from None
        return self._socket

    async def request(
        self, payload: dict[str, Any], target: Target | None, seconds: float
    ) -> dict[str, Any]:
        """The answer's payload. After any error but `AnswerLost`, no browser got the request."""
        request_id = f"{logs.request_id.get() or ''}.{next(self._request_numbers)}"
        frame = _encode(request_id, payload, target)
        socket = await self.wait_until_connected()
        if len(self._waiting) >= _REQUESTS_IN_FLIGHT:
            raise BridgeError(
                ErrorCode.RATE_LIMITED,
                f"{_REQUESTS_IN_FLIGHT} requests are in flight already. Try again shortly.",
            )
        waiter: asyncio.Future[Frame | None] = asyncio.get_running_loop().create_future()
        self._waiting[request_id] = waiter
        try:
            async with asyncio.timeout(seconds):
                await socket.send(frame, text=True)
                answer = await waiter
        except TimeoutError:
            message = f"No answer came within {seconds:.1f} s. {_RETRY}"
            raise AnswerLost(ErrorCode.TIMEOUT, message) from None
        except ConnectionClosed:
            answer = None
        finally:
            del self._waiting[request_id]

        if answer is None:
            raise AnswerLost(ErrorCode.CONNECTION_FAILED, f"The link to the relay broke. {_RETRY}")
        if isinstance(answer, ErrorFrame):
            if getattr(answer.error, "forwarded", False):
                raise BrowserUnresponsive(answer.error.code, f"{answer.error.message} {_RETRY}")
            if answer.error.code == ErrorCode.CONNECTION_FAILED:
                self.maybe_partitioned.set()
            raise RelayRefusal.from_body(answer.error)
        return answer.payload

    async def redial(self) -> None:
        """Does nothing while a request is in flight, since its answer would be lost."""
        if self._socket and not self._waiting:
            await self._socket.close()

    def _connect(self) -> connect:
        host = urlsplit(self._url).hostname or ""
        return connect(
            self._url,
            proxy=None if is_local_host(host) else True,
            compression=None,
            create_connection=_CorkedConnection,
            open_timeout=limits.AUTH_SECONDS,
            close_timeout=1,
            # Together, how long a half-open link goes unnoticed.
            ping_interval=limits.KEEPALIVE_SECONDS / 2,
            ping_timeout=limits.KEEPALIVE_SECONDS,
            max_size=2 * limits.FRAME_BYTES,
            logger=_socket_log,
        )

    async def _authenticate(self, socket: ClientConnection) -> None:
        auth = Auth(role="mcp", token=self._pairing_token, features=[wire.FEATURE_NOTICES])
        async with asyncio.timeout(limits.AUTH_SECONDS):
            await socket.send(dump_json(MessageFrame(payload=auth.to_wire()).to_wire()))
            answer = _decode(await socket.recv())
        if isinstance(answer, MessageFrame) and answer.payload.get("type") == "auth_success":
            return
        code = answer.error.code if isinstance(answer, ErrorFrame) else None
        # Only a wrong token is ever rate limited.
        if code in (ErrorCode.AUTH_FAILED, ErrorCode.RATE_LIMITED):
            raise BridgeError(
                ErrorCode.AUTH_FAILED,
                "The relay refused this server's pairing token. Give both the same "
                "BROWSERBRIDGE_PAIRING_TOKEN.",
            )
        raise self._unreachable("it does not speak this protocol")

    async def _serve(self, socket: ClientConnection) -> None:
        _log.info("Connected to the relay at %s.", self._url)
        self._socket, self._last_error = socket, None
        self._connected.set()
        try:
            async for data in socket:
                self._deliver(_decode(data))
        finally:
            self._socket = None
            for waiter in self._waiting.values():
                if not waiter.done():
                    waiter.set_result(None)

    def _deliver(self, frame: Frame | None) -> None:
        if isinstance(frame, MessageFrame) and frame.source:
            if not self.notices.full():
                self.notices.put_nowait(frame)
        elif frame and (waiter := self._waiting.get(frame.id or "")) and not waiter.done():
            waiter.set_result(frame)

    def _record_error(self, error: BridgeError) -> None:
        # A first miss is normal while the relay starts or restarts. A refused token is not.
        has_changed = self._last_error is None or self._last_error.body != error.body
        if has_changed:
            refused = error.body.code == ErrorCode.AUTH_FAILED
            _log.log(logging.WARNING if refused else logging.INFO, "%s", error.body.message)
        self._last_error = error

    def _unreachable(self, cause: str) -> BridgeError:
        return BridgeError(
            ErrorCode.CONNECTION_FAILED,
            f"The MCP server cannot reach the relay at {self._url} ({cause}), so nothing was "
            f"sent. Start the relay, or run {command('doctor')}.",
        )


def _encode(request_id: str, payload: dict[str, Any], target: Target | None) -> bytes:
    named = {} if target is None else {"target": target.to_wire()}
    frame = dump_json({"type": "message", "id": request_id, **named, "payload": payload}).encode()
    if len(frame) > limits.FRAME_BYTES:
        raise BridgeError(
            ErrorCode.TOO_LARGE,
            f"This request has {len(frame)} bytes, and a frame holds "
            f"{limits.FRAME_BYTES // limits.MIB} MiB. Nothing ran: split it over several calls.",
        )
    return frame


def _decode(data: str | bytes) -> Frame | None:
    try:
        value = parse_json(data) if isinstance(data, str) else None
        is_error = isinstance(value, dict) and value.get("type") == "error"
        return ErrorFrame.model_validate(value) if is_error else MessageFrame.model_validate(value)
    except (BridgeError, ValidationError):
        _log.warning("Ignored a malformed frame from the relay.")
        return None
