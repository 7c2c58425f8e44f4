"""`POST /rpc`: the tool table as JSON-RPC 2.0. The method is a tool, and the result is its result.

An action runs only as a request of its own that has an id. A notification's outcome would reach
nobody, and the calls of a batch have no order.
"""

import asyncio
from collections.abc import Callable
from typing import Any

from mcp.types import INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from browserbridge_mcp.auth.identity import Identity
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.dispatch import call_tool, describe_meant_tool
from browserbridge_mcp.core.results import Json
from browserbridge_mcp.server.cancellation import run_request
from browserbridge_mcp.server.runtime import Runtime
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.json_text import dump_json, parse_json
from browserbridge_shared.run_ids import RUN_ID_HEADER, is_run_id
from browserbridge_shared.serving import json_response, refusal_response

BATCH_CALLS = 20

_CODES = {
    PARSE_ERROR: ErrorCode.INVALID_JSON,
    INVALID_REQUEST: ErrorCode.INVALID_MESSAGE,
    METHOD_NOT_FOUND: ErrorCode.INVALID_TOOL_INPUT,
}
_SHAPE = 'A request looks like {"jsonrpc":"2.0","id":1,"method":"observe","params":{}}.'


def rpc_app(bridge: Runtime) -> ASGIApp:
    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        run_id = request.headers.get(RUN_ID_HEADER)
        if run_id is not None and not is_run_id(run_id):
            message = f"The header {RUN_ID_HEADER} must be r and 9 to 20 digits. Nothing ran."
            refusal = BridgeError(ErrorCode.INVALID_TOOL_INPUT, message)
            return await refusal_response(refusal)(scope, receive, send)
        handler, body = _RpcHandler(bridge, scope["agent"], run_id), await request.body()

        async def serve() -> None:
            response = await handler.respond(body, scope["count_call"])
            await response(scope, receive, send)

        await run_request(serve(), scope, receive)

    return app


class _RpcHandler:
    def __init__(self, bridge: Runtime, agent: Identity, run_id: str | None) -> None:
        self._bridge = bridge
        self._tools = bridge.tools
        self._agent = agent
        self._run_id = run_id

    async def respond(self, body: bytes, count_call: Callable[[], None]) -> Response:
        try:
            message = parse_json(body.decode("utf-8-sig"))
        except UnicodeDecodeError:
            return json_response(_error(None, PARSE_ERROR, "The body is not UTF-8."))
        except BridgeError as error:
            return json_response(_error(None, PARSE_ERROR, f"{error.body.message} {_SHAPE}"))
        if isinstance(message, list):
            return await self._respond_to_batch(message, count_call)
        reply = await self._reply(message, in_batch=False)
        if reply is None:
            return Response(status_code=204)
        # Whoever sends a notification reads the status alone.
        return json_response(reply, 400 if _is_notification(message) else 200)

    async def _respond_to_batch(self, batch: list[Any], count_call: Callable[[], None]) -> Response:
        if not 1 <= len(batch) <= BATCH_CALLS:
            message = f"A batch holds 1 to {BATCH_CALLS} requests. Nothing ran."
            return json_response(_error(None, INVALID_REQUEST, message))
        try:
            # The guard has counted the first.
            for _ in batch[1:]:
                count_call()
        except BridgeError as refusal:
            return refusal_response(refusal)
        # Side by side, so that a batch takes no longer than one call may.
        replies = await asyncio.gather(*(self._reply(entry, in_batch=True) for entry in batch))
        answered = [reply for reply in replies if reply is not None]
        if not answered:
            return Response(status_code=204)
        return Response(dump_json(answered), media_type="application/json")

    async def _reply(self, request: Any, in_batch: bool) -> Json | None:
        request_id = request.get("id") if isinstance(request, dict) else None
        if not _is_id(request_id):
            return _error(None, INVALID_REQUEST, "The id must be a string or a number.")
        if not _is_request(request):
            return _error(request_id, INVALID_REQUEST, _SHAPE)

        tool = self._tools.get(request["method"])
        if tool is None:
            offered = {name: one for name, one in self._tools.items() if one.is_for(self._agent)}
            message = f"There is no such method. The methods are the tools: {', '.join(offered)}."
            message += describe_meant_tool(offered, request["method"], request.get("params"))
            wants_reply = not (in_batch and _is_notification(request))
            return _error(request_id, METHOD_NOT_FOUND, message) if wants_reply else None
        if _is_notification(request):
            message = "Give this request an id, or its outcome would reach nobody. Nothing ran."
            return None if tool.read_only else _error(None, INVALID_REQUEST, message)
        if in_batch and not tool.read_only:
            message = (
                "A batch has no order, so it takes only tools that read. Nothing ran for this "
                "request: send it alone, and put several actions in the steps of one act."
            )
            return _error(request_id, INVALID_REQUEST, message)

        call = Call(self._bridge, self._agent)
        call.wanted_run_id = self._run_id
        with call.cancellable():
            result = await call_tool(self._tools, call, tool.name, request.get("params") or {})
        image = {"image": result.image.to_wire()} if result.image else {}
        return {"jsonrpc": "2.0", "id": request_id, "result": result.body | image}


def _is_id(value: object) -> bool:
    return value is None or type(value) in (str, int, float)


def _is_request(value: object) -> bool:
    return (
        isinstance(value, dict)
        and value.get("jsonrpc") == "2.0"
        and isinstance(value.get("method"), str)
        and isinstance(value.get("params"), dict | list | None)
        # Arguments put beside `params` by mistake would be dropped, and the call run without them.
        and value.keys() <= {"jsonrpc", "id", "method", "params"}
    )


def _is_notification(value: Any) -> bool:
    return _is_request(value) and "id" not in value


def _error(request_id: object, code: int, message: str) -> Json:
    error = {"code": code, "message": message, "data": {"code": _CODES[code]}}
    return {"jsonrpc": "2.0", "id": request_id, "error": error}
