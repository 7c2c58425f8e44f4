"""Our servers, each with its open port, and how to run several in one process."""

import asyncio
import contextlib
import gc
import os
import signal
import socket
import sys
from collections.abc import AsyncIterator, Callable, Coroutine
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from browserbridge_cli.errors import CommandError
from browserbridge_cli.listening import listen, raise_open_file_limit
from browserbridge_shared.destinations import store_mcp_addresses, store_relay_addresses
from browserbridge_shared.http_server import HttpServer, StartError
from browserbridge_shared.logs import start_logging
from browserbridge_shared.settings import Settings

if sys.platform == "win32":
    from asyncio import new_event_loop
else:
    from uvloop import new_event_loop


@dataclass(frozen=True)
class Service:
    name: str
    server: HttpServer
    sockets: list[socket.socket]
    # Takes the name under which the addresses are stored.
    store_addresses: Callable[[str], None] = lambda _: None


def relay_service(settings: Settings) -> Service:
    from browserbridge_relay.app import create_server

    server = create_server(settings)
    sockets = listen(settings.websocket_host, settings.websocket_port, "WEBSOCKET")
    return Service("relay", server, sockets, partial(store_relay_addresses, settings))


def mcp_service(settings: Settings) -> Service:
    from browserbridge_mcp.server.app import create_server

    server = create_server(settings)
    sockets = listen(settings.mcp_http_host, settings.mcp_http_port, "MCP_HTTP")
    return Service("MCP server", server, sockets, partial(store_mcp_addresses, settings))


def serve(
    settings: Settings, services: list[Service], banner: str, log_file: Path | None = None
) -> None:
    """Prints the banner once all are up, and runs until a signal comes."""
    start_logging(settings, log_file)
    # Only now, when every port has proved to be ours.
    for service in services:
        service.store_addresses(os.getcwd())

    async def forever() -> None:
        async with running(services) as tasks:
            gc.freeze()
            print(banner, flush=True)
            try:
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            finally:
                _let_the_next_signal_stop_at_once()
            raise CommandError("A server stopped by itself. The log above says why.")

    run_until_signal(forever(), use_uvloop=True)


def _let_the_next_signal_stop_at_once() -> None:
    # The stores lose nothing by it. A default handler would not do: a container's first process
    # has none.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: os._exit(128 + received))


def run_until_signal(work: Coroutine[Any, Any, None], use_uvloop: bool = False) -> bool:
    """Ctrl-C and SIGTERM cancel the work, so that it cleans up. Tells whether it finished."""
    with asyncio.Runner(loop_factory=new_event_loop if use_uvloop else None) as runner:
        loop = runner.get_loop()
        task = loop.create_task(work)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(task.cancel))
        with contextlib.suppress(asyncio.CancelledError):
            loop.run_until_complete(task)
        return not task.cancelled()


@contextlib.asynccontextmanager
async def running(services: list[Service]) -> AsyncIterator[list[asyncio.Task[None]]]:
    """Starts them in order, and stops them in reverse, each after it has drained."""
    raise_open_file_limit()
    async with contextlib.AsyncExitStack() as stack:
        yield [await stack.enter_async_context(_running(service)) for service in services]


@contextlib.asynccontextmanager
async def _running(service: Service) -> AsyncIterator[asyncio.Task[None]]:
    try:
        yield await service.server.start(service.sockets)
    except StartError:
        raise CommandError(f"The {service.name} did not start. The log above says why.") from None
    finally:
        await service.server.stop()
