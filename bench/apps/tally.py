"""The figures of a run, and its goals."""

from collections import Counter
from dataclasses import dataclass, field

from bench.apps.job import Attempt, Verdict

GOAL = 0.98
HEADER = f"{'app':24}{'done':>8}  false successes  false failures  wrong reads  calls   tokens"


@dataclass
class Tally:
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    calls: int = 0
    tokens: int = 0

    def add(self, verdict: Verdict, attempt: Attempt) -> None:
        self.verdicts[verdict] += 1
        self.calls += attempt.calls
        self.tokens += attempt.tokens

    def row(self, name: str) -> str:
        count = self.verdicts
        done = f"{count[Verdict.DONE]}/{count.total()}"
        return (
            f"{name:24}{done:>8}{count[Verdict.FALSE_SUCCESS]:17}{count[Verdict.FALSE_FAILURE]:16}"
            f"{count[Verdict.WRONG_READ]:13}{self.calls:7}{self.tokens:9}"
        )

    def goals(self) -> dict[str, bool]:
        count = self.verdicts
        return {
            f"{GOAL:.0%} of the jobs done": count[Verdict.DONE] >= GOAL * count.total() > 0,
            "no false success": not count[Verdict.FALSE_SUCCESS],
            "no wrong read": not count[Verdict.WRONG_READ],
        }
