"""Middleware that refuses a request unless its bearer token belongs to an agent."""

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from browserbridge_mcp.auth.identity import OWNER, Identity
from browserbridge_mcp.auth.oauth.discovery import OAuthUrls
from browserbridge_mcp.auth.token_verifier import TokenVerifier
from browserbridge_shared.addresses import client_address
from browserbridge_shared.credentials import bearer_token, owner_token, tokens_match
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.failed_auths import FailedAuths
from browserbridge_shared.own_command import public_command
from browserbridge_shared.serving import refusal_response
from browserbridge_shared.settings import Settings
from browserbridge_shared.store import Store

# `browserbridge doctor` sends this header, so that its calls do not affect routing.
PROBE_HEADER = "browserbridge-probe"


class BearerGuard:
    """Puts the token's `Identity` in `scope["agent"]`."""

    def __init__(self, app: ASGIApp, settings: Settings, store: Store) -> None:
        self.app = app
        self._settings = settings
        self._owner_token = owner_token(settings)
        self._oauth = OAuthUrls.of(settings)
        self._verifier = TokenVerifier(store, self._oauth.resource if self._oauth else None)
        self._failures = FailedAuths()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        token = bearer_token(headers.get("authorization", ""))
        app = self.app
        try:
            agent = await self._identify(token, scope)
            is_probe = PROBE_HEADER in headers
            scope["agent"] = agent.model_copy(update={"is_probing": True}) if is_probe else agent
        except BridgeError as refusal:
            app = self._response(refusal, token)
        await app(scope, receive, send)

    async def _identify(self, token: str, scope: Scope) -> Identity:
        if tokens_match(token, self._owner_token):
            return OWNER
        if identity := await self._verifier.identify(token):
            return identity
        refusal = BridgeError(
            ErrorCode.UNAUTHORIZED,
            "Send `Authorization: Bearer TOKEN` with an agent's token or the owner's, not the "
            f"pairing token. {public_command('token show owner')} prints the owner's.",
        )
        if self._oauth and not token:
            # This is no failed guess: every OAuth client starts without a token.
            raise refusal
        raise self._failures.count(client_address(scope, self._settings.trusted_proxies), refusal)

    def _response(self, refusal: BridgeError, token: str) -> Response:
        response = refusal_response(refusal)
        if self._oauth and refusal.body.code == ErrorCode.UNAUTHORIZED:
            error = ', error="invalid_token"' if token else ""
            response.headers["WWW-Authenticate"] += (
                f'{error}, resource_metadata="{self._oauth.resource_metadata}", scope="read act"'
            )
        return response
