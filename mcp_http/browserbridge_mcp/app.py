"""The MCP server over Streamable HTTP, behind its guards."""

import asyncio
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

from browserbridge_mcp.call import Bridge
from browserbridge_mcp.file_routes import FileRoutes
from browserbridge_mcp.mcp_server import Context, create_mcp_server
from browserbridge_mcp.tools.table import tools_of
from browserbridge_shared import guards, limits
from browserbridge_shared.credentials import owner_token, tokens_match
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.page_messages import Agent
from browserbridge_shared.serving import build_server, health, refusal_response
from browserbridge_shared.settings import Settings

OWNER = Agent(id="owner", name="owner")


def create_app(settings: Settings) -> FastAPI:
    bridge = Bridge(settings)
    transport = StreamableHTTPSessionManager(
        create_mcp_server(bridge, tools_of(settings.tool_profile), _agent_of),
        # With no sessions, a client does not notice a restart.
        stateless=True,
        json_response=True,
        # Our guards do this for every route, and refuse with a typed error.
        security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        max_request_body_size=limits.BODY_BYTES,
    )

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with transport.run(), asyncio.TaskGroup() as tasks:
            link = tasks.create_task(bridge.link.run_forever())
            sweep = tasks.create_task(bridge.files.sweep_forever())
            yield
            link.cancel()
            sweep.cancel()

    files = FileRoutes(bridge)
    guarded_routes = [
        Route(settings.mcp_http_path, guards.JsonBodyGuard(transport.handle_request)),
        Route("/files", files.post, methods=["POST"]),
        Route("/files/{file_id}", files.get),
    ]
    app = FastAPI(lifespan=lifespan, openapi_url=None, exception_handlers={BridgeError: _refuse})
    app.add_api_route("/health", health)
    app.router.routes.append(Mount("", routes=guarded_routes, middleware=_guards(settings)))
    if settings.tailscale_only:
        app.add_middleware(guards.TailnetPeerGuard)
    return app


def create_server(settings: Settings) -> uvicorn.Server:
    app = create_app(settings)
    return build_server(app, settings.mcp_http_host, settings.mcp_http_port, ws="none")


def _guards(settings: Settings) -> list[Middleware]:
    token = owner_token(settings)
    origins = settings.mcp_http_allowed_origins

    def identify(offered: str) -> Agent | None:
        return OWNER if tokens_match(offered, token) else None

    return [
        Middleware(guards.HostGuard, settings),
        Middleware(guards.OriginGuard, origins),
        # Before the bearer guard, because a preflight carries no token.
        Middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
        ),
        Middleware(guards.BearerGuard, identify),
    ]


def _agent_of(context: Context) -> Agent:
    return cast(Agent, cast(Request, context.request).scope["agent"])


async def _refuse(_: Request, error: BridgeError) -> Response:
    return refusal_response(error)
