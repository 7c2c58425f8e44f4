"""An extension folder that pairs by itself, and keeps that pairing when it is written again."""

import asyncio
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from browserbridge_cli import pairing
from browserbridge_cli.presets import Presets, read_invitation
from browserbridge_cli.server_store import with_store
from browserbridge_cli.unpacked_extension import PRESETS_FILE, built_extension, write_extension
from browserbridge_mcp.relay.directory import list_online
from browserbridge_mcp.relay.pairing.pairings import Pairings
from browserbridge_shared.browser_list import ListBrowsers, OnlineBrowser
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.settings import Settings
from browserbridge_shared.store import Store
from browserbridge_shared.ticket_messages import LONGEST_TICKET_SECONDS

_POLL_SECONDS = 0.2


def write_paired_extension(
    settings: Settings, folder: Path, browser: str, presets: Presets, anew: bool = False
) -> str:
    """Returns the id of the browser that loads the folder. The relay must be up."""
    text = None if anew else _usable_pairing_string(settings, read_presets(folder))
    if text is None:
        # The string stays in a private file beside the server's own keys, so it can last long.
        _, text = pairing.invite(settings, seconds=LONGEST_TICKET_SECONDS)
    paired = presets.model_copy(update={"connect": True, "pair": text})
    write_extension(built_extension(browser), folder, paired)
    return read_invitation(text).id


def has_pairing(settings: Settings, folder: Path) -> bool:
    return _usable_pairing_string(settings, read_presets(folder)) is not None


def read_presets(folder: Path) -> Presets:
    """What the folder was last written with. A missing or damaged file sets nothing."""
    try:
        return Presets.model_validate_json((folder / PRESETS_FILE).read_bytes())
    except (OSError, ValueError):
        return Presets()


def wait_until_online(
    settings: Settings,
    browser_ids: str | Collection[str],
    seconds: float,
    gives_up: Callable[[], bool] = lambda: False,
) -> OnlineBrowser | None:
    """The first of these browsers that is paired and online. None if the wait ends first."""
    request = ListBrowsers(ids=[browser_ids] if isinstance(browser_ids, str) else [*browser_ids])
    deadline = time.monotonic() + seconds

    async def wait(store: Store) -> OnlineBrowser | None:
        async with pairing.relay_link(settings) as link:
            while not gives_up():
                # The relay may be restarting.
                with suppress(BridgeError):
                    await link.wait_until_connected()
                    for browser in (await list_online(link, request)).browsers:
                        if await Pairings(store).paired_among([browser.browser_instance_id]):
                            return browser
                if time.monotonic() >= deadline:
                    break
                await asyncio.sleep(_POLL_SECONDS)
        return None

    return with_store(settings, wait)


def _usable_pairing_string(settings: Settings, presets: Presets) -> str | None:
    """The folder's string, if its browser is still paired or invited, at the same relay."""
    with suppress(ValueError):
        invitation = read_invitation(presets.pair or "")
        if pairing.is_live(settings, invitation.id) and invitation.url == settings.websocket_url:
            return presets.pair
    return None
