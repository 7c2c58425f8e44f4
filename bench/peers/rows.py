"""From samples to figures, and each figure's goal against the best peer."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bench.peers.entrants import OURS
from bench.peers.tasks import Sample, Samples

ROUND_TRIP_MS = 80

Measure = Callable[[Sequence[Sample]], float]

MEASURES: dict[str, Measure] = {
    "calls": lambda samples: statistics.median(each.calls for each in samples),
    "tokens": lambda samples: statistics.mean(each.tokens for each in samples),
    "ms": lambda samples: statistics.median(each.ms for each in samples),
    f"ms at {ROUND_TRIP_MS} ms a round trip": lambda samples: statistics.median(
        each.ms + each.calls * ROUND_TRIP_MS for each in samples
    ),
}

# For each task, its title and the measures with their goals.
GOALS: dict[str, tuple[str, dict[str, float]]] = {
    "look": ("First look at a page", {"tokens": 0.25, "ms": 0.5}),
    "name": ("Click a link by name", {"tokens": 0.1}),
    "find": ("Look for a link, then click it", {"tokens": 0.1}),
    "row": ("Click in one row of 5,000", {"tokens": 0.01, "ms": 0.2}),
    "find row": ("Look for that row, then click", {"tokens": 0.01, "ms": 0.2}),
    "foreground": ("Click, foreground tab", {"ms": 1}),
    "background": ("Click, background tab", {"ms": 1}),
    "form": (
        "Form of ten fields",
        {"calls": 1, "tokens": 0.35, "ms": 0.8, f"ms at {ROUND_TRIP_MS} ms a round trip": 0.6},
    ),
    "tools": ("Tool list", {"tokens": 0.66}),
}


@dataclass(frozen=True)
class Row:
    """`figures` are over the tries that the page confirmed, and `failures` counts the others."""

    task: str
    unit: str
    goal: float
    figures: dict[str, float]
    failures: dict[str, int]

    @property
    def best_peer(self) -> str | None:
        peers = [name for name in self.figures if name != OURS]
        return min(peers, key=self.figures.__getitem__, default=None)

    @property
    def ratio(self) -> float | None:
        if not self.best_peer or OURS not in self.figures:
            return None
        return self.figures[OURS] / self.figures[self.best_peer]

    @property
    def is_met(self) -> bool:
        """A try of ours that failed is a miss. With no peer's figure, nothing else can be."""
        return not self.failures[OURS] and (self.ratio is None or self.ratio <= self.goal)


def rows_of(samples: Samples) -> list[Row]:
    rows = []
    for task, (title, goals) in GOALS.items():
        tries = samples.get(task, {})
        good = {name: [each for each in tries[name] if each.confirmed] for name in tries}
        failures = {name: len(tries[name]) - len(good[name]) for name in tries}
        for unit, goal in goals.items() if tries else []:
            figures = {name: MEASURES[unit](good[name]) for name in good if good[name]}
            rows.append(Row(title, unit, goal, figures, failures))
    return rows
