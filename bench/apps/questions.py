"""Counts the questions that the jobs put to a person, at `guard` and at `confirm`."""

import re
import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from httpx2 import TransportError
from websockets.exceptions import WebSocketException

from bench.apps.job import Job, Verdict
from bench.apps.run import (
    LANGUAGES,
    Desk,
    app_type,
    desk_at,
    jobs_of,
    language_of,
    running_app,
    steps_of,
)
from tests.support.devtools import TargetError
from tests.support.prompt import Person

LEVELS = ["guard", "confirm"]
SORTS = ["read", "change", "refused"]
MOST_PER_CHANGE = 1.5
POLL_SECONDS = 0.25


@dataclass
class ScriptedPerson:
    """Allows everything. While `remembers` is set, always allows the requests that it matches."""

    person: Person
    remembers: str = ""
    questions: list[str] = field(default_factory=list)

    @contextmanager
    def answering(self) -> Iterator[None]:
        is_over = threading.Event()

        def answer() -> None:
            while not is_over.wait(POLL_SECONDS):
                # A question can be withdrawn while it is read.
                with suppress(WebSocketException, TargetError, TransportError, OSError):
                    if self.person.windows():
                        self.person.allow_after_reading(self.questions.append, self._is_harmless)

        threading.Thread(target=answer, daemon=True).start()
        try:
            yield
        finally:
            is_over.set()

    def _is_harmless(self, request: str) -> bool:
        return bool(self.remembers and re.search(self.remembers, " ".join(request.split())))


@dataclass
class Count:
    """Of one app at one level, by the sort of job."""

    jobs: Counter[str] = field(default_factory=Counter)
    questions: Counter[str] = field(default_factory=Counter)
    done: int = 0
    first_pass: int = 0

    def __add__(self, other: "Count") -> "Count":
        return Count(
            self.jobs + other.jobs,
            self.questions + other.questions,
            self.done + other.done,
            self.first_pass + other.first_pass,
        )


def sort_of(job: Job) -> str:
    return "refused" if job.refusal else "read" if job.wanted is None else "change"


def count_questions(app: str, names: list[str], level: str, is_verbose: bool) -> Count:
    count = Count()
    for language in LANGUAGES:
        if chosen := [name for name in names if language_of(name) == language]:
            with running_app(app, language) as running, desk_at(running, level) as desk:
                count += _count_at(desk, app, chosen, level, is_verbose)
    return count


def _count_at(desk: Desk, app: str, names: list[str], level: str, is_verbose: bool) -> Count:
    count, jobs = Count(), jobs_of(app)
    person = ScriptedPerson(Person(desk.browser))
    with person.answering():
        desk.sign_in()
        person.questions.clear()
        if level == "guard" and desk.app.harmless_writes:
            person.remembers = desk.app.harmless_writes
            for name in names:
                desk.play(name, jobs[name], steps_of(app, name))
            person.remembers, count.first_pass = "", len(person.questions)
        for name in names:
            person.questions.clear()
            played = desk.play_and_stay(name, jobs[name], steps_of(app, name))
            sort, asked = sort_of(played.job), list(person.questions)
            desk.close_tabs()
            count.jobs[sort] += 1
            count.questions[sort] += len(asked)
            count.done += played.verdict == Verdict.DONE
            print(
                f"{app:14}{name:28}{level:9}{sort:9}{played.verdict:14}{len(asked):3}", flush=True
            )
            details = asked if is_verbose else []
            if played.verdict != Verdict.DONE:
                details += played.transcript[-2:]
            for text in details:
                print("   ", " ".join(text.split())[:2500], flush=True)
    return count


def report(chosen: Mapping[str, list[str]], levels: list[str], is_verbose: bool) -> dict[str, bool]:
    """Prints each job's count and a table, and gives the goals."""
    counts = {
        (app, level): count_questions(app, names, level, is_verbose)
        for app, names in chosen.items()
        for level in levels
    }
    print(f"\nQuestions/jobs\n{'app':24}{'level':9}{'done':>7}", end="")
    print(*[f"{sort:>9}" for sort in SORTS], f"{'first pass':>12}", sep="")
    over_http = [app for app in chosen if not app_type(app).works_over_websocket]
    totals = {level: sum((counts[app, level] for app in over_http), Count()) for level in levels}
    rows = [(app_type(app).title, level, count) for (app, level), count in counts.items()]
    for title, level, count in [*rows, *(("Without WebSocket apps", *t) for t in totals.items())]:
        cells = [f"{count.questions[sort]}/{count.jobs[sort]}" for sort in SORTS]
        print(f"{title:24}{level:9}{f'{count.done}/{count.jobs.total()}':>7}", end="")
        print(*[f"{cell:>9}" for cell in cells], f"{count.first_pass:12}", sep="")
    guard = totals.get("guard", Count())
    return {
        "every job done": all(count.done == count.jobs.total() for count in counts.values()),
        "no question on a job that only reads": guard.questions["read"] == 0,
        f"at most {MOST_PER_CHANGE} questions for a change": guard.questions["change"]
        <= MOST_PER_CHANGE * guard.jobs["change"],
    }
