"""Which solver takes which task, and the wording that many tasks share."""

from collections.abc import Callable

from bench.tools import Tools, click, find, find_all

Solver = Callable[[Tools, str], None]

SOLVERS: dict[str, Solver] = {}
SUBMIT = click("Submit")


def solves(tasks: str) -> Callable[[Solver], Solver]:
    def enter(solver: Solver) -> Solver:
        SOLVERS.update(dict.fromkeys(tasks.split(), solver))
        return solver

    return enter


def quoted(sentence: str) -> list[str]:
    return find_all(r'"([^"]*)"', sentence)


def ordinal(sentence: str) -> int:
    """From 0."""
    return int(find(r"(\d+)(?:st|nd|rd|th)\b", sentence)[0]) - 1
