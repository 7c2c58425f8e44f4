"""Lets a client use a refresh token several times in a burst, as claude.ai and Codex do.

The tokens that replace a credential are derived from it and from a stored salt. So every server
can give the same answer again, no token is stored, and a grant never has two refresh tokens that
work: a stolen one is still noticed. The caller holds `signing.LOCK`.
"""

import hmac
import secrets
import time
from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select

from browserbridge_mcp.auth.registry import TOKENS_PER_AGENT
from browserbridge_mcp.store.tables import rotations
from browserbridge_shared.credentials import secret_hash

REUSE_SECONDS = 120


@dataclass(frozen=True)
class Rotation:
    """The first use of a credential."""

    spent: str
    salt: str
    used_at: float

    @classmethod
    def of(cls, credential: str) -> "Rotation":
        return cls(credential, secrets.token_hex(32), time.time())

    def token_id(self, purpose: str) -> str:
        return hmac.new(
            self.salt.encode(), f"{purpose} {self.spent}".encode(), "sha256"
        ).hexdigest()


def remember(connection: Connection, agent_id: str, rotation: Rotation) -> None:
    row = rotations.c
    own = select(row.spent_hash).where(row.agent_id == agent_id).order_by(row.used_at.desc())
    is_surplus = row.spent_hash.in_(own.offset(TOKENS_PER_AGENT - 1))
    connection.execute(delete(rotations).where(row.used_at <= time.time() - REUSE_SECONDS))
    connection.execute(delete(rotations).where(is_surplus))
    connection.execute(
        insert(rotations).values(
            spent_hash=secret_hash(rotation.spent),
            agent_id=agent_id,
            salt=rotation.salt,
            used_at=rotation.used_at,
        )
    )


def recent(connection: Connection, refresh_token: str) -> Rotation | None:
    """The first use of this token, unless that is too long ago."""
    query = select(rotations.c.salt, rotations.c.used_at).where(
        rotations.c.spent_hash == secret_hash(refresh_token),
        rotations.c.used_at > time.time() - REUSE_SECONDS,
    )
    row = connection.execute(query).first()
    return Rotation(refresh_token, *row) if row else None
