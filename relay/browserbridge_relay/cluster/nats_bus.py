"""Carries the nodes' packets over core NATS, which stores nothing.

The client's own reconnection is off, because it would send what it had buffered. Each connection
starts empty, and what was unsent is dropped with the old one.
"""

import asyncio
import contextlib
import itertools
import logging
import random
from collections import deque
from collections.abc import Callable
from typing import Any, Protocol
from urllib.parse import unquote, urlsplit

from nats import errors
from nats.aio.client import Client
from nats.aio.msg import Msg

from browserbridge_shared.limits import KIB, MIB

# Past this, new requests for other nodes are refused.
BUSY_BYTES = 32 * MIB
# Past this, the connection is given up.
UNSENT_BYTES = 128 * MIB

ALL_NODES = "browserbridge.v1.nodes"
_PACKET_BYTES = 256 * KIB
_CONNECT_SECONDS = 2
_RETRY_SECONDS = 0.3

_log = logging.getLogger(__name__)


def subject_of(node_id: str | None) -> str:
    return ALL_NODES if node_id is None else f"browserbridge.v1.node.{node_id}"


class BusListener(Protocol):
    def bus_connected(self, packet_bytes: int) -> None: ...

    def bus_disconnected(self) -> None: ...

    def packet_received(self, packet: bytes) -> None: ...


class _Connection:
    def __init__(self, on_packet: Callable[[bytes], None]) -> None:
        self.client = Client()
        self.is_open = False
        self.unsent: deque[tuple[str, bytes]] = deque()
        self.unsent_bytes = 0
        self.failure = "no answer"
        self.ended = asyncio.Event()
        self._has_work = asyncio.Event()
        self._on_packet = on_packet

    async def open(self, url: str, node_id: str) -> None:
        await self.client.connect(
            **_address_and_login(url),
            name=f"browserbridge-relay-{node_id}",
            allow_reconnect=False,
            max_reconnect_attempts=1,
            reconnect_time_wait=0,
            connect_timeout=_CONNECT_SECONDS,
            error_cb=self._note_failure,
            closed_cb=self._closed,
        )
        for subject in (subject_of(node_id), ALL_NODES):
            await self.client.subscribe(subject, cb=self._deliver, pending_bytes_limit=UNSENT_BYTES)
        await self.client.flush(_CONNECT_SECONDS)

    def put(self, subject: str, packet: bytes) -> None:
        self.unsent.append((subject, packet))
        self.unsent_bytes += len(packet)
        self._has_work.set()
        if self.unsent_bytes > UNSENT_BYTES:
            self.end()

    async def send_until_ended(self) -> None:
        with contextlib.suppress(errors.Error, OSError):
            while self.is_open:
                if self.unsent:
                    subject, packet = self.unsent.popleft()
                    self.unsent_bytes -= len(packet)
                    await self.client.publish(subject, packet)
                else:
                    self._has_work.clear()
                    await self._has_work.wait()
        self.end()

    def end(self) -> None:
        self.is_open = False
        self.unsent.clear()
        self.unsent_bytes = 0
        self.ended.set()

    async def close(self) -> None:
        with contextlib.suppress(Exception):
            await self.client.close()

    async def _deliver(self, message: Msg) -> None:
        if not self.is_open:
            return
        try:
            self._on_packet(message.data)
        except Exception:
            _log.exception("A packet of another node could not be handled.")
            self.end()

    async def _note_failure(self, error: Exception) -> None:
        self.failure = _describe(error)

    async def _closed(self) -> None:
        self.end()


class NatsBus:
    def __init__(self, urls: list[str], node_id: str, listener: BusListener) -> None:
        self._urls = random.sample(urls, len(urls))
        self._node_id = node_id
        self._listener = listener
        self._connection = _Connection(listener.packet_received)
        # A close lasts as long as a frozen server leaves our bytes unread.
        self._closing: set[asyncio.Task[None]] = set()

    def is_busy(self) -> bool:
        return self._connection.unsent_bytes > BUSY_BYTES

    def publish(self, node_id: str | None, packet: bytes) -> None:
        if self._connection.is_open:
            self._connection.put(subject_of(node_id), packet)

    def reconnect(self) -> None:
        self._connection.end()

    async def flush(self) -> None:
        """Sends what is queued, before the node stops."""
        connection = self._connection
        with contextlib.suppress(TimeoutError, errors.Error, OSError):
            async with asyncio.timeout(_CONNECT_SECONDS):
                while connection.is_open:
                    is_all = not connection.unsent
                    await connection.client.flush()
                    if is_all:
                        return

    async def run(self) -> None:
        causes_logged: set[str] = set()
        try:
            for url in itertools.cycle(self._urls):
                connection = self._connection = _Connection(self._listener.packet_received)
                try:
                    if await self._open(connection, url):
                        causes_logged.clear()
                        await self._serve(connection)
                    elif connection.failure not in causes_logged:
                        causes_logged.add(connection.failure)
                        fields = {"cause": connection.failure}
                        _log.warning(
                            "NATS cannot be reached. Check BROWSERBRIDGE_NATS_URL.",
                            extra={"fields": fields},
                        )
                finally:
                    connection.end()
                    self._closing.add(closing := asyncio.create_task(connection.close()))
                    closing.add_done_callback(self._closing.discard)
                await asyncio.sleep(_RETRY_SECONDS * random.uniform(0.5, 1))
        finally:
            if self._closing:
                await asyncio.wait(self._closing, timeout=1)
            for closing in self._closing:
                closing.cancel()

    async def _open(self, connection: _Connection, url: str) -> bool:
        try:
            async with asyncio.timeout(2 * _CONNECT_SECONDS):
                await connection.open(url, self._node_id)
        except Exception:  # Whatever answered may be no NATS at all.
            return False
        finally:
            # The client swallows a cancellation at several points.
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError
        return not connection.ended.is_set()

    async def _serve(self, connection: _Connection) -> None:
        _log.info("Connected to NATS.", extra={"fields": {"node": self._node_id}})
        connection.is_open = True
        sender = asyncio.create_task(connection.send_until_ended())
        try:
            self._listener.bus_connected(min(connection.client.max_payload, _PACKET_BYTES))
            await connection.ended.wait()
        finally:
            connection.end()
            sender.cancel()
            self._listener.bus_disconnected()


def _address_and_login(url: str) -> dict[str, Any]:
    """Apart, so that no error of the client can quote a password."""
    parts = urlsplit(url)
    address = {"servers": f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"}
    if parts.password is not None:
        return {
            **address,
            "user": unquote(parts.username or ""),
            "password": unquote(parts.password),
        }
    return {**address, "token": unquote(parts.username)} if parts.username else address


def _describe(error: Exception) -> str:
    """Never the error's own text, which is the server's."""
    return "login refused" if "authorization" in str(error).lower() else type(error).__name__
