"""What a log says about one request, and how surely."""

from dataclasses import dataclass
from enum import StrEnum


class MatchKind(StrEnum):
    """How a line was matched to the request, with the most reliable way first."""

    ID = "by request id"
    TIME = "by path and time"
    PATH = "by path alone"
    STATUS = "by method and status"
    LAST_ERROR = "by time alone"


@dataclass(frozen=True)
class Match:
    kind: MatchKind
    line: str
    cause: str | None
    # Requests failed together, and the log does not tell whose cause is whose.
    is_tangled: bool = False


def match_among(kind: MatchKind, line: str, causes: set[str | None]) -> Match:
    """Gives a cause only if there is no other that could be the request's."""
    if len(causes) > 1:
        return Match(kind, line, None, is_tangled=True)
    return Match(kind, line, next(iter(causes), None))
