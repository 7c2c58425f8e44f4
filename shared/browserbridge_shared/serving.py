"""What both HTTP servers have in common."""

from typing import Any

import uvicorn
from starlette.responses import Response
from starlette.types import ASGIApp

from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.failed_auths import WINDOW_SECONDS
from browserbridge_shared.json_text import dump_json

_SHUTDOWN_SECONDS = 3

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


def json_response(result: dict[str, Any], status: int = 200) -> Response:
    return Response(dump_json(result), status, _HEADERS.get(status), "application/json")


def refusal_response(error: BridgeError) -> Response:
    return json_response(error.to_result(), _STATUS.get(error.body.code, _BAD_GATEWAY))


async def health() -> Response:
    return json_response({"ok": True})


def build_server(app: ASGIApp, host: str, port: int, **options: Any) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        host=host,
        port=port,
        lifespan="on",
        # The guards must see the real peer.
        proxy_headers=False,
        server_header=False,
        # Below `warning`, uvicorn logs URLs and frames, and a token can be in either.
        log_level="warning",
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        **options,
    )
    return uvicorn.Server(config)
