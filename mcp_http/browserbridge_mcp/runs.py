"""Sends a batch at most once, and waits for its outcome."""

import asyncio

from browserbridge_mcp.answers import raise_failure
from browserbridge_mcp.call import Browser
from browserbridge_mcp.link import AnswerLost
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.page_messages import Answer, GetRun, PerformAction

_LAST_POLL_SECONDS = 0.5
# The browser holds each poll. This only keeps one that does not from being flooded.
_POLL_PAUSE_SECONDS = 0.02


async def perform(browser: Browser, batch: PerformAction) -> Answer:
    try:
        answer = await browser.ask(batch)
    except AnswerLost as lost:
        raise _outcome_unknown(lost, batch, run_id=None) from None
    run_id = _unfinished_run(answer)
    if run_id is None:
        return answer
    try:
        answer = await await_outcome(browser, answer)
        if answer.late or (answer.error and answer.error.code == ErrorCode.RUN_NOT_FOUND):
            raise_failure(answer)
    except BridgeError as error:
        # Whatever stopped the polling, the batch had started.
        raise _outcome_unknown(error, batch, run_id) from None
    return answer


async def await_outcome(browser: Browser, answer: Answer) -> Answer:
    """Polls while the answer is `still_running`, and the call has time."""
    while (run_id := _unfinished_run(answer)) and browser.call.seconds_left() > _LAST_POLL_SECONDS:
        await asyncio.sleep(_POLL_PAUSE_SECONDS)
        answer = await browser.ask(GetRun(run_id=run_id))
    return answer


def _unfinished_run(answer: Answer) -> str | None:
    error = answer.error
    return error.run_id if error and error.code == ErrorCode.STILL_RUNNING else None


def _outcome_unknown(cause: BridgeError, batch: PerformAction, run_id: str | None) -> BridgeError:
    if batch.idempotency_key:
        advice = "Repeat this call with the same idempotencyKey: it will not run twice."
    else:
        advice = "Do not repeat it blindly: call get_run, or observe the page."
    return BridgeError(
        ErrorCode.OUTCOME_UNKNOWN,
        f"The action was sent and may have run, but its outcome was lost ({cause.body.code}). "
        f"{advice}",
        run_id=run_id,
    )
