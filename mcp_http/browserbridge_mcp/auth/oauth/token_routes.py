"""The token endpoint, and revocation (RFC 7009). Only what we signed reaches the store."""

import logging
import time
from typing import Any

from starlette.requests import Request

from browserbridge_mcp.auth.oauth import grants
from browserbridge_mcp.auth.oauth.discovery import OAuthUrls
from browserbridge_mcp.auth.oauth.errors import OAuthError
from browserbridge_mcp.auth.oauth.parameters import client_credentials, read_form
from browserbridge_mcp.auth.signing import LOCK, Claims, SignatureVerifier, TokenKind
from browserbridge_shared.store import Store

# For each grant type: the parameter that holds the credential, and its kind.
_GRANT_TYPES = {
    "authorization_code": ("code", TokenKind.CODE),
    "refresh_token": ("refresh_token", TokenKind.REFRESH),
}

_log = logging.getLogger(__name__)


class TokenRoutes:
    def __init__(self, urls: OAuthUrls, store: Store) -> None:
        self._urls = urls
        self._store = store
        self._signatures = SignatureVerifier(store)

    async def token(self, request: Request) -> dict[str, Any]:
        form = await read_form(request)
        if form.require("grant_type") not in _GRANT_TYPES:
            raise OAuthError("unsupported_grant_type", f"Use {' or '.join(_GRANT_TYPES)}.")
        name, kind = _GRANT_TYPES[form.require("grant_type")]
        form.check_resource(self._urls)
        token_request = grants.TokenRequest(
            credential=form.require(name),
            client=client_credentials(request, form),
            verifier=form.require("code_verifier") if kind is TokenKind.CODE else "",
            claims=await self._claims_of(form.require(name), name, kind),
            scope=form.scope,
            redirect_uri=form.get("redirect_uri"),
        )
        tokens = await self._store.write(
            LOCK, lambda connection: grants.redeem(connection, token_request)
        )
        if tokens is None:
            fields = {"agent": token_request.claims.agent_id, "credential": kind}
            _log.warning("A credential came twice, so its grant ends.", extra={"fields": fields})
            raise OAuthError(
                "invalid_grant", f"This {name} was used before, so its grant ends. Connect again."
            )
        return tokens.model_dump(exclude_none=True)

    async def revoke(self, request: Request) -> dict[str, Any]:
        """Either token ends the whole grant. One that we do not know is no error."""
        form = await read_form(request)
        client = client_credentials(request, form)
        claims = await self._signatures.claims_of(form.require("token"))
        if claims and claims.kind in (TokenKind.ACCESS, TokenKind.REFRESH):
            await self._store.write(
                LOCK, lambda connection: grants.end(connection, claims.agent_id, client)
            )
        return {}

    async def _claims_of(self, credential: str, name: str, kind: TokenKind) -> Claims:
        claims = await self._signatures.claims_of(credential)
        if claims is None or claims.kind is not kind or claims.audience != self._urls.resource:
            raise OAuthError("invalid_grant", f"This is not a {name} of this server.")
        if claims.expires_at <= time.time():
            raise OAuthError("invalid_grant", f"This {name} has expired. Connect again.")
        return claims
