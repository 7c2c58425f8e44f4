"""Adds our entry to a client and removes it, by the client's own command where that is safe."""

import json
import shutil
from pathlib import Path

from browserbridge_cli.errors import CommandError
from browserbridge_cli.setup.config_files.config_file import ConfigFile, Entry
from browserbridge_cli.setup.installation import client_command, token_file
from browserbridge_cli.setup.local_clients import LocalClient
from browserbridge_cli.setup.programs import run_program


def is_ours(entry: Entry | None, home: Path, client: LocalClient) -> bool:
    """False for an entry that the person wrote, which may lead to another server."""
    return json.dumps(str(token_file(home, client.name))) in json.dumps(entry, default=str)


def is_current(entry: Entry | None, home: Path, client: LocalClient) -> bool:
    """Whether it starts this install's server. The person may have changed its other fields."""
    wanted = client.entry(client_command(home, client.name))
    return all((entry or {}).get(key) == wanted.get(key) for key in ("command", "args"))


def add_entry(home: Path, client: LocalClient) -> bool:
    """False if it was there already."""
    command, before = client_command(home, client.name), client.read_config()
    wanted = client.entry(command)
    if before.entry is None:
        _change(client, before, wanted, client.add and client.add(command))
    elif not is_ours(before.entry, home, client):
        before.write(wanted)
    elif not is_current(before.entry, home, client):
        # The install has moved. What the person added to the entry stays.
        moved = {key: wanted[key] for key in ("command", "args") if key in wanted}
        before.write(before.entry | moved)
    else:
        return False
    if client.setting and client.setting.split()[0] not in (now := client.read_config()).text:
        now.write_text(client.setting + now.text)
    return True


def remove_entry(home: Path, client: LocalClient, replaced: Entry | None) -> bool:
    """Puts back the entry that ours replaced. False if it had none of ours."""
    before = client.read_config()
    if not is_ours(before.entry, home, client):
        return False
    _change(client, before, replaced, None if replaced else client.remove)
    if client.setting and client.setting in (now := client.read_config()).text:
        now.write_text(now.text.replace(client.setting, "", 1))
    return True


def _change(
    client: LocalClient, before: ConfigFile, entry: Entry | None, arguments: list[str] | None
) -> None:
    """The file is the evidence. What the client's command left undone or damaged is put right."""
    program = _usable_program(client, before)
    if not (program and arguments):
        return before.write(entry)
    try:
        run_program(program, *arguments)
        after = client.read_config()
    except CommandError:
        before.restore()
        raise
    is_done = after.entry is None if entry is None else entry.items() <= (after.entry or {}).items()
    if not after.keeps(before):
        before.write(entry)
    elif not is_done:
        after.write(entry)


def _usable_program(client: LocalClient, config: ConfigFile) -> str | None:
    program = shutil.which(client.program)
    # Windows runs a batch file through its shell, which would interpret the arguments.
    if program is None or program.lower().endswith((".cmd", ".bat")):
        return None
    # A command may put a plain file in place of a link into the person's dotfiles.
    if config.path.is_symlink() or (client.expands_variables and "$" in config.text):
        return None
    return program
