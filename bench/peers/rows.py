"""From samples to figures, and each figure's goal against the best peer."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from bench.peers.entrants import OURS
from bench.peers.jobs.run import Outcome, Outcomes
from bench.peers.tasks import Sample, Samples

ROUND_TRIP_MS = 80
SLOW_LINE = f"ms with {ROUND_TRIP_MS} ms a call"

Measure = Callable[[Sequence[Sample]], float]

MEASURES: dict[str, Measure] = {
    "calls": lambda samples: statistics.median(each.calls for each in samples),
    "tokens": lambda samples: statistics.mean(each.tokens for each in samples),
    "ms": lambda samples: statistics.median(each.ms for each in samples),
    SLOW_LINE: lambda samples: statistics.median(
        each.ms + each.calls * ROUND_TRIP_MS for each in samples
    ),
}

# For each task, its title and the measures with their goals, as ratios to the best peer.
GOALS: dict[str, tuple[str, dict[str, float | None]]] = {
    "foreground": ("Click, foreground tab", {"ms": 1}),
    "message": ("Click that sends a message to the server", {"ms": 1}),
    "background": ("Click, background tab", {"ms": None}),
    "form": ("Form of ten fields", {"ms": 1, "calls": None, "tokens": None, SLOW_LINE: None}),
    "fields": ("Ten fields without sending", {"ms": None}),
    "look": ("First look at a page", {"ms": 0.5, "tokens": None}),
    "name": ("Click a link by name", {"tokens": None}),
    "find": ("Look for a link, then click it", {"tokens": None}),
    "row": ("Click in one row of 5,000", {"ms": 1}),
    "find row": ("Look for that row, then click", {"ms": None, "tokens": None}),
}
JOBS = "Whole jobs in real apps"
JOB_GOALS = {"calls": 0.35, "tokens": 0.25}
# For ten times the elements.
SCALE_GOAL = 10
TOOL_LIST_TOKENS = 2600


@dataclass(frozen=True)
class Row:
    """`figures` are over the tries that the page confirmed, and `failures` counts the others.

    `goal` is a ratio to the best peer, and `limit` a bound on our own figure.
    """

    task: str
    unit: str
    goal: float | None
    figures: dict[str, float]
    failures: dict[str, int]
    limit: float | None = None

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
        if self.failures[OURS]:
            return False
        if self.limit is not None:
            return self.figures[OURS] <= self.limit
        return self.goal is None or self.ratio is None or self.ratio <= self.goal


def rows_of(samples: Samples) -> list[Row]:
    rows = [
        _row(title, unit, goal, samples[task])
        for task, (title, goals) in GOALS.items()
        for unit, goal in goals.items()
        if task in samples
    ]
    if "tools" in samples:
        listed = _row("Tool list", "tokens", None, samples["tools"])
        rows.append(replace(listed, limit=TOOL_LIST_TOKENS))
    return rows


def _row(title: str, unit: str, goal: float | None, tries: Mapping[str, list[Sample]]) -> Row:
    good = {name: [each for each in tries[name] if each.confirmed] for name in tries}
    figures = {name: MEASURES[unit](good[name]) for name in good if good[name]}
    return Row(title, unit, goal, figures, {n: len(tries[n]) - len(good[n]) for n in tries})


def scale_rows(times: Mapping[str, float]) -> list[Row]:
    """A look at 50,000 elements has our own look at 5,000 in the place of a peer."""
    return [
        Row(what, "ms", SCALE_GOAL, {OURS: ms, "Ours at 5,000": times[small]}, {OURS: 0})
        for what, ms in times.items()
        if (small := what.replace("50,000", "5,000")) != what
    ]


def done_by_all(outcomes: Outcomes) -> list[dict[str, Outcome]]:
    """The jobs that count. One that a peer cannot do would make that peer look dear or cheap."""
    return [by for by in outcomes.values() if all(each.is_done for each in by.values())]


def job_rows(outcomes: Outcomes) -> list[Row]:
    if not outcomes:
        return []
    names, counted = list(next(iter(outcomes.values()))), done_by_all(outcomes)
    failures = {name: sum(not by[name].is_done for by in outcomes.values()) for name in names}
    rows = []
    for unit, goal in JOB_GOALS.items():
        costs = [{name: getattr(by[name], unit) for name in names} for by in counted]
        totals = {name: sum(cost[name] for cost in costs) for name in names if costs}
        rows.append(Row(JOBS, unit, goal, totals, failures))
        if costs and len(names) > 1:
            least = sum(min(cost[name] for name in names if name != OURS) for cost in costs)
            mixed = {OURS: totals[OURS], "The best at each job": least}
            rows.append(Row(f"{JOBS}, job by job", unit, None, mixed, {OURS: 0}))
    return rows
