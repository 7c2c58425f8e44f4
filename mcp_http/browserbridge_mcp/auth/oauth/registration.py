"""Registers clients (RFC 7591), and looks up those whose id is the URL of a metadata document."""

import secrets
import time
from typing import Any

from sqlalchemy import Row
from starlette.requests import Request

from browserbridge_mcp.auth.oauth import clients
from browserbridge_mcp.auth.oauth.client_documents import DocumentFetcher, is_document_url
from browserbridge_mcp.auth.oauth.clients import Client
from browserbridge_mcp.auth.oauth.discovery import AUTH_METHODS, GRANT_TYPES, SCOPES
from browserbridge_mcp.auth.oauth.errors import OAuthError
from browserbridge_mcp.auth.oauth.parameters import read_body
from browserbridge_mcp.auth.oauth.throttling import AnonymousStore, NetworkRateLimit, network_of
from browserbridge_shared.credentials import new_token, secret_hash
from browserbridge_shared.settings import Settings

DOCUMENT_FRESH_SECONDS = 600


class Registration:
    def __init__(
        self, settings: Settings, store: AnonymousStore, documents: DocumentFetcher
    ) -> None:
        self._settings = settings
        self._store = store
        self._documents = documents
        self._rate_limit = NetworkRateLimit("registrations")

    async def register(self, request: Request) -> dict[str, Any]:
        network = network_of(request.scope, self._settings)
        self._rate_limit.count(network)
        metadata = clients.parse_metadata(await read_body(request))
        # The answer tells the client what it got in place of what we do not offer.
        method = next((name for name in metadata.auth_methods if name in AUTH_METHODS), "none")
        secret = None if method == "none" else new_token()
        client = Client(
            f"client-{secrets.token_hex(16)}",
            metadata.shown_name,
            metadata.redirect_uris,
            secret_hash(secret) if secret else None,
        )
        await self._store.write(network, lambda each: clients.save(each, client, network))
        return {
            "client_id": client.id,
            "client_id_issued_at": int(time.time()),
            **({"client_secret": secret, "client_secret_expires_at": 0} if secret else {}),
            "client_name": client.name,
            "redirect_uris": client.redirect_uris,
            "token_endpoint_auth_method": method,
            "grant_types": GRANT_TYPES,
            "response_types": ["code"],
            "scope": " ".join(SCOPES),
        }

    async def client(self, client_id: str, network: str) -> Client:
        saved = await self._store.read(network, lambda each: clients.find(each, client_id))
        if saved and self._is_usable(saved):
            return Client(saved.id, saved.name, saved.redirect_uris, saved.secret_hash)
        if not is_document_url(client_id):
            raise OAuthError(
                "invalid_client",
                "This client is not registered, or its registration has expired. Remove this "
                "server from the app, and add it again.",
            )
        client = await self._documents.client_at(client_id)
        await self._store.write(network, lambda each: clients.save(each, client, network))
        return client

    def _is_usable(self, saved: Row[Any]) -> bool:
        if not is_document_url(saved.id):
            return True
        is_fresh = time.time() - saved.saved_at < DOCUMENT_FRESH_SECONDS
        # An attacker who keeps every fetch busy must not lock out a client that people use.
        return is_fresh or (saved.in_use and self._documents.is_busy)
