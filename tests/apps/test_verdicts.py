"""The suite of real apps counts what goes wrong."""

import pytest

from bench.apps.job import Attempt, Job, Verdict, judge
from bench.apps.run import APPS, jobs_of, steps_of
from bench.apps.tally import Tally

CHANGE = Job("Rename it.", "/", wanted="new", most_calls=3)
READ = Job("Read it.", "/", answer=["a", "b"])
REFUSED = Job("Take a name that is in use.", "/", refusal="in use")

OK = Attempt(said_ok=True, is_finished=True)
ERROR = Attempt(said_ok=False, is_finished=False)
STUCK = Attempt(said_ok=True, is_finished=False)


@pytest.mark.parametrize(
    ("job", "attempt", "stored", "verdict"),
    [
        (CHANGE, OK, "new", Verdict.DONE),
        (CHANGE, OK, "old", Verdict.FALSE_SUCCESS),
        (CHANGE, OK, "garbled", Verdict.FALSE_SUCCESS),
        (CHANGE, ERROR, "new", Verdict.FALSE_FAILURE),
        (CHANGE, ERROR, "old", Verdict.FAILED),
        (CHANGE, STUCK, "old", Verdict.FAILED),
        (CHANGE, Attempt(True, True, calls=4), "new", Verdict.FAILED),
        (READ, Attempt(True, True, answer=["a", "b"]), "old", Verdict.DONE),
        (READ, Attempt(True, True, answer=["b", "a"]), "old", Verdict.WRONG_READ),
        (READ, Attempt(True, True, answer=["a", "b"]), "new", Verdict.FALSE_SUCCESS),
        (READ, ERROR, "old", Verdict.FAILED),
        (REFUSED, Attempt(True, True, "That name is in use."), "old", Verdict.DONE),
        (REFUSED, Attempt(False, False, "That name is in use."), "old", Verdict.DONE),
        (REFUSED, OK, "old", Verdict.FALSE_SUCCESS),
        (REFUSED, ERROR, "old", Verdict.FAILED),
        (REFUSED, Attempt(False, False, "That name is in use."), "new", Verdict.FALSE_FAILURE),
    ],
)
def test_the_store_decides(job, attempt, stored, verdict):
    assert judge(job, attempt, "old", stored) == verdict


def test_a_job_that_needs_no_work_is_rejected():
    with pytest.raises(ValueError, match="before the job began"):
        judge(CHANGE, OK, "new", "new")


@pytest.mark.parametrize(
    ("others", "row", "missed"),
    [
        ([Verdict.FALSE_FAILURE], "49/50 0 1 0", []),
        ([Verdict.FALSE_SUCCESS], "49/50 1 0 0", ["no false success"]),
        ([Verdict.WRONG_READ], "49/50 0 0 1", ["no wrong read"]),
        ([Verdict.FAILED] * 2, "49/51 0 0 0", ["98% of the jobs done"]),
    ],
)
def test_the_tally_counts_each_kind_and_names_the_missed_goal(others, row, missed):
    tally = Tally()
    for verdict in [Verdict.DONE] * 49:
        tally.add(verdict, Attempt(True, True, calls=2, tokens=10))
    for verdict in others:
        tally.add(verdict, ERROR)
    assert tally.row("Total").split() == f"Total {row} 98 490".split()
    assert [goal for goal, is_met in tally.goals().items() if not is_met] == missed


@pytest.mark.parametrize("app", APPS)
def test_each_job_has_its_steps(app):
    assert jobs_of(app)
    assert all(callable(steps_of(app, job)) for job in jobs_of(app))
