"""Signs and reads every credential that this server issues.

The signature only keeps junk from the database. A credential is valid if its hash is stored,
and its unguessable `jti` is in no store, so the key alone makes nothing that gives access.
"""

import asyncio
import re
import secrets
from dataclasses import dataclass
from enum import StrEnum, auto

from jose import JOSEError, jwt
from sqlalchemy import Connection, insert, select

from browserbridge_mcp.store.tables import signing_keys
from browserbridge_shared.store import Store

# Every write to agents and their credentials takes this lock.
LOCK = "agents"

_ALGORITHM = "HS256"
_SHAPE = re.compile(r"[\w-]{1,100}\.[\w-]{1,1000}\.[\w-]{43}", re.ASCII)


class TokenKind(StrEnum):
    AGENT = auto()
    ACCESS = auto()
    REFRESH = auto()
    CODE = auto()


@dataclass(frozen=True)
class Claims:
    kind: TokenKind
    agent_id: str
    audience: str
    expires_at: int
    # The `jti` of a credential that must come out the same each time. Otherwise it is random.
    token_id: str | None = None


def sign(connection: Connection, claims: Claims) -> str:
    payload = {
        "kind": claims.kind,
        "sub": claims.agent_id,
        "aud": claims.audience,
        "exp": claims.expires_at,
        "jti": claims.token_id or secrets.token_urlsafe(24),
    }
    return jwt.encode(payload, _get_or_create_key(connection), _ALGORITHM)


class SignatureVerifier:
    """Checks signatures. It reads the signing key from the store only once."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._key: str | None = None
        self._loading: asyncio.Task[str] | None = None

    async def claims_of(self, token: str) -> Claims | None:
        """None unless we signed it. The caller must check its kind, audience and expiry."""
        if not _SHAPE.fullmatch(token):
            return None
        key = self._key or await self._load_key()
        try:
            payload = jwt.decode(
                token, key, [_ALGORITHM], options={"verify_aud": False, "verify_exp": False}
            )
            return Claims(
                TokenKind(payload["kind"]), payload["sub"], payload["aud"], payload["exp"]
            )
        except (JOSEError, KeyError, ValueError):
            return None

    async def _load_key(self) -> str:
        if self._loading is None or self._loading.done():
            self._loading = asyncio.create_task(self._store.write(LOCK, _get_or_create_key))
        self._key = await asyncio.shield(self._loading)
        return self._key


def _get_or_create_key(connection: Connection) -> str:
    key: str | None = connection.scalar(select(signing_keys.c.secret))
    if key is None:
        key = secrets.token_hex(32)
        connection.execute(insert(signing_keys).values(id=1, secret=key))
    return key
