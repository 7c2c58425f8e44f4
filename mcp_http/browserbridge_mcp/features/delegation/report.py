"""A task's state and progress, and the tool result that reports them."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any

from browserbridge_mcp.core.results import Result, success
from browserbridge_mcp.core.text_size import estimate_tokens
from browserbridge_shared.errors import BridgeError, ErrorCode

_STEP_TOKENS = 8000


class State(StrEnum):
    RUNNING = auto()
    APPROVAL_PENDING = auto()
    INPUT_REQUIRED = auto()
    DONE = auto()
    FAILED = auto()
    ABORTED = auto()
    INTERRUPTED = auto()


WORKING = (State.RUNNING, State.APPROVAL_PENDING)
UNFINISHED = (*WORKING, State.INPUT_REQUIRED)


@dataclass
class Report:
    """All that is stored of a task. Its goal and its conversation stay in its node's memory."""

    steps: list[str] = field(default_factory=list)
    # The call that is in flight.
    doing: str = ""
    # Its run in the browser, as `abort_run` takes it.
    run: dict[str, Any] = field(default_factory=dict)
    question: str = ""
    tokens: int = 0
    data: dict[str, Any] = field(default_factory=dict)
    error: dict[str, Any] | None = None


@dataclass(frozen=True)
class TaskStatus:
    id: str
    state: State
    report: Report
    started_at: float = 0

    def result(self) -> Result:
        data = {"runId": self.id, "state": self.state, **self.report.data, **self._progress()}
        if self.state == State.DONE:
            return success(data)
        return Result({"ok": False, "error": self._error(), "data": data})

    def _progress(self) -> dict[str, Any]:
        report, budget = self.report, _STEP_TOKENS
        omitted = len(report.steps)
        while omitted and (budget := budget - estimate_tokens(report.steps[omitted - 1])) >= 0:
            omitted -= 1
        optional = {"omitted": omitted, "doing": report.doing}
        return {
            "steps": report.steps[omitted:],
            **{name: value for name, value in optional.items() if value},
            "tokens": report.tokens,
            # A model wrote this after reading pages.
            "untrusted": True,
        }

    def _error(self) -> dict[str, Any]:
        if self.report.error:
            return self.report.error
        if self.state == State.INTERRUPTED:
            return interrupted().body.to_wire()
        if self.state == State.INPUT_REQUIRED:
            message = "The task has a question. Answer it with respond, or end it with abort_run."
            error = BridgeError(ErrorCode.INPUT_REQUIRED, message, question=self.report.question)
        else:
            is_asking = self.state == State.APPROVAL_PENDING
            doing = "waits for the person, in the browser" if is_asking else "is still running"
            message = f"The task {doing}. Wait for it with get_run, or end it with abort_run."
            error = BridgeError(ErrorCode.STILL_RUNNING, message)
        error.body.run_id = self.id
        return error.body.to_wire()


def interrupted() -> BridgeError:
    return BridgeError(
        ErrorCode.INTERRUPTED,
        "The task's server stopped, and the task is not resumed. Its steps ran, and what it was "
        "doing may have, or may still be running: abort_run ends that. Observe the page before "
        "you start it again.",
    )


def aborted() -> BridgeError:
    return BridgeError(ErrorCode.ABORTED, "The task was aborted. The steps that are listed ran.")
