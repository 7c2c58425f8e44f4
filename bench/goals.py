"""The exit status of a benchmark: 1 if it missed a goal, and 0 otherwise."""

import sys
from collections.abc import Mapping
from typing import NoReturn


def exit_with_verdict(goals: Mapping[str, bool]) -> NoReturn:
    """`goals` says of each goal, by name, whether it was met. Call this after the last output."""
    missed = [name for name, is_met in goals.items() if not is_met]
    for name in missed:
        print(f"Missed goal: {name}", file=sys.stderr)
    sys.exit(1 if missed else 0)
