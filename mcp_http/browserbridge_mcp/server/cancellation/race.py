"""Runs a request's work until it ends or its caller cancels it."""

import asyncio
from collections.abc import Awaitable, Callable

from starlette.types import Receive


async def run_unless(work: Awaitable[None], cancelled: Callable[[], Awaitable[object]]) -> None:
    """Awaits `work`, and cancels it if `cancelled` returns first."""
    working, watching = asyncio.ensure_future(work), asyncio.ensure_future(cancelled())
    try:
        await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
    finally:
        watching.cancel()
        working.cancel()
    await asyncio.wait([working])
    if not working.cancelled():
        working.result()


async def wait_for_disconnect(receive: Receive) -> None:
    """The request's body must have been read before this is called."""
    while (await receive())["type"] != "http.disconnect":
        pass
