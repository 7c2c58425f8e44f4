"""A TCP proxy on loopback that carries a set number of bytes a second toward its clients."""

import asyncio
from contextlib import ExitStack, closing, suppress
from typing import Self

from anyio.from_thread import start_blocking_portal

_CHUNK_BYTES = 4096


class SlowLink:
    """Give a client `port` in place of the server's. `carried` counts the bytes that it got."""

    def __init__(self, server_port: int, bytes_per_second: int) -> None:
        self.bytes_per_second = bytes_per_second
        self.carried = 0
        self._server_port = server_port

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            portal = stack.enter_context(start_blocking_portal())
            server = portal.call(asyncio.start_server, self._carry, "127.0.0.1", 0)
            stack.callback(portal.call, server.close)
            self.port: int = server.sockets[0].getsockname()[1]
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    async def _carry(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self._server_port)
        await asyncio.gather(
            self._pipe(reader, to_server, is_slow=False),
            self._pipe(from_server, writer, is_slow=True),
        )

    async def _pipe(
        self, source: asyncio.StreamReader, sink: asyncio.StreamWriter, is_slow: bool
    ) -> None:
        with closing(sink), suppress(ConnectionError):
            while chunk := await source.read(_CHUNK_BYTES):
                if is_slow:
                    await asyncio.sleep(len(chunk) / self.bytes_per_second)
                    self.carried += len(chunk)
                sink.write(chunk)
                await sink.drain()
