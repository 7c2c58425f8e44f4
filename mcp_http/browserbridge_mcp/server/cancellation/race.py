"""Runs a request's work until its caller gives it up."""

import asyncio
from collections.abc import Awaitable, Callable

from starlette.types import Receive


async def run_unless(work: Awaitable[None], cancelled: Callable[[], Awaitable[object]]) -> None:
    """Whether the work came to its end. If `cancelled` returns first, the work is cancelled."""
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
    """Returns when the caller has. The request's body must have been read."""
    while (await receive())["type"] != "http.disconnect":
        pass
