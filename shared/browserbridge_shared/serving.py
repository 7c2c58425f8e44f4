"""The JSON responses that both HTTP servers give: results, refusals, health and readiness."""

from typing import Any

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.json_text import dump_json
from browserbridge_shared.sliding_window import WINDOW_SECONDS

_JSON = "application/json"

_STATUS: dict[str, int] = {
    ErrorCode.INVALID_TOOL_INPUT: 400,
    ErrorCode.UNAUTHORIZED: 401,
    ErrorCode.FORBIDDEN_HOST: 403,
    ErrorCode.FORBIDDEN_ORIGIN: 403,
    ErrorCode.FORBIDDEN_PEER: 403,
    ErrorCode.PERMISSION_DENIED: 403,
    ErrorCode.FILE_NOT_FOUND: 404,
    ErrorCode.TIMEOUT: 408,
    ErrorCode.AMBIGUOUS_BROWSER_TARGET: 409,
    ErrorCode.TOO_LARGE: 413,
    ErrorCode.RATE_LIMITED: 429,
    ErrorCode.INTERNAL_ERROR: 500,
    ErrorCode.STORE_UNAVAILABLE: 503,
}
_BAD_GATEWAY = 502
_HEADERS = {
    401: {"WWW-Authenticate": 'Bearer realm="browserbridge"'},
    429: {"Retry-After": str(WINDOW_SECONDS)},
}


class _Refusal(Response):
    """Leaves its code in `scope["refusal"]`, for whoever counts."""

    code: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["refusal"] = self.code
        await super().__call__(scope, receive, send)


def json_response(result: dict[str, Any], status: int = 200) -> Response:
    return Response(dump_json(result), status, _HEADERS.get(status), _JSON)


def refusal_response(error: BridgeError, status: int | None = None) -> Response:
    """An error's `retryAfterSeconds` is also its `Retry-After`."""
    status = status or _STATUS.get(error.body.code, _BAD_GATEWAY)
    response = _Refusal(dump_json(error.to_result()), status, _HEADERS.get(status), _JSON)
    response.code = error.body.code
    if isinstance(seconds := getattr(error.body, "retryAfterSeconds", None), int):
        response.headers["Retry-After"] = str(seconds)
    return response


async def health() -> Response:
    return json_response({"ok": True})


def readiness(checks: dict[str, bool]) -> Response:
    if failing := [name for name, passes in checks.items() if not passes]:
        return json_response({"ok": False, "failing": failing}, 503)
    return json_response({"ok": True})
