"""Asks the relay which of our browsers are online."""

import asyncio

from browserbridge_cli import pairing
from browserbridge_cli.errors import CommandError
from browserbridge_mcp.relay.directory import list_online
from browserbridge_shared.browser_list import ListBrowsers
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.own_command import command
from browserbridge_shared.settings import Settings


def online_among(settings: Settings, browser_ids: list[str]) -> set[str]:
    async def ask() -> set[str]:
        async with pairing.relay_link(settings) as link:
            await link.wait_until_connected()
            lists = [await list_online(link, ListBrowsers(ids=[each])) for each in browser_ids]
        return {browser.browser_instance_id for each in lists for browser in each.browsers}

    try:
        return asyncio.run(ask())
    except* BridgeError as errors:
        raise _refusal(settings, errors.exceptions[0]) from None


def require_relay(settings: Settings) -> None:
    online_among(settings, [])


def _refusal(settings: Settings, error: BaseException) -> CommandError:
    if isinstance(error, BridgeError) and error.body.code != ErrorCode.CONNECTION_FAILED:
        return CommandError(error.body.message)
    return CommandError(
        f"No relay answers at {settings.websocket_url}. Run {command('setup')}, which keeps the "
        f"bridge running, or {command('up')} in another terminal."
    )
