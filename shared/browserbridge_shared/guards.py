"""Network guards: ASGI middleware that lets a request pass, or refuses it with a typed error."""

import asyncio
import re
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from browserbridge_shared import addresses, limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.json_text import parse_json
from browserbridge_shared.serving import refusal_response
from browserbridge_shared.settings import Settings

_HOST_HEADER = re.compile(r"(?:([a-z0-9_.-]+)|\[([0-9a-f:.]+)\])(?::[0-9]{1,5})?")
_EXTENSION_SCHEMES = ("chrome-extension://", "moz-extension://", "safari-web-extension://")
_BODY_SECONDS = 60


class Guard:
    """Judges a request or a WebSocket handshake by its head."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    def check(self, scope: Scope) -> None:
        """Raises the refusal."""
        raise NotImplementedError

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.app
        if scope["type"] != "lifespan":
            try:
                self.check(scope)
            except BridgeError as refusal:
                app = refusal_response(refusal)
        await app(scope, receive, send)


class TailnetPeerGuard(Guard):
    """Admits this machine and the tailnet. Forwarded addresses can only count against a peer."""

    def check(self, scope: Scope) -> None:
        hops = [addresses.socket_address(scope), *addresses.forwarded_addresses(scope)]
        inside = all(addresses.is_loopback(hop) or addresses.is_tailnet(hop) for hop in hops)
        if not inside or "tailscale-funnel-request" in Headers(scope=scope):
            raise BridgeError(
                ErrorCode.FORBIDDEN_PEER,
                "This server takes only its own machine and its tailnet, and no Funnel traffic. "
                "See BROWSERBRIDGE_TAILSCALE_ONLY.",
            )


class HostGuard(Guard):
    """Stops DNS rebinding."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        super().__init__(app)
        self._settings = settings

    def check(self, scope: Scope) -> None:
        hosts = Headers(scope=scope).getlist("host")
        if len(hosts) != 1 or not allows_host(self._settings, hosts[0].lower()):
            raise BridgeError(
                ErrorCode.FORBIDDEN_HOST,
                "This Host is not allowed. Add it to MCP_HTTP_ALLOWED_HOSTS.",
            )


def allows_host(settings: Settings, header: str) -> bool:
    match = _HOST_HEADER.fullmatch(header)
    if not match:
        return False
    name = (match[1] or match[2]).removesuffix(".")
    if settings.public_url and name == urlsplit(settings.public_url).hostname:
        return True
    if {header, f"[{name}]" if match[2] else name} & set(settings.mcp_http_allowed_hosts):
        return True
    if name.endswith(".ts.net") or addresses.is_tailnet(name):
        return settings.mcp_http_allow_tailscale_hosts
    return name.endswith(".local") and settings.mcp_http_allow_local_hosts


class OriginGuard(Guard):
    """Admits programs, which send no Origin, and the listed origins."""

    def __init__(self, app: ASGIApp, allowed: list[str]) -> None:
        super().__init__(app)
        self._allowed = allowed

    def check(self, scope: Scope) -> None:
        origins = Headers(scope=scope).getlist("origin")
        if any(origin.lower() not in self._allowed for origin in origins):
            raise BridgeError(
                ErrorCode.FORBIDDEN_ORIGIN,
                "This Origin is not allowed. Add it to MCP_HTTP_ALLOWED_ORIGINS.",
            )


class WebPageGuard(Guard):
    """Admits programs and extensions, and no web page."""

    def check(self, scope: Scope) -> None:
        origins = Headers(scope=scope).getlist("origin")
        if not all(origin.startswith(_EXTENSION_SCHEMES) for origin in origins):
            raise BridgeError(
                ErrorCode.FORBIDDEN_ORIGIN,
                "A web page cannot connect to the relay. Use the extension, or send no Origin.",
            )


class NoWebSocketGuard(Guard):
    """For the MCP server's port, which is easily taken for the relay's."""

    def check(self, scope: Scope) -> None:
        if Headers(scope=scope).get("upgrade", "").lower() == "websocket":
            raise BridgeError(
                ErrorCode.INVALID_TOOL_INPUT,
                "This is the MCP server, which takes no WebSocket. An extension connects to the "
                "relay (WEBSOCKET_PORT, 8787 by default), and an MCP client uses Streamable HTTP.",
            )


class JsonBodyGuard:
    """Bounds a body's size, depth and time. Broken JSON is left to JSON-RPC's own parse error."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            body = await _read_body(scope, receive)
            _refuse_deep_json(body)
        except BridgeError as refusal:
            return await refusal_response(refusal)(scope, receive, send)
        except ClientDisconnect:
            return None
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await self.app(scope, replay, send)


async def _read_body(scope: Scope, receive: Receive) -> bytes:
    _check_body_size(int(Headers(scope=scope).get("content-length", 0)))
    body, has_more = bytearray(), True
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            while has_more:
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise ClientDisconnect
                body += message.get("body", b"")
                _check_body_size(len(body))
                has_more = message.get("more_body", False)
    except TimeoutError:
        raise BridgeError(ErrorCode.TIMEOUT, f"Send the body within {_BODY_SECONDS} s.") from None
    return bytes(body)


def _check_body_size(size: int) -> None:
    if size > limits.BODY_BYTES:
        raise BridgeError(
            ErrorCode.TOO_LARGE,
            f"A request body may have at most {limits.BODY_BYTES // limits.MIB} MiB. "
            "Send a large file with POST /files.",
        )


def _refuse_deep_json(body: bytes) -> None:
    # Most bodies have too few brackets to be deep, and need not be parsed twice.
    if body.count(b"{") + body.count(b"[") <= limits.JSON_DEPTH:
        return
    try:
        parse_json(body.decode("utf-8-sig", "replace"))
    except BridgeError as error:
        if error.body.code == ErrorCode.TOO_LARGE:
            raise
