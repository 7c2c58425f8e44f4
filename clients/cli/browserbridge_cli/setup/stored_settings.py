"""Stores the settings in the home's `.env`, because a service does not see this shell's."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dotenv import set_key

from browserbridge_cli.errors import CommandError
from browserbridge_cli.private_files import replace_file
from browserbridge_cli.setup.dialogue import Dialogue
from browserbridge_cli.setup.installation import read_installation
from browserbridge_shared.env_file import read_env_file
from browserbridge_shared.settings import Settings, load_settings, variable_for, variable_name

# The usual 8080 is one that developers need for their own work.
_TEST_PAGE_PORTS = range(8789, 8889)
_HEAD = "# BrowserBridge's settings. After a change, run `setup` again to restart the service.\n"


def settings_to_store(dialogue: Dialogue) -> dict[str, str]:
    """What this shell sets, and with consent, what this folder's `.env` does."""
    settings = load_settings()
    path = settings.home / ".env"
    here = {} if Path(".env").resolve() == path.resolve() else read_env_file(Path(".env"))
    # An agent's token is for one program, and the service has no use for it.
    fields = [field for field in Settings.model_fields if field != "agent_token"]
    from_shell = [field for field in fields if variable_for(field, os.environ)]
    from_here = [f for f in fields if variable_for(f, here) and f not in from_shell]
    if from_here:
        names = ", ".join(map(variable_name, from_here))
        if not dialogue.agrees(f"The .env in this folder sets {names}. Keep using these?", False):
            raise CommandError(
                f"Nothing was changed. The .env in this folder sets {names}: run this in another "
                "folder, or add --yes to keep those settings."
            )
    return {variable_name(field): _text_of(settings, field) for field in from_shell + from_here}


@contextmanager
def storing(values: dict[str, str], dialogue: Dialogue) -> Iterator[Settings]:
    """Adds them to those stored before. If the block fails, those are put back."""
    settings = load_settings()
    path = settings.home / ".env"
    stored, earlier = read_env_file(path), path.read_bytes() if path.exists() else None
    own = {"BROWSERBRIDGE_HOME": str(settings.home)}
    if not variable_for("test_page_port", stored | values):
        own["TEST_PAGE_PORT"] = str(_free_port(settings))
    _write(path, {name: text for name, text in (values | own).items() if stored.get(name) != text})
    try:
        yield load_settings().trusting_env_file()
    except CommandError:
        # A service that fails is started again, and then reads these.
        if earlier is None:
            path.unlink()
        else:
            replace_file(path, earlier)
        raise
    if names := ", ".join(name for name in values if name not in own):
        dialogue.done("settings", f"{names}, stored in {path}")


def own_settings_files(home: Path) -> list[Path]:
    """The home's `.env`, unless it was the person's before `setup` added to it."""
    return [path for path in home.glob(".env") if path.read_bytes().startswith(_HEAD[:-1].encode())]


def _text_of(settings: Settings, field: str) -> str:
    """From the parsed value, in which a relative path has become absolute."""
    value = getattr(settings, field)
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def _free_port(settings: Settings) -> int:
    # The service of an earlier run may hold it.
    if (earlier := read_installation(settings.home)) and earlier.browser_ids:
        return _TEST_PAGE_PORTS[0]
    for port in _TEST_PAGE_PORTS:
        if port not in (settings.websocket_port, settings.mcp_http_port):
            with suppress(OSError), socket.create_server(("127.0.0.1", port)):
                return port
    raise CommandError("There is no free port for the test form. Set TEST_PAGE_PORT.")


def _write(path: Path, values: dict[str, str]) -> None:
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.write_text(_HEAD, "utf-8")
        path.chmod(0o600)
        for name, value in values.items():
            set_key(path, name, value)
    except OSError as error:
        raise CommandError(f"Cannot write {path}: {error.strerror}.") from None
    except UnicodeError:
        raise CommandError(f"{path} is not UTF-8: save it as UTF-8.") from None
