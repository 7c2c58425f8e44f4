"""Stores the authorization requests that wait for a person's consent."""

import re
import secrets
import time
from dataclasses import asdict, dataclass, fields

from sqlalchemy import ColumnElement, Connection, insert, select

from browserbridge_mcp.auth.oauth.throttling import evict_if_full
from browserbridge_mcp.auth.registry import Scope
from browserbridge_mcp.store.tables import consents
from browserbridge_shared.credentials import secret_hash

PENDING_CONSENTS = 1000
CONSENT_SECONDS = 600

# No digits or vowels: nothing to mistake for another character, and no words (RFC 8628).
_CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
_CODE_LENGTH = 8


@dataclass(frozen=True)
class AuthorizationRequest:
    """What a client asked for, after validation."""

    client_id: str
    client_name: str
    client_secret_hash: str | None
    redirect_uri: str
    state: str | None
    code_challenge: str
    scope: Scope


@dataclass(frozen=True)
class Consent:
    id: str
    asked: AuthorizationRequest
    user_code: str
    decided: bool
    agent_id: str | None
    expires_at: float


def begin(connection: Connection, asked: AuthorizationRequest, cookie: str, network: str) -> str:
    """Returns the consent's id."""
    evict_if_full(connection, consents, ~consents.c.decided, PENDING_CONSENTS)
    consent_id = secrets.token_hex(16)
    connection.execute(
        insert(consents).values(
            **asdict(asked),
            id=consent_id,
            cookie_hash=secret_hash(cookie),
            user_code=_unused_code(connection),
            network=network,
            decided=False,
            expires_at=time.time() + CONSENT_SECONDS,
        )
    )
    return consent_id


def of_page(connection: Connection, consent_id: str, cookie: str) -> Consent | None:
    """Finds a consent only for the browser whose cookie started it."""
    is_own = (consents.c.id == consent_id) & (consents.c.cookie_hash == secret_hash(cookie))
    return _find(connection, is_own)


def of_code(connection: Connection, typed: str) -> Consent | None:
    """Finds a consent by the code that a person typed, while it is undecided."""
    user_code = re.sub(r"[^A-Z0-9]", "", typed.upper())
    return _find(connection, (consents.c.user_code == user_code) & ~consents.c.decided)


def _find(connection: Connection, condition: ColumnElement[bool]) -> Consent | None:
    row = connection.execute(
        select(consents).where(condition, consents.c.expires_at > time.time())
    ).first()
    if row is None:
        return None
    asked = AuthorizationRequest(
        **{field.name: getattr(row, field.name) for field in fields(AuthorizationRequest)}
    )
    return Consent(row.id, asked, row.user_code, row.decided, row.agent_id, row.expires_at)


def _unused_code(connection: Connection) -> str:
    while True:
        code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))
        if not connection.scalar(select(consents.c.id).where(consents.c.user_code == code)):
            return code
