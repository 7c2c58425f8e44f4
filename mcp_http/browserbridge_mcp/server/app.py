"""The MCP server over Streamable HTTP, behind its guards."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import cast

from fastapi import FastAPI, Request, Response
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from browserbridge_mcp.auth.bearer import BearerGuard
from browserbridge_mcp.auth.identity import Identity
from browserbridge_mcp.auth.oauth.routes import oauth_routes
from browserbridge_mcp.core.tracing import RequestTracer
from browserbridge_mcp.server.cancellation import OpenCalls
from browserbridge_mcp.server.command_routes import command_routes
from browserbridge_mcp.server.file_routes import file_routes
from browserbridge_mcp.server.mcp_server import Context, create_mcp_server
from browserbridge_mcp.server.readiness import Readiness
from browserbridge_mcp.server.request_limiter import RequestLimiter
from browserbridge_mcp.server.rpc import rpc_app
from browserbridge_mcp.server.runtime import Runtime
from browserbridge_mcp.server.sessions import ConversationGuard, SessionMiddleware
from browserbridge_shared import guards, limits
from browserbridge_shared.credentials import owner_token
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.http_server import HttpServer
from browserbridge_shared.metrics_route import metrics_route
from browserbridge_shared.serving import health, refusal_response
from browserbridge_shared.settings import Settings
from browserbridge_shared.store import Store


def create_server(settings: Settings) -> HttpServer:
    bridge = Runtime(settings)
    limiter = RequestLimiter(bridge.rate_limit)
    readiness = Readiness(bridge, limiter)
    metrics = bridge.metrics
    metrics.link_up.set_function(lambda: bridge.link.is_connected)
    metrics.open_requests.set_function(limiter.open_requests)
    app: ASGIApp = guards.NoWebSocketGuard(_create_app(bridge, limiter, readiness))
    if settings.tailscale_only:
        app = guards.TailnetPeerGuard(app)
    return HttpServer(
        RequestTracer(app, metrics, settings.trusted_proxies),
        settings.mcp_http_host,
        settings.mcp_http_port,
        drain=readiness.drain,
        on_drop=lambda reason: metrics.drops.labels(reason).inc(),
    )


def _create_app(bridge: Runtime, limiter: RequestLimiter, readiness: Readiness) -> ASGIApp:
    settings = bridge.settings
    transport = StreamableHTTPSessionManager(
        create_mcp_server(bridge, _agent_of),
        # With nothing kept for a session, a client does not notice a restart.
        stateless=True,
        json_response=True,
        # On revision 2026-07-28 alone, where that is how a client cancels.
        json_cancel_on_disconnect=True,
        # Our guards do this for every route, and refuse with a typed error.
        security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        max_request_body_size=limits.BODY_BYTES,
    )

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with bridge.running(), transport.run():
            yield

    open_calls = OpenCalls(bridge.store)
    acting_tools = [name for name, tool in bridge.tools.items() if not tool.read_only]

    def with_sessions(app: ASGIApp) -> ASGIApp:
        return guards.JsonBodyGuard(SessionMiddleware(app, open_calls, acting_tools))

    def allow_cancels(scope: Scope, refusal: ASGIApp) -> ASGIApp:
        """A session that is over its limits, or whose server drains, can still stop its calls."""
        in_session = scope["path"] == settings.mcp_http_path and scope["session"]
        return with_sessions(refusal) if in_session else refusal

    guarded_routes = [
        Route(settings.mcp_http_path, with_sessions(transport.handle_request)),
        Route("/rpc", guards.JsonBodyGuard(rpc_app(bridge)), methods=["POST"]),
        *file_routes(bridge),
        *command_routes(bridge),
    ]
    app = FastAPI(lifespan=lifespan, openapi_url=None, exception_handlers={BridgeError: _refuse})
    app.add_api_route("/health", health)
    app.add_api_route("/ready", readiness.answer)
    app.router.routes.append(
        metrics_route(bridge.metrics.registry, settings, owner_token(settings))
    )
    app.router.routes += oauth_routes(settings, bridge.store)
    middleware = [*_guards(settings, bridge.store), Middleware(limiter.guard, allow_cancels)]
    guarded = Router(guarded_routes, middleware=middleware)
    app.mount("", guarded)

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        # A call passes the same guards, and is spared FastAPI's layers and the open routes.
        is_call = scope.get("path") in (settings.mcp_http_path, "/rpc")
        await (guarded if is_call else app)(scope, receive, send)

    return route


def _guards(settings: Settings, store: Store) -> list[Middleware]:
    origins = settings.mcp_http_allowed_origins
    cors = Middleware(
        CORSMiddleware,
        allow_origins=origins,
        allow_methods=["GET", "POST", "DELETE"],
        allow_headers=["*"],
        expose_headers=["WWW-Authenticate", "Retry-After", "X-Request-Id", "Mcp-Session-Id"],
    )
    return [
        Middleware(guards.HostGuard, settings),
        Middleware(guards.OriginGuard, origins),
        # Before the bearer guard, because a preflight carries no token.
        *([cors] if origins else []),
        Middleware(BearerGuard, settings, store),
        Middleware(ConversationGuard),
    ]


def _agent_of(context: Context) -> Identity:
    return cast(Identity, cast(Request, context.request).scope["agent"])


async def _refuse(_: Request, error: BridgeError) -> Response:
    return refusal_response(error)
