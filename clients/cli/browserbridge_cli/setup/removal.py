"""`uninstall`. A part that fails is reported and stays on record, so the next run tries again."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from browserbridge_cli import pairing
from browserbridge_cli.browser_profiles import stop_all
from browserbridge_cli.errors import CommandError
from browserbridge_cli.setup.bridge import is_up
from browserbridge_cli.setup.client_agents import end_agent
from browserbridge_cli.setup.client_entries import remove_entry
from browserbridge_cli.setup.dialogue import Dialogue
from browserbridge_cli.setup.installation import (
    LOCK_FILE,
    RECORD_FILE,
    SERVICE_LOG,
    TOKENS_FOLDER,
    Installation,
    changing,
    read_installation,
)
from browserbridge_cli.setup.local_clients import local_clients
from browserbridge_cli.setup.service_managers import service_manager
from browserbridge_cli.setup.stored_settings import own_settings_files
from browserbridge_cli.terminal import say
from browserbridge_cli.unpacked_extension import remove_extension
from browserbridge_shared.own_command import command
from browserbridge_shared.settings import Settings

# By name, because BROWSERBRIDGE_HOME may be a folder that holds other things too.
_DATA = (
    *("owner-token", "pairing-token", "mcp.sqlite*", "relay.sqlite*", "relay.log", LOCK_FILE),
    *("relay-*.in-use", "relay-*.wanted", f"{SERVICE_LOG}*", f"{TOKENS_FOLDER}/*.token"),
    *("flows/*.yaml", "flows/*.yml", "browsers/.*.lock"),
    *(f"addresses/{'[0-9a-f]' * 16}.txt", f"files/f{'[0-9a-f]' * 24}"),
)
_FOLDERS = ("addresses", "browsers", "files", "flows", TOKENS_FOLDER, ".")


def run_uninstall(settings: Settings, erases: bool | None, dialogue: Dialogue) -> None:
    """With `erases` None, the person is asked."""
    home = settings.home
    installation = read_installation(home)
    if installation:
        with changing(home):
            _remove_clients(settings, installation, dialogue)
            with _reporting(dialogue, "extension"):
                _remove_extension(settings, installation, dialogue)
    else:
        dialogue.left(
            "setup", f"nothing is set up in {home}. Did it have another BROWSERBRIDGE_HOME?"
        )
    with _reporting(dialogue, "browsers"):
        if stopped := stop_all(settings):
            dialogue.done("browsers", f"stopped {', '.join(stopped)}")
    with _reporting(dialogue, "service"):
        if (manager := service_manager(home)).is_installed():
            manager.remove()
            dialogue.done("service", f"stopped, and removed from {manager.title}")
    if dialogue.has_failed:
        return
    (home / RECORD_FILE).unlink(missing_ok=True)
    with _reporting(dialogue, "data"):
        _offer_to_erase(settings, erases, dialogue)
    if installation:
        say("")
        say("Remove the extension in your browser too. That erases its grants and activity log.")


@contextmanager
def _reporting(dialogue: Dialogue, part: str) -> Iterator[None]:
    try:
        yield
    except CommandError as error:
        dialogue.failed(part, str(error))
    except OSError as error:
        dialogue.failed(part, f"Cannot remove {error.filename}: {error.strerror}.")


def _remove_clients(settings: Settings, installation: Installation, dialogue: Dialogue) -> None:
    for name, agent_id in installation.agents.items():
        client = local_clients()[name]
        with _reporting(dialogue, client.title):
            # Its access ends even if its configuration cannot be changed.
            end_agent(settings, name, agent_id)
            was_there = remove_entry(settings.home, client, installation.replaced_entries.get(name))
            where = f"removed from {client.config}" if was_there else f"not in {client.config}"
            dialogue.done(client.title, f"{where}, and its token revoked")


def _remove_extension(settings: Settings, installation: Installation, dialogue: Dialogue) -> None:
    for browser_id in installation.browser_ids:
        pairing.revoke_if_live(settings, browser_id)
    folder = installation.extension_folder
    try:
        remove_extension(folder)
    except CommandError:
        dialogue.left("extension", f"unpaired. {folder} holds files that are not ours, and stays")
    else:
        dialogue.done("extension", f"unpaired, and {folder} deleted")


def _offer_to_erase(settings: Settings, erases: bool | None, dialogue: Dialogue) -> None:
    home = settings.home
    if not _data_in(home):
        dialogue.done("data", f"there is none in {home}")
        return
    what = "the settings, other tokens and pairings, flows, and the logins of launched browsers"
    if erases is None:
        erases = dialogue.asks(f"Erase the data in {home}: {what}?", False)
    if not erases:
        dialogue.left("data", f"kept in {home}. {command('uninstall --erase-data')} erases it")
        return
    if is_up(settings):
        raise CommandError(f"A bridge still uses it, at {settings.mcp_url}. Stop that first.")
    for path in _data_in(home):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
    for folder in _FOLDERS:
        with suppress(OSError):  # It holds something else, or is not there.
            (home / folder).rmdir()
    dialogue.done("data", f"erased from {home}")


def _data_in(home: Path) -> list[Path]:
    files = [path for pattern in _DATA for path in home.glob(pattern) if not path.is_dir()]
    profiles = [record.parent for record in home.glob("browsers/*/launch.json")]
    return [*files, *profiles, *own_settings_files(home)]
