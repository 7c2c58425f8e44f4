"""Finds the agent that a bearer token belongs to. Each lookup is cached for a second."""

import asyncio
import time
from collections.abc import Callable

from browserbridge_mcp.auth import registry
from browserbridge_mcp.auth.identity import Identity
from browserbridge_mcp.auth.signing import Claims, SignatureVerifier, TokenKind
from browserbridge_shared.credentials import secret_hash
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.own_command import public_command
from browserbridge_shared.store import Store
from browserbridge_shared.ttl_cache import TtlCache

# How long a revoked token may still pass.
FRESH_SECONDS = 1
_EXPIRED = "has expired"

# The task is cached when it starts, so calls share it and a slow read extends no lifetime.
_Lookup = tuple[Claims, asyncio.Task[Identity | None]]


class TokenVerifier:
    def __init__(
        self, store: Store, resource: str | None, clock: Callable[[], float] = time.monotonic
    ) -> None:
        """`resource` is the audience of OAuth's tokens, or None while OAuth is off."""
        self._store = store
        self._signatures = SignatureVerifier(store)
        self._audiences = {TokenKind.AGENT: registry.ANY_ADDRESS, TokenKind.ACCESS: resource}
        self._lookups: TtlCache[str, _Lookup] = TtlCache(FRESH_SECONDS, registry.AGENTS, clock)

    async def identify(self, token: str) -> Identity | None:
        """None if we never signed the token. Raises if it is ours but no longer valid."""
        token_hash = secret_hash(token)
        cached = self._lookups.get(token_hash)
        claims, task = cached or (await self._signatures.claims_of(token), None)
        if claims is None:
            return None
        self._check(claims)
        if task is None:
            reading = self._store.read(lambda each: registry.identity_of(each, token_hash))
            task = asyncio.create_task(reading)
            self._lookups.put(token_hash, (claims, task))
        identity = task.result() if task.done() else await asyncio.shield(task)
        if identity is None:
            raise _refusal("was revoked", claims)
        return identity

    def _check(self, claims: Claims) -> None:
        if claims.kind not in self._audiences:
            raise _refusal("is not a bearer token", claims)
        if claims.audience != self._audiences[claims.kind]:
            raise _refusal("was issued for another address", claims)
        if claims.expires_at <= time.time():
            raise _refusal(_EXPIRED, claims)


def _refusal(fault: str, claims: Claims) -> BridgeError:
    verb = "token renew" if fault == _EXPIRED else "token create"
    remedy = (
        f"Ask for a new one from {public_command(verb)}."
        if claims.kind is TokenKind.AGENT
        else "Get a new access token: refresh, or connect again."
    )
    return BridgeError(ErrorCode.UNAUTHORIZED, f"This token {fault}. {remedy}")
