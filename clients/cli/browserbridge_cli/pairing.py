"""The work of `browserbridge pair`, on the MCP server's store and a link of its own."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from browserbridge_cli.errors import CommandError
from browserbridge_cli.server_store import with_store
from browserbridge_mcp.relay.link import Link
from browserbridge_mcp.relay.pairing.pairings import Pairing, Pairings
from browserbridge_mcp.relay.pairing.tickets import Tickets
from browserbridge_shared import limits
from browserbridge_shared.credentials import pairing_token
from browserbridge_shared.destinations import check_relay_address
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.own_command import command
from browserbridge_shared.settings import Settings
from browserbridge_shared.store import Store
from browserbridge_shared.wire import is_paired_id


def invite(
    settings: Settings, relay_url: str | None = None, seconds: int = limits.PAIRING_SECONDS
) -> tuple[str, str]:
    """The browser's id, and its pairing string."""

    async def work(store: Store) -> tuple[str, str]:
        async with relay_link(settings) as link:
            tickets = Tickets(link, Pairings(store))
            return await tickets.invite(relay_url or settings.websocket_url, seconds)

    return with_store(settings, work)


def listing(settings: Settings) -> list[Pairing]:
    return with_store(settings, lambda store: Pairings(store).listing())


def is_live(settings: Settings, browser_id: str) -> bool:
    """Whether it is paired, or its pairing string can still be used."""
    return any(row.browser_id == browser_id and row.state != "revoked" for row in listing(settings))


def revoke_if_live(settings: Settings, browser_id: str) -> None:
    if is_live(settings, browser_id):
        revoke(settings, browser_id)


def revoke(settings: Settings, browser_id: str) -> bool:
    """Whether the relay could be told at once."""

    async def work(store: Store) -> bool:
        pairings = Pairings(store)
        if not (is_paired_id(browser_id) and await pairings.revoke(browser_id)):
            raise CommandError(f"{browser_id!r} is not paired. {command('pair list')} has the ids.")
        try:
            async with relay_link(settings) as link:
                await Tickets(link, pairings).send_revocation(browser_id)
        except BridgeError:
            return False
        return True

    return with_store(settings, work)


@asynccontextmanager
async def relay_link(settings: Settings) -> AsyncIterator[Link]:
    # The link's own warning would repeat the command's error.
    logging.getLogger(Link.__module__).addHandler(logging.NullHandler())
    check = partial(check_relay_address, settings)
    link = Link(settings.websocket_url, pairing_token(settings), check)
    async with link.running():
        yield link
