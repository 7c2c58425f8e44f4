"""Reads a `.env` file however an editor or a shell saved it, or says what is wrong with it."""

import codecs
import io
import re
from pathlib import Path

from dotenv.parser import parse_stream

_VARIABLE_NAME = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)


class EnvFileError(Exception):
    """Names the line, but never quotes it: it may hold a token."""


def read_env_file(path: Path) -> dict[str, str]:
    """The variables by upper-case name. Values are literal: `${NAME}` is not expanded."""
    if not path.is_file():
        if path.with_name(f"{path.name}.txt").is_file():
            raise EnvFileError(f"{path.name} was saved as {path.name}.txt: rename it.")
        return {}
    try:
        text = _decode(path.read_bytes())
    except OSError as error:
        raise EnvFileError(f"{path.name} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise EnvFileError(f"{path.name} is neither UTF-8 nor UTF-16: save it as UTF-8.") from None
    if "\0" in text:
        raise EnvFileError(
            f"{path.name} mixes UTF-8 and UTF-16, as PowerShell's >> does: save it as UTF-8."
        )

    variables: dict[str, str] = {}
    for binding in parse_stream(io.StringIO(text, newline=None)):
        if binding.key is None and not binding.error:
            continue
        if binding.value is None or not _VARIABLE_NAME.fullmatch(binding.key or ""):
            source = binding.original.string
            blank_lines = source[: len(source) - len(source.lstrip())].count("\n")
            raise EnvFileError(
                f"{path.name} line {binding.original.line + blank_lines} is not NAME=value: "
                "check the name, the = and the quotes."
            )
        variables[str(binding.key).upper()] = binding.value
    return variables


def _decode(raw: bytes) -> str:
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = raw.decode("utf-16")
    elif raw[1:2] == b"\0":
        text = raw.decode("utf-16-le")
    elif raw[:1] == b"\0":
        text = raw.decode("utf-16-be")
    else:
        text = raw.decode("utf-8")
    # Joined files have a BOM in the middle, and DOS tools end a file with Ctrl+Z.
    return text.replace("\ufeff", "").rstrip("\x1a")
