"""Stands between an extension and the relay, and notes what the extension sends."""

import asyncio
import json
from contextlib import ExitStack, suppress
from typing import Any, Self

from anyio.from_thread import start_blocking_portal
from websockets.asyncio.client import connect
from websockets.asyncio.connection import Connection
from websockets.asyncio.server import Server, serve
from websockets.exceptions import ConnectionClosed


class Wiretap:
    """Give the extension `url` in place of the relay's."""

    def __init__(self, relay_url: str) -> None:
        self.frames: list[dict[str, Any]] = []
        self.connections = 0
        self._relay_url = relay_url

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            portal = stack.enter_context(start_blocking_portal())
            server = portal.call(self._listen)
            stack.enter_context(portal.wrap_async_context_manager(server))
            self.url = f"ws://127.0.0.1:{next(iter(server.sockets)).getsockname()[1]}"
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    async def _listen(self) -> Server:
        return await serve(self._carry, "127.0.0.1", 0, ping_interval=None)

    async def _carry(self, extension: Connection) -> None:
        self.connections += 1
        async with connect(self._relay_url, proxy=None) as relay:
            await asyncio.gather(_pipe(extension, relay, self.frames), _pipe(relay, extension))


async def _pipe(source: Connection, sink: Connection, notes: list[Any] | None = None) -> None:
    with suppress(ConnectionClosed):
        async for frame in source:
            if notes is not None:
                notes.append(json.loads(frame))
            await sink.send(frame)
    await sink.close()
