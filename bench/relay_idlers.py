"""Paired browsers that only stay connected, and back off as the extension does.

python -m bench.relay_idlers PORT COUNT
"""

import asyncio
import contextlib
import gc
import random
import sys
from typing import Any, cast

import uvloop
from websockets.frames import Frame, Opcode

from bench.relay_rig import announcement, frame
from browserbridge_cli.listening import raise_open_file_limit
from browserbridge_shared import limits, wire

# As in clients/extension/background/relay/backoff.ts and link.ts.
FIRST_DELAY_SECONDS = 0.25
LONGEST_DELAY_SECONDS = 3.0
HANDSHAKE_SECONDS = 8

_HANDSHAKE = (
    b"GET / HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: Upgrade\r\nPragma: no-cache\r\n"
    b"Cache-Control: no-cache\r\nUser-Agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36\r\n"
    b"Upgrade: websocket\r\nOrigin: chrome-extension://abcdefghijklmnopabcdefghijklmnop\r\n"
    b"Sec-WebSocket-Version: 13\r\nAccept-Encoding: gzip, deflate, br, zstd\r\n"
    b"Accept-Language: en-US,en;q=0.9\r\nSec-WebSocket-Key: AAECAwQFBgcICQoLDA0ODw==\r\n"
    b"Sec-WebSocket-Extensions: permessage-deflate; client_max_window_bits\r\n\r\n"
)


def paired_id(number: int) -> str:
    return f"p{number:012x}"


def paired_token(number: int) -> str:
    return f"{wire.PAIRED_TOKEN_PREFIX}{number:048x}"


def _masked(payload: dict[str, Any]) -> bytes:
    return Frame(Opcode.TEXT, frame(payload).encode()).serialize(mask=True)


class Idler(asyncio.Protocol):
    """Its frames are made beforehand. With a whole client each, this process would be slower than
    the relay, and the benchmark would measure it instead."""

    def __init__(self, port: int, number: int) -> None:
        auth = {"type": "auth", "role": "extension", "token": paired_token(number)}
        self._auth = _masked({**auth, "features": [wire.FEATURE_KEEPALIVE_ACK]})
        self._announcement = _masked(announcement(paired_id(number)))
        self._keepalive = _masked(wire.Keepalive().to_wire())
        self._port = port
        self._ceiling = FIRST_DELAY_SECONDS
        self._closed = asyncio.Event()

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        await asyncio.sleep(random.uniform(0, limits.KEEPALIVE_SECONDS))
        while True:
            deadline = loop.time() + HANDSHAKE_SECONDS
            with contextlib.suppress(OSError):
                async with asyncio.timeout_at(deadline):
                    await loop.create_connection(lambda: self, "127.0.0.1", self._port)
                self._timer = loop.call_at(deadline, self._transport.close)
                await self._closed.wait()
                self._timer.cancel()
            await asyncio.sleep(self._ceiling * random.uniform(0.5, 1))
            self._ceiling = min(2 * self._ceiling, LONGEST_DELAY_SECONDS)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._closed.clear()
        self._transport = cast(asyncio.Transport, transport)
        self._transport.write(_HANDSHAKE)

    def data_received(self, data: bytes) -> None:
        if data.startswith(b"HTTP/1.1 101"):
            self._transport.write(self._auth)
        elif b"browser_presence_request" in data:
            self._ceiling = FIRST_DELAY_SECONDS
            self._say(self._announcement)
        elif b"auth_success" not in data and b"keepalive_ack" not in data:
            self._transport.close()

    def connection_lost(self, exc: Exception | None) -> None:
        self._closed.set()

    def _say(self, data: bytes) -> None:
        self._transport.write(data)
        self._timer.cancel()
        loop = asyncio.get_running_loop()
        self._timer = loop.call_later(limits.KEEPALIVE_SECONDS, self._say, self._keepalive)


async def main(port: int, count: int) -> None:
    await asyncio.gather(*(Idler(port, number).run() for number in range(count)))


if __name__ == "__main__":
    raise_open_file_limit()
    # Real browsers do not share one collector, whose pauses would hold them all up.
    gc.set_threshold(200_000)
    uvloop.run(main(int(sys.argv[1]), int(sys.argv[2])))
