"""The routes that need no bearer token."""

from collections.abc import Awaitable, Callable
from typing import Any

from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from browserbridge_mcp.auth.oauth import discovery, pages
from browserbridge_mcp.auth.oauth import urls as paths
from browserbridge_mcp.auth.oauth.client_documents import DocumentFetcher
from browserbridge_mcp.auth.oauth.consent_routes import ConsentRoutes
from browserbridge_mcp.auth.oauth.errors import OAuthError
from browserbridge_mcp.auth.oauth.registration import Registration
from browserbridge_mcp.auth.oauth.throttling import ConcurrencyLimit
from browserbridge_mcp.auth.oauth.token_routes import TokenRoutes
from browserbridge_mcp.auth.oauth.urls import OAuthUrls
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.guards import HostGuard
from browserbridge_shared.sealed_messages import CONSENT_PATH
from browserbridge_shared.serving import refusal_response
from browserbridge_shared.settings import Settings
from browserbridge_shared.store import Store

Endpoint = Callable[[Request], Awaitable[Response]]
JsonEndpoint = Callable[[Request], Awaitable[dict[str, Any]]]


def oauth_routes(settings: Settings, store: Store) -> list[BaseRoute]:
    addresses = OAuthUrls.of(settings)
    if addresses is None:
        return []
    concurrency = ConcurrencyLimit()
    registration = Registration(settings, store, concurrency, DocumentFetcher())
    consent = ConsentRoutes(settings, addresses, store, concurrency, registration)
    tokens = TokenRoutes(addresses, store)
    resource = _fixed(discovery.resource_metadata(addresses))
    server = _fixed(discovery.server_metadata(addresses))

    api_endpoints = {
        paths.RESOURCE_METADATA_PATH: ("GET", resource),
        paths.RESOURCE_METADATA_PATH + addresses.mcp_path: ("GET", resource),
        paths.SERVER_METADATA_PATH: ("GET", server),
        paths.SERVER_METADATA_PATH + addresses.mcp_path: ("GET", server),
        paths.REGISTER_PATH: ("POST", _as_json(registration.register, 201)),
        paths.TOKEN_PATH: ("POST", _as_json(tokens.token)),
        paths.REVOKE_PATH: ("POST", _as_json(tokens.revoke)),
        # A client tries several, and takes anything but 404 for a broken server.
        "/.well-known/{other:path}": ("GET", _not_found),
    }
    page_endpoints = {
        paths.AUTHORIZE_PATH: consent.authorize,
        CONSENT_PATH + "/{id}": consent.page,
        CONSENT_PATH + "/{id}/state": consent.state,
    }
    host = Middleware(HostGuard, settings)
    # Any page may call what takes no cookie. None may read what does.
    cors = Middleware(
        CORSMiddleware, allow_origins=["*"], allow_methods=["GET", "POST"], allow_headers=["*"]
    )
    return [
        *(
            Route(path, endpoint, methods=[method, "OPTIONS"], middleware=[host, cors])
            for path, (method, endpoint) in api_endpoints.items()
        ),
        *(Route(path, _as_page(page), middleware=[host]) for path, page in page_endpoints.items()),
    ]


def _fixed(document: dict[str, Any]) -> Endpoint:
    async def serve(_: Request) -> Response:
        return JSONResponse(document, headers={"Cache-Control": "max-age=300"})

    return serve


async def _not_found(_: Request) -> Response:
    return Response(status_code=404)


def _as_json(endpoint: JsonEndpoint, status: int = 200) -> Endpoint:
    async def serve(request: Request) -> Response:
        headers = {"Cache-Control": "no-store"}
        if request.method != "POST":
            return Response(status_code=204, headers={"Allow": "POST, OPTIONS"})
        try:
            return JSONResponse(await endpoint(request), status, headers)
        except BridgeError as error:
            return refusal_response(error)
        except OAuthError as error:
            request.scope["refusal"] = error.code
            if error.code != "invalid_client":
                return JSONResponse(error.to_wire(), 400, headers)
            headers["WWW-Authenticate"] = 'Basic realm="browserbridge"'
            return JSONResponse(error.to_wire(), 401, headers)

    return serve


def _as_page(endpoint: Endpoint) -> Endpoint:
    async def serve(request: Request) -> Response:
        try:
            response = await endpoint(request)
        except OAuthError as error:
            request.scope["refusal"] = error.code
            response = pages.refusal(error.description, 400)
        except BridgeError as error:
            request.scope["refusal"] = error.body.code
            plain = refusal_response(error)
            response = pages.refusal(error.body.message, plain.status_code)
            if wait := plain.headers.get("Retry-After"):
                response.headers["Retry-After"] = wait
        response.headers.update(pages.HEADERS)
        return response

    return serve
