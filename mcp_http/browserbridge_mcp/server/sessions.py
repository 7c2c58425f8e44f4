"""Tells an agent's conversations apart over HTTP, with nothing kept for a session.

A session's id is only a name for a conversation, which the browser keeps under the agent's id. It
grants nothing, so any node takes any id, also after a restart, and no session ever has to end.
"""

from collections.abc import Awaitable, Callable
from typing import Any

from mcp.server.streamable_http import MCP_SESSION_ID_HEADER
from mcp.shared.inbound import MCP_PROTOCOL_VERSION_HEADER
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS
from pydantic_core import from_json
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from browserbridge_mcp.core.results import as_object
from browserbridge_mcp.server.cancellation import (
    CallId,
    OpenCalls,
    cancels_on_hang_up,
    hung_up,
    run_unless,
)
from browserbridge_shared.conversations import (
    CONVERSATION_HEADER,
    CONVERSATION_RULE,
    is_conversation,
    new_conversation,
)
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.guards import Guard
from browserbridge_shared.serving import refusal_response

_CANCELLABLE = ("tools/call", "resources/read")


class ConversationGuard(Guard):
    """Goes after the bearer guard. Sets the agent's conversation, and two keys of `scope`."""

    def check(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        session = _name_in(headers, MCP_SESSION_ID_HEADER) if _has_sessions(headers) else None
        if conversation := _name_in(headers, CONVERSATION_HEADER) or session:
            scope["agent"] = scope["agent"].model_copy(update={"conversation": conversation})
        scope["session"] = session
        scope["cancels_on_hang_up"] = cancels_on_hang_up(headers)


class SessionMiddleware:
    """Goes between `JsonBodyGuard` and the SDK's stateless transport, which has no sessions.

    It hands out their ids, and ends a request when another one cancels it. Some clients only
    hang up at Ctrl+C. In a session, MCP lets that count only if the caller has said so.
    """

    def __init__(self, app: ASGIApp, calls: OpenCalls, acting_tools: list[str]) -> None:
        self.app = app
        self._calls = calls
        self._acting_tools = acting_tools

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not _has_sessions(Headers(scope=scope)):
            return await self.app(scope, receive, send)
        # `JsonBodyGuard` gives the whole body at once.
        unread = [await receive()]
        message = _message_in(unread[0].get("body", b""))

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        method, params = message.get("method"), as_object(message.get("params"))
        if method == "notifications/cancelled" and (call := _call_id(scope, params, "requestId")):
            await (await self._cancel(call))(scope, replay, send)
        elif method in _CANCELLABLE and (call := _call_id(scope, message, "id")):
            acts = params.get("name") in self._acting_tools
            await self._serve(call, acts, scope, replay, send, lambda: hung_up(receive))
        else:
            await self.app(scope, replay, _with_session(send) if method == "initialize" else send)

    async def _cancel(self, call: CallId) -> Response:
        try:
            await self._calls.cancel(call)
        except BridgeError as refusal:
            return refusal_response(refusal)
        return Response(status_code=202)

    async def _serve(
        self,
        call: CallId,
        acts: bool,
        scope: Scope,
        receive: Receive,
        send: Send,
        hang_up: Callable[[], Awaitable[None]],
    ) -> None:
        is_answering = False

        async def answer(message: Message) -> None:
            nonlocal is_answering
            is_answering = True
            await send(message)

        async def given_up() -> None:
            if scope["cancels_on_hang_up"]:
                await run_unless(hang_up(), cancelled.wait)
                if not is_answering:
                    return
            await cancelled.wait()

        with self._calls.opened(call) as cancelled:
            if acts:
                await self._calls.look_up(call)
            if not cancelled.is_set():
                await run_unless(self.app(scope, receive, answer), given_up)
        if not is_answering:
            # A cancelled request gets no response, which only an event stream can express.
            await Response(media_type="text/event-stream")(scope, receive, send)


def _has_sessions(headers: Headers) -> bool:
    """Revision 2026-07-28 has none."""
    return headers.get(MCP_PROTOCOL_VERSION_HEADER) in (None, *HANDSHAKE_PROTOCOL_VERSIONS)


def _name_in(headers: Headers, header: str) -> str | None:
    name = headers.get(header)
    if name and not is_conversation(name):
        message = f"The header {header} must be {CONVERSATION_RULE}. Nothing ran."
        raise BridgeError(ErrorCode.INVALID_TOOL_INPUT, message)
    return name or None


def _message_in(body: bytes) -> dict[str, Any]:
    """Empty for one that is malformed, which the SDK then refuses."""
    try:
        return as_object(from_json(body))
    except ValueError:
        return {}


def _call_id(scope: Scope, holder: dict[str, Any], name: str) -> CallId | None:
    request_id = holder.get(name)
    if scope["method"] != "POST" or not isinstance(request_id, str | int):
        return None
    # As in the SDK, a cancel for "7" also means the request 7.
    return CallId(scope["agent"].id, scope["session"], str(request_id))


def _with_session(send: Send) -> Send:
    async def send_with_id(message: Message) -> None:
        if message["type"] == "http.response.start" and message["status"] == 200:
            MutableHeaders(scope=message)[MCP_SESSION_ID_HEADER] = new_conversation()
        await send(message)

    return send_with_id
