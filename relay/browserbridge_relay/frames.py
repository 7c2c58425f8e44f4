"""Frames in and out."""

from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import to_json

from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.json_text import dump_json
from browserbridge_shared.model import WireModel
from browserbridge_shared.wire import ErrorFrame, MessageFrame

Model = TypeVar("Model", bound=WireModel)


def read_as(model: type[Model], value: Any) -> Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(str(part) for part in problem["loc"]) or "frame"
        raise BridgeError(ErrorCode.INVALID_MESSAGE, f"{field}: {problem['msg']}.") from None


def read_frame(value: Any) -> MessageFrame:
    if not isinstance(value, dict) or value.get("type") != "message":
        raise BridgeError(
            ErrorCode.INVALID_MESSAGE, 'A frame is {"type":"message","payload":{"type":...}}.'
        )
    frame = read_as(MessageFrame, value)
    if not isinstance(frame.payload.get("type"), str):
        raise BridgeError(ErrorCode.INVALID_MESSAGE, "payload.type must be a string.")
    return frame


def id_of(value: Any) -> str | None:
    """The id to refuse a frame under, whatever else is wrong with it."""
    found = value.get("id") if isinstance(value, dict) else None
    return found if isinstance(found, str) and len(found) <= 200 else None


def payload_json(frame: MessageFrame) -> str:
    # Several times faster than `dump_json`, and as good for what `parse_json` has let through.
    data = to_json(frame.payload)
    # Writing JSON anew can grow it (1e9 becomes 1000000000.0) past what the recipient takes.
    if len(data) > limits.FRAME_BYTES:
        raise too_large()
    return data.decode()


def frame_text(payload_json: str, frame_id: str | None) -> str:
    named = "" if frame_id is None else f'"id":{dump_json(frame_id)},'
    return f'{{"type":"message",{named}"payload":{payload_json}}}'


def message_text(payload: dict[str, Any], frame_id: str | None = None) -> str:
    return frame_text(dump_json(payload), frame_id)


def notice_text(payload_json: str, source: str) -> str:
    return f'{{"type":"message","source":{dump_json(source)},"payload":{payload_json}}}'


def error_text(error: BridgeError, frame_id: str | None = None) -> str:
    return dump_json(ErrorFrame(id=frame_id, error=error.body).to_wire())


def byte_size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())


def too_large() -> BridgeError:
    return BridgeError(
        ErrorCode.TOO_LARGE,
        f"A frame may have at most {limits.FRAME_BYTES // limits.MIB} MiB, and "
        f"{limits.AUTH_FRAME_BYTES // limits.KIB} KiB before auth_success.",
    )


def not_text() -> BridgeError:
    return BridgeError(ErrorCode.INVALID_MESSAGE, "Send JSON in text frames, not binary ones.")
