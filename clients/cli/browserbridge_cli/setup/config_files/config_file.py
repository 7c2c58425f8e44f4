"""One client's configuration, as it was when it was read."""

import codecs
import stat
from pathlib import Path
from typing import Any, Protocol

from browserbridge_cli.errors import CommandError
from browserbridge_cli.private_files import replace_file
from browserbridge_cli.setup.config_files import json_text, toml_text, yaml_text

ENTRY_NAME = "browserbridge"

Entry = dict[str, Any]


class _Format(Protocol):
    def parse(self, text: str) -> Any: ...
    def comments(self, text: str) -> list[str]: ...
    def insert(self, text: str, keys: list[str], value: Entry) -> str: ...
    def delete(self, text: str, keys: list[str]) -> str: ...


_FORMATS: dict[str, _Format] = {".toml": toml_text, ".yaml": yaml_text}


class ConfigFile:
    def __init__(self, path: Path, section: tuple[str, ...]) -> None:
        """`section` has the keys that lead to the client's servers."""
        self.path = path
        self._keys = [*section, ENTRY_NAME]
        self._format = _FORMATS.get(path.suffix, json_text)
        try:
            self._bytes = path.read_bytes() if path.exists() else b""
            self.text = self._bytes.decode("utf-8-sig").replace("\r\n", "\n")
            self.entry, self._others = self._split(self.text)
        except OSError as error:
            raise CommandError(f"Cannot read {path}: {error.strerror}.") from None
        except UnicodeError:
            raise CommandError(f"{path} is not UTF-8, and was left as it is.") from None
        except (ValueError, RecursionError) as error:
            raise CommandError(f"{path} was left as it is: {error}.") from None

    def keeps(self, earlier: "ConfigFile") -> bool:
        """Whether every other server and every comment of `earlier` is still here."""
        return self._others[-1] == earlier._others[-1] and all(
            comment in self.text for comment in self._format.comments(earlier.text)
        )

    def write(self, entry: Entry | None) -> None:
        """Writes the file with this as our entry, or without one."""
        text = self.text if self.entry is None else self._format.delete(self.text, self._keys)
        if entry is not None:
            text = self._format.insert(text, self._keys, entry)
        try:
            is_exact = self._split(text) == (entry, self._others)
        except ValueError:
            is_exact = False
        if not is_exact:
            raise CommandError(
                f"{self.path} was left as it is: it lists its servers in a way that cannot be "
                "changed safely."
            )
        self.write_text(text)

    def write_text(self, text: str) -> None:
        bom = codecs.BOM_UTF8 if self._bytes.startswith(codecs.BOM_UTF8) else b""
        self._replace(bom + text.replace("\n", "\r\n" if b"\r\n" in self._bytes else "\n").encode())

    def restore(self) -> None:
        if self.path.exists() and self._bytes and self.path.read_bytes() != self._bytes:
            self._replace(self._bytes)

    def _replace(self, content: bytes) -> None:
        mode = stat.S_IMODE(self.path.stat().st_mode) if self.path.exists() else 0o600
        if not mode & stat.S_IWUSR:
            raise CommandError(f"{self.path} is read-only, and was left as it is.")
        replace_file(self.path, content, mode)

    def _split(self, text: str) -> tuple[Entry | None, list[dict[str, Any]]]:
        """Our entry, and what else there is at each level on the way to it."""
        levels: list[dict[str, Any]] = []
        value = self._format.parse(text)
        for key in self._keys:
            # In YAML, a key with nothing after it is null.
            value = {} if value is None else value
            if not isinstance(value, dict):
                raise ValueError(f"{'.'.join(self._keys[: len(levels)]) or 'it'} is not an object")
            levels.append({name: item for name, item in value.items() if name != key})
            value = value.get(key)
        if not isinstance(value, dict | None):
            raise ValueError(f"{'.'.join(self._keys)} is not an object")
        return value, levels
