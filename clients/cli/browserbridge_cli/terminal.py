"""What the commands share when they write to a terminal."""

import io
import json
import sys

from browserbridge_shared.own_command import is_in_container

# Windows reads a pipe in a code page that the writer cannot know, and it may be a container's host.
# This looks at the stream before `prepare_output` changes it.
_READER_TAKES_UTF8 = not isinstance(sys.stdout, io.TextIOWrapper) or (
    sys.stdout.encoding.lower() == "utf-8"
    and (sys.stdout.isatty() or not (sys.platform == "win32" or is_in_container()))
)


def prepare_output() -> None:
    """A pipe or a file gets UTF-8, which loses nothing. A terminal gets what it can show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def json_line(value: object) -> str:
    """In ASCII, which is the same in every code page, unless the reader is known to take UTF-8."""
    return escaped(json.dumps(value, ensure_ascii=not _READER_TAKES_UTF8, separators=(",", ":")))


def say(line: str) -> None:
    print(escaped(line), flush=True)


def escaped(line: str) -> str:
    """A page wrote some of this, so whatever a terminal might obey, or XML refuse, is escaped."""
    return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in line)
