"""Runs an ASGI app on uvicorn, behind our connection limits, and drains it at a stop."""

import asyncio
import logging
import signal
import socket
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

import uvicorn
from starlette.types import ASGIApp

from browserbridge_shared.http_connection import IDLE_SECONDS, ConnectionTracker, HttpConnection

_START_SECONDS = 30
_SHUTDOWN_SECONDS = 3
# For a fleet that comes back at once. In a longer queue, browsers would give up before their turn.
_BACKLOG = 2048

# uvicorn would advise installing a WebSocket library. The app answers such a request.
_UPGRADE_WARNINGS = ("Unsupported upgrade", "No supported WebSocket library")
logging.getLogger("uvicorn.error").addFilter(
    lambda record: not record.getMessage().startswith(_UPGRADE_WARNINGS)
)


class StartError(Exception):
    """The log says why."""


class HttpServer:
    def __init__(
        self,
        app: ASGIApp,
        host: str,
        port: int,
        drain: Callable[[], Awaitable[None]] | None = None,
        on_drop: Callable[[str], None] = lambda reason: None,
        websocket: Callable[[], asyncio.Protocol] | None = None,
    ) -> None:
        """At a stop, `drain` runs while the port still listens."""
        tracker = ConnectionTracker(app, on_drop, websocket)
        stock = uvicorn.Config(tracker, http="httptools", ws="none", log_config=None)
        stock.load()

        def connect(**arguments: Any) -> HttpConnection:
            return HttpConnection(tracker, stock.http_protocol_class(**arguments))

        config = uvicorn.Config(
            tracker,
            host=host,
            port=port,
            backlog=_BACKLOG,
            lifespan="on",
            http=cast(type[HttpConnection], connect),
            ws="none",
            # The guards must see the real peer.
            proxy_headers=False,
            server_header=False,
            # Below `warning`, uvicorn logs URLs, and a token can be in one.
            log_level="warning",
            log_config=None,
            access_log=False,
            timeout_keep_alive=IDLE_SECONDS,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        self._server = uvicorn.Server(config)
        self._drain = drain

    async def start(self, sockets: list[socket.socket] | None = None) -> asyncio.Task[None]:
        """Gives the task that serves. Call `stop` afterwards, even if this raises."""
        with _keeping_signal_handlers():
            self._task = asyncio.create_task(self._server.serve(sockets))
            await asyncio.sleep(0)
        deadline = asyncio.get_running_loop().time() + _START_SECONDS
        while not self._server.started:
            if self._task.done() or asyncio.get_running_loop().time() > deadline:
                self._task.cancel()
                raise StartError
            await asyncio.sleep(0.005)
        return self._task

    async def stop(self) -> None:
        if self._drain and self._server.started and not self._task.done():
            await self._drain()
        self._server.should_exit = True
        with _keeping_signal_handlers():
            await asyncio.wait([self._task])
        if not self._task.cancelled():
            self._task.result()


@contextmanager
def _keeping_signal_handlers() -> Iterator[None]:
    """uvicorn replaces them as it starts and as it ends, but a process can run several servers."""
    handlers = {number: signal.getsignal(number) for number in signal.valid_signals()}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            if signal.getsignal(number) != handler:
                signal.signal(number, handler)
