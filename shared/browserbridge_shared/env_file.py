"""Reads a `.env` file, or says what is wrong with it."""

import io
import json
import re
from pathlib import Path

from dotenv import dotenv_values

# python-dotenv skips a line that it cannot parse, which would silently drop a setting.
_SPACE = r"[^\S\n]*+"
_NAME = r"""(?:export[^\S\n]+)?+('?)[A-Za-z_][A-Za-z0-9_.-]*\1"""
_VALUE = r"""(?:"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|(?!["'])[^\n]*+)"""
_LINE = rf"{_SPACE}(?:{_NAME}{_SPACE}={_SPACE}{_VALUE}{_SPACE})?(?:#[^\n]*+)?(?:\n|\Z)"
_VALID_LINES = re.compile(f"(?:{_LINE})*", re.DOTALL)


class EnvFileError(Exception):
    """Names the line, but never quotes it: it may hold a token."""


def read_env_file(path: Path) -> dict[str, str]:
    """The variables by upper-case name. Values are literal: `${NAME}` is not expanded."""
    if not path.is_file():
        if path.with_name(f"{path.name}.txt").is_file():
            raise EnvFileError(f"{path.name} was saved as {path.name}.txt: rename it.")
        return {}
    try:
        raw = path.read_bytes()
        # As in JSON, the first character is ASCII, which tells the Unicode encodings apart.
        text = raw.decode(json.detect_encoding(raw))
    except OSError as error:
        raise EnvFileError(f"{path.name} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise EnvFileError(f"{path.name} is neither UTF-8 nor UTF-16: save it as UTF-8.") from None
    if "\0" in text:
        raise EnvFileError(
            f"{path.name} mixes UTF-8 and UTF-16, as PowerShell's >> does: save it as UTF-8."
        )
    # Joined files have a BOM in the middle, and DOS tools end a file with Ctrl+Z.
    text = re.sub(r"\r\n?", "\n", text.replace("\ufeff", "").rstrip("\x1a"))
    if rest := _VALID_LINES.sub("", text, count=1):
        line = text.removesuffix(rest).count("\n") + 1
        raise EnvFileError(
            f"{path.name} line {line} is not NAME=value: check the name, the = and the quotes."
        )
    variables = dotenv_values(stream=io.StringIO(text), interpolate=False)
    return {name.upper(): value or "" for name, value in variables.items()}
