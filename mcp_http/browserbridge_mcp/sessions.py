"""Tells an agent's conversations apart over HTTP, with nothing kept on the server.

A session's id is only a name for a conversation, which the browser keeps under the agent's id. It
grants nothing, so any node takes any id, also after a restart, and no session ever has to end.
"""

from typing import Any

from mcp.server.streamable_http import MCP_SESSION_ID_HEADER
from mcp.shared.inbound import MCP_PROTOCOL_VERSION_HEADER
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from browserbridge_shared.conversations import (
    CONVERSATION_HEADER,
    CONVERSATION_RULE,
    is_conversation,
    new_conversation,
)
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.json_text import parse_json
from browserbridge_shared.serving import refusal_response


class ConversationGuard:
    """Goes after the bearer guard. Sets `scope["session"]`, and the agent's conversation."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        try:
            session = _name_in(headers, MCP_SESSION_ID_HEADER) if _has_sessions(headers) else None
            conversation = _name_in(headers, CONVERSATION_HEADER) or session
        except BridgeError as refusal:
            return await refusal_response(refusal)(scope, receive, send)
        scope["session"] = session
        if conversation:
            scope["agent"] = scope["agent"].model_copy(update={"conversation": conversation})
        await self.app(scope, receive, send)


class Sessions:
    """Goes between `JsonBodyGuard` and the SDK's stateless transport, which has no sessions."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not _has_sessions(Headers(scope=scope)):
            return await self.app(scope, receive, send)
        # `JsonBodyGuard` gives the whole body at once.
        unread = [await receive()]
        body = unread[0].get("body", b"")

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        if _params_of("initialize", body) is not None:
            send = _with_new_session(send)
        await self.app(scope, replay, send)


def _has_sessions(headers: Headers) -> bool:
    """Revision 2026-07-28 has none."""
    return headers.get(MCP_PROTOCOL_VERSION_HEADER) in (None, *HANDSHAKE_PROTOCOL_VERSIONS)


def _name_in(headers: Headers, header: str) -> str | None:
    name = headers.get(header)
    if name and not is_conversation(name):
        message = f"The header {header} must be {CONVERSATION_RULE}. Nothing ran."
        raise BridgeError(ErrorCode.INVALID_TOOL_INPUT, message)
    return name or None


def _params_of(method: str, body: bytes) -> dict[str, Any] | None:
    """None if the body is any other message. The SDK refuses one that is malformed."""
    # Spares a tool's call a second parse. Some encoders escape a slash.
    if method.rpartition("/")[2].encode() not in body:
        return None
    try:
        message = parse_json(body.decode("utf-8-sig", "replace"))
    except BridgeError:
        return None
    if not isinstance(message, dict) or message.get("method") != method:
        return None
    params = message.get("params")
    return params if isinstance(params, dict) else None


def _with_new_session(send: Send) -> Send:
    async def send_with_id(message: Message) -> None:
        if message["type"] == "http.response.start" and message["status"] == 200:
            MutableHeaders(scope=message)[MCP_SESSION_ID_HEADER] = new_conversation()
        await send(message)

    return send_with_id
