"""Issues authorization codes and tokens, and revokes grants. The caller holds `signing.LOCK`."""

import base64
import hashlib
import re
import time
from dataclasses import dataclass
from typing import Any

from mcp.shared.auth import OAuthToken
from sqlalchemy import Connection, Row, delete, insert, select, update

from browserbridge_mcp.auth import registry
from browserbridge_mcp.auth.oauth import clients, rotations
from browserbridge_mcp.auth.oauth.errors import OAuthError
from browserbridge_mcp.auth.oauth.parameters import ClientCredentials
from browserbridge_mcp.auth.oauth.pending import Consent
from browserbridge_mcp.auth.oauth.rotations import Rotation
from browserbridge_mcp.auth.signing import Claims, TokenKind, sign
from browserbridge_mcp.store.tables import agents, consents, grants
from browserbridge_shared.credentials import secret_hash, tokens_match

CODE_SECONDS = 300
ACCESS_SECONDS = 3600
# Since the last refresh.
IDLE_SECONDS = 30 * 24 * 3600

_VERIFIER = re.compile(r"[\w.~-]{43,128}", re.ASCII)


@dataclass(frozen=True)
class TokenRequest:
    """A token request whose code or refresh token we signed."""

    credential: str
    claims: Claims
    client: ClientCredentials
    scope: registry.Scope
    verifier: str
    redirect_uri: str | None


def collect_code(connection: Connection, consent: Consent, resource: str) -> str | None:
    """Ends a decided consent. None if it was denied, revoked or collected before."""
    agent_id = connection.scalar(
        delete(consents).where(consents.c.id == consent.id).returning(consents.c.agent_id)
    )
    expires_at = int(time.time()) + CODE_SECONDS
    if agent_id is None or _extend_expiry(connection, agent_id, expires_at) is None:
        return None
    code = sign(connection, Claims(TokenKind.CODE, agent_id, resource, expires_at))
    asked = consent.asked
    connection.execute(
        insert(grants).values(
            agent_id=agent_id,
            client_id=asked.client_id,
            client_secret_hash=asked.client_secret_hash,
            redirect_uri=asked.redirect_uri,
            code_challenge=asked.code_challenge,
            unspent_hash=secret_hash(code),
        )
    )
    return code


def redeem(connection: Connection, token_request: TokenRequest) -> OAuthToken | None:
    """Gives tokens. A spent credential has leaked, unless in a burst: its grant ends with None."""
    claims, now = token_request.claims, int(time.time())
    most = _extend_expiry(connection, claims.agent_id, now + IDLE_SECONDS)
    grant = _grant_of(connection, claims.agent_id)
    if grant is None or most is None:
        raise OAuthError("invalid_grant", "This grant was revoked. Connect again.")
    _check_client(grant, token_request.client)
    if claims.kind is TokenKind.CODE:
        _check_same_flow(grant, token_request)
    if grant.unspent_hash == secret_hash(token_request.credential):
        rotation: Rotation | None = _rotate(connection, token_request)
    else:
        rotation = _latest_rotation(connection, token_request, grant.unspent_hash)
    if rotation is None:
        registry.remove(connection, claims.agent_id)
        return None

    scope: registry.Scope = "read" if "read" in (most, token_request.scope) else "act"
    expires_at = int(rotation.used_at) + ACCESS_SECONDS
    access = Claims(
        TokenKind.ACCESS, claims.agent_id, claims.audience, expires_at, rotation.token_id(scope)
    )
    clients.mark_in_use(connection, grant.client_id)
    return OAuthToken(
        access_token=registry.issue(connection, access, scope),
        expires_in=min(expires_at - now, ACCESS_SECONDS),
        scope="read" if scope == "read" else "read act",
        refresh_token=_successor(connection, claims, rotation),
    )


def _rotate(connection: Connection, token_request: TokenRequest) -> Rotation:
    claims, rotation = token_request.claims, Rotation.of(token_request.credential)
    connection.execute(
        update(grants)
        .where(grants.c.agent_id == claims.agent_id)
        .values(unspent_hash=secret_hash(_successor(connection, claims, rotation)))
    )
    # A code works only once.
    if claims.kind is TokenKind.REFRESH:
        rotations.remember(connection, claims.agent_id, rotation)
    return rotation


def _latest_rotation(
    connection: Connection, token_request: TokenRequest, unspent_hash: str
) -> Rotation | None:
    """The token's successor may be spent too by now, and the client must get one that is not."""
    token = token_request.credential
    while rotation := rotations.recent(connection, token):
        token = _successor(connection, token_request.claims, rotation)
        if secret_hash(token) == unspent_hash:
            return rotation
    return None


def _successor(connection: Connection, claims: Claims, rotation: Rotation) -> str:
    expires_at, token_id = int(rotation.used_at) + IDLE_SECONDS, rotation.token_id("refresh")
    return sign(
        connection,
        Claims(TokenKind.REFRESH, claims.agent_id, claims.audience, expires_at, token_id),
    )


def end(connection: Connection, agent_id: str, client: ClientCredentials) -> None:
    if grant := _grant_of(connection, agent_id):
        _check_client(grant, client)
        registry.remove(connection, agent_id)


def _grant_of(connection: Connection, agent_id: str) -> Row[Any] | None:
    return connection.execute(select(grants).where(grants.c.agent_id == agent_id)).first()


def _extend_expiry(connection: Connection, agent_id: str, expires_at: int) -> str | None:
    """Returns the agent's scope. The update also locks its row against a concurrent revocation."""
    scope: str | None = connection.scalar(
        update(agents)
        .where(agents.c.id == agent_id, agents.c.expires_at > int(time.time()))
        .values(expires_at=expires_at)
        .returning(agents.c.scope)
    )
    return scope


def _check_client(grant: Row[Any], client: ClientCredentials) -> None:
    if client.id != grant.client_id:
        raise OAuthError("invalid_grant", "This was issued to another client.")
    expected = grant.client_secret_hash
    if expected is not None and not tokens_match(secret_hash(client.secret), expected):
        raise OAuthError("invalid_client", "The client_secret is missing or wrong.")


def _check_same_flow(grant: Row[Any], token_request: TokenRequest) -> None:
    if token_request.redirect_uri not in (None, grant.redirect_uri):
        raise OAuthError("invalid_grant", "redirect_uri is not the one that got this code.")
    digest = hashlib.sha256(token_request.verifier.encode()).digest()
    challenge = base64.urlsafe_b64encode(digest).decode().rstrip("=")
    if not (_VERIFIER.fullmatch(token_request.verifier) and challenge == grant.code_challenge):
        raise OAuthError("invalid_grant", "code_verifier does not match the code_challenge.")
