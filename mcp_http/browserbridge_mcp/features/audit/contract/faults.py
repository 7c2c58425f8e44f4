"""What can be wrong with a request."""

from dataclasses import dataclass
from typing import Literal

# The gravest first.
Kind = Literal[
    "missing_auth", "wrong_auth", "unknown_route", "wrong_method", "missing_field", "wrong_type"
]
Sureness = Literal["high", "medium", "low"]


@dataclass(frozen=True)
class Fault:
    kind: Kind
    problem: str
    field: str = ""
    # Servers differ on it, so it counts only if this one refused the request.
    is_doubtful: bool = False


class Unreadable(Exception):
    """The part of the document that a request needs is invalid, or cannot be found."""
