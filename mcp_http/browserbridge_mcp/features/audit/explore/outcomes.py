"""What the error of a batch means for its step, and for the call."""

from browserbridge_mcp.features.audit.explore.agenda import LOAD, Agenda
from browserbridge_mcp.features.audit.record import RunningStep, StepRecord
from browserbridge_shared.errors import ErrorBody, ErrorCode
from browserbridge_shared.page_messages import Answer

OUT_OF_REACH = (ErrorCode.STALE_REF, ErrorCode.TARGET_NOT_FOUND, ErrorCode.TARGET_OBSCURED)
REFUSALS = (ErrorCode.FORM_INVALID, ErrorCode.VALUE_NOT_KEPT, ErrorCode.TARGET_DISABLED)
CUT_SHORT = (ErrorCode.ABORTED, ErrorCode.OUTCOME_UNKNOWN)
PAGE_STUCK = (
    ErrorCode.TIMEOUT, ErrorCode.DIALOG_OPEN, ErrorCode.UNSUPPORTED_PAGE, ErrorCode.PAGE_CHANGED,
    ErrorCode.NAVIGATION_FAILED,
)  # fmt: skip
_ENDS_THE_CALL = (
    ErrorCode.STOPPED_BY_USER, ErrorCode.INTERRUPTED_BY_USER, ErrorCode.APPROVAL_DENIED,
    ErrorCode.PERMISSION_DENIED, ErrorCode.TAB_NOT_FOUND, ErrorCode.BROWSER_BUSY,
    ErrorCode.RATE_LIMITED, ErrorCode.INVALID_MESSAGE,
)  # fmt: skip


def ends_the_call(error: ErrorBody | None) -> bool:
    return error is not None and error.code in _ENDS_THE_CALL


def may_have_run(answer: Answer) -> bool:
    error = answer.error
    if error is None:
        return True
    return error.step is not None and (bool(answer.data) or error.code == ErrorCode.STOPPED_BY_USER)


def new_step(agenda: Agenda, running: RunningStep, error: ErrorBody | None) -> StepRecord:
    action_id = running.action_id or LOAD
    return StepRecord(
        action_id=action_id,
        what="load the page" if action_id == LOAD else agenda.action(action_id).what,
        url=running.url,
        outcome=error.code if error else "ok",
        reason=error.message if error else None,
        allowed=running.allowed,
        wrote="writes" in running.allowed and error is not None and error.code in CUT_SHORT,
    )
