"""The relay as a server."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from fastapi import FastAPI
from starlette.routing import WebSocketRoute

from browserbridge_relay.admission import space_name
from browserbridge_relay.hub import Hub
from browserbridge_relay.pairings import Pairings
from browserbridge_relay.peer_socket import PeerSocket
from browserbridge_relay.store import open_store
from browserbridge_shared import limits
from browserbridge_shared.credentials import pairing_token
from browserbridge_shared.guards import TailnetPeerGuard, WebPageGuard
from browserbridge_shared.serving import build_server, health
from browserbridge_shared.settings import Settings


def create_app(settings: Settings) -> FastAPI:
    tokens = [pairing_token(settings), *settings.extra_pairing_tokens]
    store = open_store(settings)
    hub = Hub([space_name(token) for token in tokens], Pairings(store), settings.trusted_proxies)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with asyncio.TaskGroup() as tasks:
            expiry = tasks.create_task(hub.expire_forever())
            yield
            expiry.cancel()
        store.close()

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.add_api_route("/health", health)
    # Any path, so that a reverse proxy need not strip its prefix.
    app.router.routes.append(WebSocketRoute("/{path:path}", hub.serve))
    app.add_middleware(WebPageGuard)
    if settings.tailscale_only:
        app.add_middleware(TailnetPeerGuard)
    return app


def create_server(settings: Settings) -> uvicorn.Server:
    return build_server(
        create_app(settings),
        settings.websocket_host,
        settings.websocket_port,
        ws=PeerSocket,
        # `PeerSocket` raises this once the peer has authenticated.
        ws_max_size=limits.AUTH_FRAME_BYTES,
        ws_per_message_deflate=False,
        ws_ping_interval=limits.KEEPALIVE_SECONDS,
        ws_ping_timeout=limits.KEEPALIVE_SECONDS,
    )
