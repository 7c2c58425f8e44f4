"""The relay as a server."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import partial

from fastapi import FastAPI
from starlette.responses import Response
from starlette.types import Scope

from browserbridge_relay.authentication import space_name
from browserbridge_relay.hub import Hub
from browserbridge_relay.metrics import CountRefusals, add_state_metrics
from browserbridge_relay.pairings import Pairings
from browserbridge_relay.peer_socket import PeerSocket
from browserbridge_relay.peer_table import PEERS_PER_NODE
from browserbridge_relay.reasons import Drop
from browserbridge_relay.store import open_store
from browserbridge_shared import limits
from browserbridge_shared.addresses import client_address
from browserbridge_shared.credentials import pairing_token
from browserbridge_shared.guards import Guard, TailnetPeerGuard, WebPageGuard
from browserbridge_shared.http_server import HttpServer
from browserbridge_shared.metrics_route import metrics_route
from browserbridge_shared.serving import health, readiness
from browserbridge_shared.settings import Settings
from browserbridge_shared.store import Store

# Open files that are kept for strangers, the store and the bus.
_SPARE_FILES = 3000


def create_server(settings: Settings) -> HttpServer:
    tokens = [pairing_token(settings), *settings.extra_pairing_tokens]
    store = open_store(settings)
    guard_types: list[type[Guard]] = [WebPageGuard]
    if settings.tailscale_only:
        guard_types.insert(0, TailnetPeerGuard)

    def check_handshake(scope: Scope) -> str:
        for guard in guards:
            guard.check(scope)
        return client_address(scope, settings.trusted_proxies)

    space_names = [space_name(token) for token in tokens]
    hub = Hub(space_names, Pairings(store), settings.nats_url, check_handshake)
    add_state_metrics(hub)
    app = _create_app(hub, store)
    app.router.routes.append(metrics_route(hub.telemetry.registry, settings, tokens[0]))
    guards = [guard_type(app) for guard_type in guard_types]
    for guard_type in reversed(guard_types):
        app.add_middleware(guard_type)
    app.add_middleware(CountRefusals, hub.telemetry, settings.trusted_proxies)
    return HttpServer(
        app,
        settings.websocket_host,
        settings.websocket_port,
        drain=partial(hub.drain, _drain_seconds(settings)),
        on_drop=lambda reason: hub.telemetry.report(Drop(reason)),
        # On any path, so that a reverse proxy need not strip its prefix.
        websocket=partial(PeerSocket, hub),
    )


def _create_app(hub: Hub, store: Store) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        hub.router.peer_table.capacity = _capacity()
        with closing(store):
            async with hub.running():
                yield

    async def ready() -> Response:
        return readiness(hub.checks())

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.add_api_route("/health", health)
    app.add_api_route("/ready", ready)
    return app


def _drain_seconds(settings: Settings) -> float:
    """A browser answers within the request's timeout, if only to say that it is still at work."""
    return min(settings.request_timeout_ms / 1000 + 2, limits.CALL_SECONDS)


def _capacity() -> int:
    if sys.platform == "win32":
        return PEERS_PER_NODE
    import resource

    files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    if files == resource.RLIM_INFINITY:
        return PEERS_PER_NODE
    return min(max(files - _SPARE_FILES, files // 2), PEERS_PER_NODE)
