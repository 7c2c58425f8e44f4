"""JSON as we read and write it: bounded in depth, standard, compact and always valid UTF-8."""

import json
import math
import re
from typing import Any

from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode

_SURROGATE = re.compile("[\ud800-\udfff]")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def _finite(number: str) -> float:
    value = float(number)
    if not math.isfinite(value):
        raise ValueError("a number is not finite")
    return value


_decoder = json.JSONDecoder(parse_float=_finite, parse_constant=_finite)
_encoder = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def dump_json(value: Any) -> str:
    text = _encoder.encode(value)
    # A page can hold half an emoji, which UTF-8 cannot encode.
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def parse_json(text: str) -> Any:
    """Raises `invalid_json`, or `too_large` for deep nesting."""
    try:
        value = _decoder.decode(text)
    except RecursionError:
        raise _too_deep() from None
    except ValueError as error:
        raise BridgeError(ErrorCode.INVALID_JSON, f"This is not JSON: {error}.") from None
    if text.count("{") + text.count("[") > limits.JSON_DEPTH and _is_too_deep(value):
        raise _too_deep()
    return _decoder.decode(dump_json(value)) if _SURROGATE_ESCAPE.search(text) else value


def _is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(limits.JSON_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
    return bool(level)


def _too_deep() -> BridgeError:
    return BridgeError(
        ErrorCode.TOO_LARGE, f"JSON may be nested at most {limits.JSON_DEPTH} levels deep."
    )
