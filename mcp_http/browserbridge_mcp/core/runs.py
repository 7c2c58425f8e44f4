"""Sends a batch at most once, and waits for its outcome."""

from browserbridge_mcp.core.browser import Browser
from browserbridge_mcp.relay.answers import raise_failure, unfinished_run
from browserbridge_mcp.relay.link import AnswerLost
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.page_messages import Answer, Evaluate, PerformAction


async def perform(browser: Browser, batch: PerformAction | Evaluate) -> Answer:
    try:
        answer = await browser.send(batch)
    except AnswerLost as lost:
        raise _outcome_unknown(lost, batch, browser.call.run_id) from None
    run_id = unfinished_run(answer)
    if run_id is None:
        return answer
    try:
        answer = await browser.follow(answer)
        if answer.late or (answer.error and answer.error.code == ErrorCode.RUN_NOT_FOUND):
            raise_failure(answer)
    except BridgeError as error:
        # Whatever stopped the polling, the batch had started.
        raise _outcome_unknown(error, batch, run_id) from None
    return answer


def _outcome_unknown(
    cause: BridgeError, batch: PerformAction | Evaluate, run_id: str | None
) -> BridgeError:
    if isinstance(batch, PerformAction) and batch.idempotency_key:
        advice = "Repeat this call with the same idempotencyKey: it will not run twice."
    else:
        advice = "Do not repeat it blindly: call get_run with this runId, or observe the page."
    return BridgeError(
        ErrorCode.OUTCOME_UNKNOWN,
        f"The action was sent and may have run, but its outcome was lost ({cause.body.code}). "
        f"{advice}",
        run_id=run_id,
    )
