"""OAuth's endpoints, none of which needs a bearer token.

The SDK's handlers serve only the metadata. Its others need client secrets in clear text, rewrite
redirect URIs, and redirect on errors, which would make this server an open redirector.
"""

from collections.abc import Awaitable, Callable
from typing import Any

from mcp.server.auth.handlers.metadata import MetadataHandler, ProtectedResourceMetadataHandler
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from browserbridge_mcp.auth.oauth import discovery, pages
from browserbridge_mcp.auth.oauth.client_documents import DocumentFetcher
from browserbridge_mcp.auth.oauth.consent_routes import ConsentRoutes
from browserbridge_mcp.auth.oauth.discovery import OAuthUrls
from browserbridge_mcp.auth.oauth.errors import OAuthError
from browserbridge_mcp.auth.oauth.registration import Registration
from browserbridge_mcp.auth.oauth.throttling import AnonymousStore
from browserbridge_mcp.auth.oauth.token_routes import TokenRoutes
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.guards import HostGuard
from browserbridge_shared.sealed_messages import CONSENT_PATH
from browserbridge_shared.serving import refusal_response
from browserbridge_shared.settings import Settings
from browserbridge_shared.store import Store

Endpoint = Callable[[Request], Awaitable[Response]]
JsonEndpoint = Callable[[Request], Awaitable[dict[str, Any]]]


def oauth_routes(settings: Settings, store: Store) -> list[BaseRoute]:
    urls = OAuthUrls.of(settings)
    if urls is None:
        return []
    anonymous = AnonymousStore(store)
    registration = Registration(settings, anonymous, DocumentFetcher())
    consent = ConsentRoutes(settings, urls, store, anonymous, registration)
    tokens = TokenRoutes(urls, store)
    resource = ProtectedResourceMetadataHandler(discovery.resource_metadata(urls)).handle
    server = MetadataHandler(discovery.server_metadata(urls)).handle

    api_endpoints: dict[str, tuple[str, Callable[..., Any]]] = {
        discovery.RESOURCE_METADATA_PATH: ("GET", resource),
        discovery.RESOURCE_METADATA_PATH + urls.mcp_path: ("GET", resource),
        discovery.SERVER_METADATA_PATH: ("GET", server),
        discovery.SERVER_METADATA_PATH + urls.mcp_path: ("GET", server),
        discovery.REGISTER_PATH: ("POST", _as_json(registration.register, 201)),
        discovery.TOKEN_PATH: ("POST", _as_json(tokens.token)),
        discovery.REVOKE_PATH: ("POST", _as_json(tokens.revoke)),
        # A client tries several, and takes anything but 404 for a broken server.
        "/.well-known/{other:path}": ("GET", Response(status_code=404)),
    }
    page_endpoints = {
        discovery.AUTHORIZE_PATH: consent.authorize,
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
