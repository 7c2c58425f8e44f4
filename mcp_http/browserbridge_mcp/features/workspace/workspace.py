"""Finds a workspace, and reads its files without leaving the project. It blocks on the disk."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

from browserbridge_mcp.features.workspace.config import Config, parse_config
from browserbridge_mcp.features.yaml_files.reader import FILE_BYTES, LineError
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.own_command import command
from browserbridge_shared.settings import Settings

Parsed = TypeVar("Parsed")

FOLDER = ".browserbridge"
CONFIG = f"{FOLDER}/config.yaml"
YAML_SUFFIXES = (".yaml", ".yml")
MAX_FILES = 500


@dataclass(frozen=True)
class Workspace:
    """Make one for each call: it reads its config only once."""

    # The project's folder, with its links resolved.
    root: Path

    @cached_property
    def config(self) -> Config:
        if not self.resolve(CONFIG).exists():
            if self.resolve(misnamed := f"{FOLDER}/config.yml").exists():
                raise file_fault(misnamed, 1, "Rename this file to config.yaml.")
            return Config()
        return self.parse(CONFIG, partial(parse_config, check_path=self.check_path))

    def resolve(self, path: str | Path) -> Path:
        """Where a path from the project's folder really leads. The file need not exist."""
        # Judged by its spelling first, since Windows contacts the host of a path like \\host\x.
        spelt = Path(os.path.normpath(self.root / path))
        if spelt.is_relative_to(self.root) and "\0" not in str(path):
            real = Path(os.path.realpath(spelt))
            if real.is_relative_to(self.root):
                return real
        raise BridgeError(ErrorCode.INVALID_WORKSPACE, f"{path} leads outside the project.")

    def files(self, kind: str, suffixes: tuple[str, ...]) -> list[str]:
        """The files under `flows`, `rules` or `specs`, as paths from the project's folder."""
        found: list[str] = []
        folders, entries = [f"{FOLDER}/{kind}"], 0
        while folders:
            folder = folders.pop()
            for name in self._names_in(folder):
                path = f"{folder}/{name}"
                if (entries := entries + 1) > MAX_FILES:
                    message = f"{FOLDER}/{kind} may hold at most {MAX_FILES} files and folders."
                    raise BridgeError(ErrorCode.INVALID_WORKSPACE, message)
                if name.lower().endswith(suffixes):
                    found.append(path)
                elif os.path.isdir(self.resolve(path)):
                    folders.append(path)
        return sorted(found)

    def parse(self, path: str, parser: Callable[[bytes], Parsed]) -> Parsed:
        try:
            return parser(self.read(path))
        except LineError as error:
            raise file_fault(path, error.line, str(error)) from None

    def read(self, path: str, max_bytes: int = FILE_BYTES) -> bytes:
        """One byte more than a file may have, so that the parser can tell."""
        real = self.resolve(path)
        try:
            # Opening a pipe would never return.
            if not real.is_file():
                raise BridgeError(ErrorCode.INVALID_WORKSPACE, f"{path} is not a file.")
            with real.open("rb") as file:
                return file.read(max_bytes + 1)
        except OSError as error:
            raise _unreadable(path, error) from None

    def _names_in(self, folder: str) -> list[str]:
        try:
            return [name for name in os.listdir(self.resolve(folder)) if not name.startswith(".")]
        except FileNotFoundError:
            return []
        except OSError as error:
            raise _unreadable(folder, error) from None

    def check_path(self, path: str, line: int) -> None:
        """For a path that a file names on this line."""
        try:
            self.resolve(path)
        except BridgeError as refusal:
            raise LineError(line, refusal.body.message) from None


def file_fault(path: str, line: int, message: str) -> BridgeError:
    return BridgeError(ErrorCode.INVALID_WORKSPACE, f"{path}:{line}: {message}", line=line)


def find_workspace(settings: Settings, start: Path | None = None) -> Workspace | None:
    """For a command: the nearest from the working directory upwards."""
    here = (start or Path.cwd()).resolve()
    roots = (root for root in (here, *here.parents) if _has_workspace(settings, root))
    return next(map(Workspace, roots), None)


def named_workspace(settings: Settings) -> Workspace | None:
    """For a server: the one that its operator names, by its own folder or by the project's."""
    if (named := settings.workspace) is None:
        return None
    root = Path(os.path.realpath(named.parent if named.name == FOLDER else named))
    if not _has_workspace(settings, root):
        raise BridgeError(
            ErrorCode.WORKSPACE_NOT_FOUND,
            "The folder that BROWSERBRIDGE_WORKSPACE names has no workspace. "
            f"Run {command('init')} there.",
        )
    return Workspace(root)


def is_home(settings: Settings, folder: Path) -> bool:
    """A home may be named like a workspace, and holds tokens. Any home has the owner's."""
    is_own = os.path.realpath(folder) == os.path.realpath(settings.home)
    return is_own or os.path.exists(folder / "owner-token")


def _has_workspace(settings: Settings, root: Path) -> bool:
    return os.path.isdir(root / FOLDER) and not is_home(settings, root / FOLDER)


def _unreadable(path: str, error: OSError) -> BridgeError:
    return BridgeError(ErrorCode.INVALID_WORKSPACE, f"{path} cannot be read: {error.strerror}.")
