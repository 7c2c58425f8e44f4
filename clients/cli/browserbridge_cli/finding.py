"""One line of what `doctor` prints."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    hop: str
    ok: bool
    detail: str
