"""What the server must know of a running flow to tell its result."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FlowRun:
    name: str
    # Of each step.
    lines: list[int]
