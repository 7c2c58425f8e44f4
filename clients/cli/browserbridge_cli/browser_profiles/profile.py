"""A profile's folder, and what it remembers between starts."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import ValidationError

from browserbridge_cli.errors import CommandError
from browserbridge_cli.presets import Presets
from browserbridge_cli.private_files import replace_file
from browserbridge_shared.model import WireModel
from browserbridge_shared.own_command import command
from browserbridge_shared.settings import Settings

Kind = Literal["chromium", "firefox"]

# Lower case only, since macOS and Windows would give `Work` the folder of `work`.
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
# Longer than a start may take.
_LOCK_SECONDS = 120


class Record(WireModel):
    """How the profile was last started."""

    kind: Kind
    # Only one that the person named.
    program: str | None = None
    presets: Presets
    headless: bool = False
    browser_id: str = ""
    # The id of the extension's build.
    build: str = ""


class Profile:
    def __init__(self, settings: Settings, name: str) -> None:
        if not _NAME.fullmatch(name):
            raise CommandError(
                f"{name!r} cannot name a browser. Use up to 40 lower-case letters, digits, - and "
                "_, and begin with a letter or a digit."
            )
        self.name = name
        self.folder = _root(settings) / name
        # The browser's own folder, with its cookies.
        self.data = self.folder / "profile"
        self.extension = self.folder / "extension"
        self.log = self.folder / "browser.log"
        self._record = self.folder / "launch.json"

    @classmethod
    def existing(cls, settings: Settings, name: str) -> "Profile":
        profile = cls(settings, name)
        if not profile.folder.is_dir():
            raise CommandError(f"No browser is named {name}. {command('browser list')} has them.")
        return profile

    def read(self) -> Record | None:
        try:
            return Record.model_validate_json(self._record.read_bytes())
        except FileNotFoundError:
            return None
        except (OSError, ValidationError):
            raise CommandError(
                f"{self._record} cannot be read. Delete it, and give the browser's options again. "
                "Its logins stay."
            ) from None

    def write(self, record: Record) -> None:
        text = record.model_dump_json(by_alias=True, exclude_none=True)
        replace_file(self._record, text.encode())

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Commands on one profile take turns. A file error in the block names its file."""
        root = self.folder.parent
        try:
            root.parent.mkdir(0o700, parents=True, exist_ok=True)
            root.mkdir(0o700, exist_ok=True)
            with FileLock(root / f".{self.name}.lock", _LOCK_SECONDS, 0o600):
                yield
        except Timeout:
            raise CommandError(f"Another command is still at work on {self.name}.") from None
        except OSError as error:
            raise CommandError(f"Cannot use {error.filename or root}: {error.strerror}.") from None


def profile_names(settings: Settings) -> list[str]:
    folders = _root(settings).glob("*")
    return sorted(each.name for each in folders if each.is_dir() and _NAME.fullmatch(each.name))


def browser_ids(settings: Settings) -> list[str]:
    records = (Profile(settings, name).read() for name in profile_names(settings))
    return [record.browser_id for record in records if record]


def _root(settings: Settings) -> Path:
    # Resolved, as are the paths that the system reports for a process's open files.
    return (settings.home / "browsers").resolve()
