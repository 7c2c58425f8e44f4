"""What `setup` made on this machine, and where it keeps each part."""

import sys
from pathlib import Path

from pydantic import BaseModel, ValidationError

from browserbridge_cli.errors import CommandError
from browserbridge_cli.presets import Grant
from browserbridge_cli.private_files import replace_file
from browserbridge_shared.settings import default_home

RECORD_FILE = "setup.json"
SERVICE_LOG = "service.log"
TOKENS_FOLDER = "clients"


class Installation(BaseModel):
    extension_folder: Path
    browser: str = "chromium"
    label: str | None = None
    allow: list[Grant] = []
    wants_service: bool = True
    # The agent's id for each client, by the client's name.
    agents: dict[str, str] = {}
    # The pairings that the extension's folder has had, and the relay that the last one is for.
    browser_ids: list[str] = []
    relay_url: str = ""
    was_loaded: bool = False


def read_installation(home: Path) -> Installation | None:
    path = home / RECORD_FILE
    try:
        return Installation.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except OSError as error:
        raise CommandError(f"Cannot read {path}: {error.strerror}.") from None
    except ValidationError:
        raise CommandError(f"{path} is damaged. Delete it, and run this again.") from None


def save_installation(home: Path, installation: Installation) -> None:
    replace_file(home / RECORD_FILE, installation.model_dump_json(indent=2).encode())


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
