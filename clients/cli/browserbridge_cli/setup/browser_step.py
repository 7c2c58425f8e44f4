"""Writes the paired extension, names the step that is left in the browser, and waits for it."""

import time
from pathlib import Path

from browserbridge_cli import pairing
from browserbridge_cli.browser_profiles import browser_ids
from browserbridge_cli.errors import CommandError
from browserbridge_cli.paired_extension import wait_until_online, write_paired_extension
from browserbridge_cli.presets import Grant
from browserbridge_cli.setup.dialogue import Dialogue
from browserbridge_cli.setup.installation import Installation, choices_in, save_installation
from browserbridge_cli.terminal import say
from browserbridge_cli.testpage import page_origin, page_url
from browserbridge_cli.unpacked_extension import bundled_build, own_files_in, remove_extension
from browserbridge_shared.browser_list import OnlineBrowser
from browserbridge_shared.own_command import command
from browserbridge_shared.settings import Settings

# A running extension is back within about 5 s of a restart of the relay.
_RECONNECT_SECONDS = 8
# It looks at its folder every 20 s, and reloads itself once it is idle.
_UPGRADE_SECONDS = 45

# One person does not pair more by hand, and the relay is asked about 100 at most.
_MOST_BY_HAND = 50

_HOW_TO_LOAD = {
    "chromium": "At chrome://extensions, turn on Developer mode, press Load unpacked, and pick:",
    "firefox": "At about:debugging, choose This Firefox, then Load Temporary Add-on, and pick "
    "manifest.json in:",
}


def choose_browser(settings: Settings, installation: Installation, browser: str) -> None:
    if browser != installation.browser and _in_state(settings, "paired", installation.browser_ids):
        raise CommandError(
            f"A {installation.browser} browser runs from {installation.extension_folder}. To add "
            f"{browser} beside it, use {command(f'extension DIR --browser {browser}')} and "
            f"{command('pair')}. To replace it, first run {command('uninstall')}."
        )
    installation.browser = browser


def choose_folder(settings: Settings, installation: Installation, folder: Path) -> None:
    """Takes over what a copy that is already there was written with."""
    earlier = installation.extension_folder
    if folder == earlier:
        return
    own_files_in(folder)
    if installation.browser_ids and earlier.exists():
        if _in_state(settings, "paired", installation.browser_ids):
            raise CommandError(
                f"A browser has loaded the extension from {earlier}. To change the folder, first "
                f"run {command('uninstall')}."
            )
        remove_extension(earlier)
    installation.extension_folder = folder
    installation.presets = choices_in(folder)


def write_folder(settings: Settings, installation: Installation, anew: bool = False) -> None:
    """The folder's pairings stay. `anew` adds a pairing string, for a copy that has none."""
    _revoke_unused_strings(settings, installation)
    kept = _in_state(settings, "paired", installation.browser_ids)
    is_same_relay = installation.relay_url in ("", settings.websocket_url)
    presets = installation.presets.model_copy()
    presets.allow = [Grant(origin=page_origin(settings), level="act"), *(presets.allow or [])]
    presets.test_page = page_url(settings)
    if is_same_relay:
        presets.keep_pairings = [*kept, *_paired_by_hand(settings, installation)] or None
    folder, browser = installation.extension_folder, installation.browser
    browser_id = write_paired_extension(settings, folder, browser, presets, anew)
    installation.browser_ids = list(dict.fromkeys([*kept, browser_id]))
    installation.relay_url = settings.websocket_url
    save_installation(settings.home, installation)


def connect_browser(
    settings: Settings, installation: Installation, seconds: float, dialogue: Dialogue
) -> OnlineBrowser | None:
    """None if no browser came within the time."""
    browser = _already_there(settings, installation) or _ask_for(settings, installation, seconds)
    if browser is None:
        return None
    browser_id = browser.browser_instance_id
    name = browser.label or browser.browser_name
    dialogue.done("browser", f"{name} is paired as {browser_id}, and encrypted")
    if browser_id not in installation.browser_ids:
        dialogue.left(
            "extension",
            f"that browser keeps the pairing that you made. Only a copy that is loaded from "
            f"{installation.extension_folder} is upgraded. --extension-dir names another folder",
        )
        return browser
    _revoke_unused_strings(settings, installation)
    if installation.last_browser_id not in (None, browser_id):
        dialogue.left(
            "grants", "it was paired anew. Its first page lists any that you must confirm"
        )
    installation.last_browser_id = browser_id
    save_installation(settings.home, installation)
    if browser.build != bundled_build():
        _wait_for_upgrade(settings, browser_id, min(seconds, _UPGRADE_SECONDS), dialogue)
    return browser


def _already_there(settings: Settings, installation: Installation) -> OnlineBrowser | None:
    """The folder's browser. Until that has one, also a browser that the person paired by hand."""
    paired = _in_state(settings, "paired", installation.browser_ids)
    if not (paired or installation.last_browser_id):
        paired = _paired_by_hand(settings, installation)
    candidates = [*installation.browser_ids, *paired]
    return wait_until_online(settings, candidates, _RECONNECT_SECONDS if paired else 0)


def _ask_for(
    settings: Settings, installation: Installation, seconds: float
) -> OnlineBrowser | None:
    paired = _in_state(settings, "paired", installation.browser_ids)
    if installation.browser_ids[-1] in paired:
        # The browser may be closed, or the extension removed, and its keys with it.
        write_folder(settings, installation, anew=True)
    say("")
    if paired or installation.last_browser_id:
        say("Open your browser. If it no longer has the extension, load that again.")
    else:
        say("One step is left, in your browser.")
    say(f"  {_HOW_TO_LOAD[installation.browser]}")
    say(f"    {installation.extension_folder}")
    say("")
    if not seconds:
        return None
    say("Waiting for the browser. If you press Ctrl+C, run this again later to go on.")
    return wait_until_online(settings, installation.browser_ids, seconds)


def _wait_for_upgrade(
    settings: Settings, browser_id: str, seconds: float, dialogue: Dialogue
) -> None:
    deadline = time.monotonic() + seconds
    if seconds:
        say("Waiting for the extension to take its new code.")
    while (left := deadline - time.monotonic()) > 0:
        browser = wait_until_online(settings, browser_id, left)
        if browser and browser.build == bundled_build():
            return dialogue.done("extension", "upgraded in place")
        time.sleep(1)
    dialogue.left(
        "extension", "still runs its old code. Restart the browser, or reload the extension"
    )


def _paired_by_hand(settings: Settings, installation: Installation) -> list[str]:
    others = {*browser_ids(settings), *installation.browser_ids}
    return [each for each in _in_state(settings, "paired") if each not in others][-_MOST_BY_HAND:]


def _in_state(settings: Settings, state: str, among: list[str] | None = None) -> list[str]:
    found = [row.browser_id for row in pairing.listing(settings) if row.state == state]
    return found if among is None else [each for each in among if each in found]


def _revoke_unused_strings(settings: Settings, installation: Installation) -> None:
    for browser_id in _in_state(settings, "invited", installation.browser_ids):
        pairing.revoke(settings, browser_id)
