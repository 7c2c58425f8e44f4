"""Error codes, and the one exception that carries them."""

from enum import StrEnum, auto
from typing import Any, Self

from pydantic import ConfigDict, Field

from browserbridge_shared.model import WireModel


class ErrorCode(StrEnum):
    # HTTP refusals
    UNAUTHORIZED = auto()
    FORBIDDEN_HOST = auto()
    FORBIDDEN_ORIGIN = auto()
    FORBIDDEN_PEER = auto()
    # request
    INVALID_TOOL_INPUT = auto()
    INVALID_RESOURCE_URI = auto()
    INVALID_INDEX = auto()
    INVALID_CURSOR = auto()
    INVALID_JSON = auto()
    INVALID_MESSAGE = auto()
    TOO_LARGE = auto()
    RATE_LIMITED = auto()
    INTERNAL_ERROR = auto()
    FILE_NOT_FOUND = auto()
    STORE_UNAVAILABLE = auto()
    FLOW_NOT_FOUND = auto()
    INVALID_FLOW = auto()
    WORKSPACE_NOT_FOUND = auto()
    INVALID_WORKSPACE = auto()
    # run
    STILL_RUNNING = auto()
    RUN_NOT_FOUND = auto()
    ABORTED = auto()
    # delegation
    INPUT_REQUIRED = auto()
    INTERRUPTED = auto()
    LIMIT_REACHED = auto()
    LOOP_DETECTED = auto()
    TASK_FAILED = auto()
    MODEL_UNAVAILABLE = auto()
    INVALID_MODEL_REPLY = auto()
    EXTRACTION_FAILED = auto()
    # access
    AUTH_REQUIRED = auto()
    AUTH_FAILED = auto()
    PERMISSION_DENIED = auto()
    APPROVAL_DENIED = auto()
    APPROVAL_PENDING = auto()
    STOPPED_BY_USER = auto()
    INTERRUPTED_BY_USER = auto()
    # route
    CONNECTION_FAILED = auto()
    BROWSER_UNAVAILABLE = auto()
    AMBIGUOUS_BROWSER_TARGET = auto()
    BROWSER_BUSY = auto()
    TIMEOUT = auto()
    OUTCOME_UNKNOWN = auto()
    # page
    NO_ACTIVE_TAB = auto()
    TAB_NOT_FOUND = auto()
    AMBIGUOUS_TAB = auto()
    PAGE_CHANGED = auto()
    UNSUPPORTED_PAGE = auto()
    UNSUPPORTED_ACTION = auto()
    NAVIGATION_FAILED = auto()
    DIALOG_OPEN = auto()
    SCRIPT_ERROR = auto()
    # target
    TARGET_NOT_FOUND = auto()
    STALE_REF = auto()
    AMBIGUOUS_TARGET = auto()
    TARGET_DISABLED = auto()
    TARGET_READONLY = auto()
    TARGET_OBSCURED = auto()
    OPTION_NOT_FOUND = auto()
    VALUE_NOT_KEPT = auto()
    FORM_INVALID = auto()
    EXPECTATION_FAILED = auto()
    SPEC_VIOLATED = auto()
    SPEC_NOT_CHECKED = auto()


class Checkpoint(WireModel):
    """Where a batch waits for the verdict on its specs."""

    tab_id: int
    started_at: int = Field(description="When the batch began, on the browser's clock.")


class ErrorBody(WireModel):
    """`code` is any string, because a newer peer may know codes that we do not."""

    model_config = ConfigDict(extra="allow")

    code: str
    message: str
    step: int | None = None
    run_id: str | None = None
    changed: bool | None = Field(
        default=None, description="The failed step had already altered the page."
    )
    request: str | None = Field(
        default=None, description="The write that waits for the person, or that they refused."
    )
    resumable: bool | None = Field(
        default=None, description="The call made progress, and a repeat goes on from there."
    )
    checkpoint: Checkpoint | None = None


class BridgeError(Exception):
    """A failure with a code. The message says what to do next."""

    def __init__(self, code: str, message: str, **details: Any) -> None:
        super().__init__(message)
        self.body = ErrorBody(code=code, message=message, **details)

    @classmethod
    def from_body(cls, body: ErrorBody) -> Self:
        """An error that a peer reported."""
        error = cls(body.code, body.message)
        error.body = body
        return error

    def to_result(self) -> dict[str, Any]:
        return {"ok": False, "error": self.body.to_wire()}
