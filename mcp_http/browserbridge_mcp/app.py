"""The MCP server over Streamable HTTP, behind its guards."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import cast

import uvicorn
from fastapi import FastAPI, Request, Response
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.routing import Mount, Route

from browserbridge_mcp.agents.bearer import BearerGuard
from browserbridge_mcp.agents.identity import Identity
from browserbridge_mcp.call import Bridge
from browserbridge_mcp.file_routes import FileRoutes
from browserbridge_mcp.mcp_server import Context, create_mcp_server
from browserbridge_mcp.oauth.routes import oauth_routes
from browserbridge_mcp.rpc import rpc_app
from browserbridge_mcp.tools.table import tools_of
from browserbridge_shared import guards, limits
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.serving import build_server, health, refusal_response
from browserbridge_shared.settings import Settings
from browserbridge_shared.store import Store


def create_app(settings: Settings) -> FastAPI:
    bridge = Bridge(settings)
    tools = tools_of(settings.tool_profile)
    transport = StreamableHTTPSessionManager(
        create_mcp_server(bridge, tools, _agent_of),
        # With no sessions, a client does not notice a restart.
        stateless=True,
        json_response=True,
        # Our guards do this for every route, and refuse with a typed error.
        security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        max_request_body_size=limits.BODY_BYTES,
    )

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with bridge.running(), transport.run():
            yield

    files = FileRoutes(bridge)
    guarded_routes = [
        Route(settings.mcp_http_path, guards.JsonBodyGuard(transport.handle_request)),
        Route("/rpc", guards.JsonBodyGuard(rpc_app(bridge, tools)), methods=["POST"]),
        Route("/files", files.post, methods=["POST"]),
        Route("/files/{file_id}", files.get),
    ]
    app = FastAPI(lifespan=lifespan, openapi_url=None, exception_handlers={BridgeError: _refuse})
    app.add_api_route("/health", health)
    app.router.routes += oauth_routes(settings, bridge.store)
    middleware = _guards(settings, bridge.store)
    app.router.routes.append(Mount("", routes=guarded_routes, middleware=middleware))
    if settings.tailscale_only:
        app.add_middleware(guards.TailnetPeerGuard)
    return app


def create_server(settings: Settings) -> uvicorn.Server:
    app = create_app(settings)
    return build_server(app, settings.mcp_http_host, settings.mcp_http_port, ws="none")


def _guards(settings: Settings, store: Store) -> list[Middleware]:
    origins = settings.mcp_http_allowed_origins
    return [
        Middleware(guards.HostGuard, settings),
        Middleware(guards.OriginGuard, origins),
        # Before the bearer guard, because a preflight carries no token.
        Middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["WWW-Authenticate", "Retry-After"],
        ),
        Middleware(BearerGuard, settings, store),
    ]


def _agent_of(context: Context) -> Identity:
    return cast(Identity, cast(Request, context.request).scope["agent"])


async def _refuse(_: Request, error: BridgeError) -> Response:
    return refusal_response(error)
