"""Path templates, in one form for every framework, and how well one fits a requested path.

`{name}` stands for text within one segment, and `{*name}` for any number of segments.
"""

import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote

Sure = Literal["high", "medium", "low"]

# A part of a route that the code computes.
UNKNOWN = "{*?}"
MAX_LENGTH = 500
PARAMETER = re.compile(r"\{([^{}]*+)\}")
# What the extension puts in place of a secret.
_MASK = "…"


@dataclass(frozen=True, slots=True)
class Place:
    file: str
    line: int
    sure: Sure


def segments(path: str) -> list[str]:
    return [each for each in path.split("/") if each]


def requested_segments(path: str) -> list[str]:
    return [unquote(each) for each in segments(path.partition("?")[0])]


def join(prefix: str, path: str) -> str:
    if not prefix or not path:
        return prefix or path
    return f"{prefix.rstrip('/')}/{path.lstrip('/')}"[:MAX_LENGTH]


def anchor(template: str) -> str:
    """The longest fixed piece. A path without it cannot fit, which is quick to test."""
    return max(PARAMETER.sub("/", template).split("/"), key=len)


def fit(template: list[str], path: list[str]) -> float | None:
    """How many segments the template spells out, or None if it does not fit."""
    for index, part in enumerate(template):
        if "{*" in part:
            tail = template[index + 1 :]
            if len(path) < index + len(tail):
                return None
            score = _fit_each(template[:index] + tail, path[:index] + path[len(path) - len(tail) :])
            return None if score is None else score - 0.25
    return _fit_each(template, path) if len(template) == len(path) else None


def _fit_each(template: list[str], path: list[str]) -> float | None:
    score = 0.0
    for part, segment in zip(template, path, strict=True):
        pieces = PARAMETER.split(part)[::2]
        if part == segment:
            score += 1
        elif len(pieces) == 1 or not (_MASK in segment or _has_pieces(segment, pieces)):
            return None
        elif any(pieces) and _MASK not in segment:
            score += 0.75
    return score


def _has_pieces(segment: str, pieces: list[str]) -> bool:
    if not segment.startswith(pieces[0]):
        return False
    position = len(pieces[0])
    for piece in pieces[1:-1]:
        position = segment.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return segment[position:].endswith(pieces[-1])


_ROUTE_PARAMETERS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\{\$\}", ""),
        (r"\{(\w++)(?::path|\.\.\.|:\.[*+])\}|<path:(\w++)>", r"{*\1\2}"),
        (r"\{(\w++):(?:[^{}]|\{[^{}]*+\})*+\}", r"{\1}"),
        (r"<(?:[^<>:]*+:)?(\w++)>", r"{\1}"),
        (r"(?<![\w}]):(\w++)(?:\([^()]*+\)|\{[^{}]*+\})?\??", r"{\1}"),
        (r"(?<![{*])\*++(\w*+)", r"{*\1}"),
    )
]


def route_template(written: str) -> str:
    """From `:id`, `<int:id>`, `{id:[0-9]+}`, `*rest` and their like."""
    written = written[:MAX_LENGTH]
    for pattern, replacement in _ROUTE_PARAMETERS:
        written = pattern.sub(replacement, written)
    return written
