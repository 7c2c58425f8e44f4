"""Lets a request pass if its bearer token stands for an agent."""

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Scope

from browserbridge_mcp.agents.identity import OWNER
from browserbridge_shared.addresses import client_address
from browserbridge_shared.credentials import owner_token, tokens_match
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.failed_auths import FailedAuths
from browserbridge_shared.guards import Guard
from browserbridge_shared.settings import Settings
from browserbridge_shared.store import Store


class BearerGuard(Guard):
    """Puts the token's `Identity` in `scope["agent"]`."""

    def __init__(self, app: ASGIApp, settings: Settings, store: Store) -> None:
        super().__init__(app)
        self._settings = settings
        self._owner_token = owner_token(settings)
        self._failures = FailedAuths()

    def check(self, scope: Scope) -> None:
        scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not tokens_match(token.strip(), self._owner_token):
            refusal = BridgeError(
                ErrorCode.UNAUTHORIZED,
                "Send `Authorization: Bearer TOKEN` with the owner's token, not the pairing "
                "token. `browserbridge token show owner` prints it.",
            )
            address = client_address(scope, self._settings.trusted_proxies)
            raise self._failures.count(address, refusal)
        scope["agent"] = OWNER
