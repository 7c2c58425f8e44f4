"""Validates what a browser or the relay answered."""

import re
from typing import Any, TypeVar

from pydantic import ValidationError

from browserbridge_mcp.relay.link import AnswerLost
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.model import WireModel
from browserbridge_shared.page_messages import Answer

Data = TypeVar("Data", bound=WireModel)

_CUT_READ = re.compile(r"\(cut: observe cursor (\S+)\)$")
UNFINISHED_CODES = (ErrorCode.STILL_RUNNING, ErrorCode.APPROVAL_PENDING)


def read_answer(payload: dict[str, Any], answer_type: str) -> Answer:
    """Only a plain `ok: true` of the expected type, with no error beside it, is a success."""
    try:
        answer = Answer.model_validate(payload)
    except ValidationError:
        raise malformed() from None
    succeeded = payload["ok"] is True and answer.error is None and answer.type == answer_type
    failed = payload["ok"] is False and answer.error is not None
    if not (succeeded or failed):
        raise malformed()
    return answer


def data_as(model: type[Data], answer: Answer) -> Data:
    """Parses the data of a successful answer, and raises the error of a failed one."""
    raise_failure(answer)
    try:
        return model.model_validate(answer.data)
    except ValidationError:
        raise malformed() from None


def unfinished_run(answer: Answer) -> str | None:
    return answer.error.run_id if answer.error and answer.error.code in UNFINISHED_CODES else None


def raise_failure(answer: Answer) -> None:
    if answer.error is not None:
        raise BridgeError.from_body(answer.error)


def malformed() -> AnswerLost:
    return AnswerLost(
        ErrorCode.INVALID_MESSAGE,
        "The browser's answer was malformed. Its extension may need an update.",
    )


def handles_in(answer: Answer) -> list[str]:
    """The run ids, cursors and file ids that an agent may come back with."""
    data = answer.data or {}
    effects = data.get("effects")
    downloads = effects.get("downloads") if isinstance(effects, dict) else None
    found = [
        answer.error.run_id if answer.error else None,
        data.get("cursor"),
        data.get("fileId"),
        *_cursors_of(data.get("reads")),
        *_column(downloads, "id"),
        *_column(data.get("runs"), "runId"),
    ]
    return [handle for handle in found if isinstance(handle, str) and len(handle) <= 200]


def _cursors_of(reads: Any) -> list[str]:
    texts = reads[: limits.STEPS] if isinstance(reads, list) else []
    ends = (_CUT_READ.search(text[-250:]) for text in texts if isinstance(text, str))
    return [end[1] for end in ends if end]


def _column(rows: Any, name: str) -> list[Any]:
    if not isinstance(rows, list):
        return []
    return [row.get(name) for row in rows[: limits.STEPS] if isinstance(row, dict)]
