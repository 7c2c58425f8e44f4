"""What `setup` made on this machine, and where it keeps each part."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from jose import JOSEError, jwt
from pydantic import BaseModel, ValidationError

from browserbridge_cli.errors import CommandError
from browserbridge_cli.paired_extension import read_presets
from browserbridge_cli.presets import Presets, read_invitation
from browserbridge_cli.private_files import replace_file
from browserbridge_cli.setup.local_clients import local_clients
from browserbridge_shared.settings import default_home

RECORD_FILE = "setup.json"
LOCK_FILE = "setup.lock"
SERVICE_LOG = "service.log"
TOKENS_FOLDER = "clients"


class Installation(BaseModel):
    extension_folder: Path
    browser: str = "chromium"
    # The person's choices. `setup` adds the pairing and the test form.
    presets: Presets = Presets()
    wants_service: bool = True
    # The agent's id for each client, by the client's name.
    agents: dict[str, str] = {}
    # The person's own entries that ours took the place of, by the client's name.
    replaced_entries: dict[str, dict[str, Any]] = {}
    # The pairings that the extension's folder has had, and the relay that the last one is for.
    browser_ids: list[str] = []
    relay_url: str = ""
    # The one that was last seen online.
    last_browser_id: str | None = None


def read_installation(home: Path) -> Installation | None:
    path = home / RECORD_FILE
    try:
        return Installation.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return _recovered(home)
    except OSError as error:
        raise CommandError(f"Cannot read {path}: {error.strerror}.") from None
    except ValidationError:
        raise CommandError(f"{path} is damaged. Delete it, and run this again.") from None


def _recovered(home: Path) -> Installation | None:
    """What the token files and the extension's folder tell, if the record is lost."""
    folder = default_extension_folder(home)
    presets = read_presets(folder)
    found = Installation(extension_folder=folder, presets=choices_in(folder))
    with suppress(ValueError):
        invitation = read_invitation(presets.pair or "")
        # Not `keep_pairings`, which also has those of other browsers.
        found.browser_ids = [invitation.id]
        found.relay_url = invitation.url
    for client in local_clients():
        with suppress(OSError, JOSEError, KeyError):
            token = token_file(home, client).read_text("utf-8-sig", "replace").strip()
            found.agents[client] = jwt.get_unverified_claims(token)["sub"]
    return found if found.agents or found.browser_ids else None


def choices_in(folder: Path) -> Presets:
    """What the person chose when that folder was written, by any command."""
    found = read_presets(folder)
    grants = [each for each in found.allow or [] if f"{each.origin}/test.html" != found.test_page]
    return Presets(
        label=found.label,
        allow=grants or None,
        allow_scripts=found.allow_scripts,
        no_prompt=found.no_prompt,
    )


def save_installation(home: Path, installation: Installation) -> None:
    replace_file(home / RECORD_FILE, installation.model_dump_json(indent=2).encode())


@contextmanager
def changing(home: Path) -> Iterator[None]:
    """One command at a time, or one would revoke the pairing string that the other waits for."""
    lock = FileLock(home / LOCK_FILE, timeout=0, mode=0o600)
    try:
        home.mkdir(0o700, parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise CommandError(
            "Another `setup` is at work, and may be waiting for your browser. Finish it, or end it."
        ) from None
    except OSError as error:
        raise CommandError(f"Cannot write to {home}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def default_extension_folder(home: Path) -> Path:
    """File dialogs hide the default home, and a browser from Snap may not read it."""
    return Path.home() / "BrowserBridge-unpacked" if home == default_home() else home / "extension"


def token_file(home: Path, client: str) -> Path:
    return home / TOKENS_FOLDER / f"{client}.token"


def bridge_command(home: Path) -> list[str]:
    return _command(home, "up", "--test-page", "--log-file", str(home / SERVICE_LOG))


def client_command(home: Path, client: str) -> list[str]:
    return _command(home, "mcp", "--stdio", "--token-file", str(token_file(home, client)))


def _command(home: Path, *arguments: str) -> list[str]:
    """For a program that has a PATH, variables and a working directory of its own."""
    return [sys.executable, "-P", "-m", "browserbridge_cli", *arguments, "--directory", str(home)]
