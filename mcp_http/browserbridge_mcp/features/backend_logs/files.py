"""Reads the end of a log file. It blocks, so it runs in a thread."""

import codecs
import os
import re
import stat
from contextlib import suppress
from pathlib import Path

from browserbridge_mcp.features.backend_logs.log import MAX_BYTES, Log, LogUnavailable, TimeWindow

_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def read_file(path: Path, window: TimeWindow, follows_links: bool = True) -> Log:
    try:
        lines, details = _tail(path, MAX_BYTES)
    except OSError as error:
        raise LogUnavailable((error.strerror or "cannot be read").lower()) from None
    with suppress(OSError, LogUnavailable):
        rotated = _rotated_since(path, window.start) if details.st_size < MAX_BYTES else None
        if rotated and (follows_links or not rotated.is_symlink()):
            lines = _tail(rotated, MAX_BYTES - details.st_size)[0] + lines
    return Log(lines, written_at=details.st_mtime)


def _tail(path: Path, max_bytes: int) -> tuple[list[str], os.stat_result]:
    details = path.stat()
    # Opening a pipe would never return.
    if not stat.S_ISREG(details.st_mode):
        raise LogUnavailable("not a regular file")
    with path.open("rb") as file:
        # Windows PowerShell redirects as UTF-16.
        encoding = _UTF_16.get(file.read(2), "utf-8")
        start = file.seek(max(0, details.st_size - max_bytes) // 2 * 2)
        text = file.read(max_bytes + 1).decode(encoding, errors="replace")
    # A writer that outlives a truncation leaves NULs before its next line.
    lines = text.lstrip("\ufeff\0").removesuffix("\n").split("\n")
    return lines[1:] if start else lines, details


def _rotated_since(path: Path, moment: float) -> Path | None:
    """Such as `app.log.1` or `app.log-20260131`, if it was still written to by then."""
    pattern = re.compile(rf"{re.escape(path.name)}[.-][0-9][0-9_-]*")
    siblings = [other for other in path.parent.iterdir() if pattern.fullmatch(other.name)]
    newest = max(siblings, key=lambda other: other.stat().st_mtime, default=None)
    return newest if newest and newest.stat().st_mtime >= moment else None
