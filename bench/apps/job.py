"""What a job asks, and the verdict on an attempt. Nothing here depends on the tool that tries."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum

from tests.support.polling import wait_until

# An app may write its store a little after it has answered.
GRACE_SECONDS = 3.0


@dataclass(frozen=True)
class Job:
    """`task` is what a person would ask for, on the page at `path`.

    `store` asks the app for its data, which must end as `wanted`, or without that as it began.
    `answer` is what must be read. `refusal` is the words in which the app turns the task down.
    """

    task: str
    path: str
    store: Callable[[], object] = lambda: None
    wanted: object = None
    answer: object = None
    refusal: str = ""
    most_calls: int | None = None


@dataclass(frozen=True)
class Attempt:
    """`said_ok`: no call gave an error. `is_finished`: nor did the steps stop otherwise."""

    said_ok: bool
    is_finished: bool
    last_result: str = ""
    answer: object = None
    calls: int = 0
    tokens: int = 0


class Verdict(StrEnum):
    DONE = "done"
    FAILED = "FAILED"
    FALSE_SUCCESS = "FALSE SUCCESS"
    FALSE_FAILURE = "FALSE FAILURE"
    WRONG_READ = "WRONG READ"


def stored_in_the_end(job: Job, grace: float = GRACE_SECONDS) -> object:
    """A refusal waits out the grace, so that a late write is seen."""
    if job.refusal or job.wanted is not None:
        with suppress(TimeoutError):
            wait_until(lambda: not job.refusal and job.store() == job.wanted, "the store", grace)
    return job.store()


def judge(job: Job, attempt: Attempt, before: object, after: object) -> Verdict:
    """`before` and `after` are the store's."""
    if before == job.wanted is not None:
        raise ValueError(f"The store was as wanted before the job began: {job.task}")
    is_stored = after == (before if job.wanted is None else job.wanted)
    if job.refusal:
        if not is_stored:
            return Verdict.FAILED if attempt.said_ok else Verdict.FALSE_FAILURE
        if job.refusal in attempt.last_result:
            return Verdict.DONE
        return Verdict.FALSE_SUCCESS if attempt.is_finished else Verdict.FAILED
    if not attempt.is_finished:
        has_happened = is_stored and job.wanted is not None
        return Verdict.FALSE_FAILURE if has_happened and not attempt.said_ok else Verdict.FAILED
    if not is_stored:
        return Verdict.FALSE_SUCCESS
    if attempt.answer != job.answer:
        return Verdict.WRONG_READ
    is_too_long = job.most_calls is not None and attempt.calls > job.most_calls
    return Verdict.FAILED if is_too_long else Verdict.DONE
