"""Reconnects when the relay is cut off from its cluster and its address leads to a healthy node."""

import asyncio
import contextlib
import logging
from collections.abc import Callable

from browserbridge_mcp.relay.directory import list_online
from browserbridge_mcp.relay.link import Link
from browserbridge_shared.browser_list import ListBrowsers
from browserbridge_shared.errors import BridgeError

PAUSE_SECONDS: float = 3

_log = logging.getLogger(__name__)


async def fail_over_forever(link: Link, new_link: Callable[[], Link]) -> None:
    while True:
        await link.maybe_partitioned.wait()
        await asyncio.sleep(PAUSE_SECONDS)
        with contextlib.suppress(BridgeError):
            if not await _is_cut_off(link):
                link.maybe_partitioned.clear()
            # With all of them cut off, a move would only lose the browsers of this one.
            elif await _finds_healthy_relay(new_link()):
                _log.warning("The relay is cut off from the other nodes. Trying another.")
                await link.redial()


async def _finds_healthy_relay(probe: Link) -> bool:
    async with probe.running():
        return not await _is_cut_off(probe)


async def _is_cut_off(link: Link) -> bool:
    return bool((await list_online(link, ListBrowsers(ids=["none"]))).partial)
