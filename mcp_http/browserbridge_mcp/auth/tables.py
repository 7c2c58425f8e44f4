"""Times are epoch seconds."""

from sqlalchemy import JSON, BigInteger, Column, Double, ForeignKey, Integer, String, Table

from browserbridge_mcp.store.database import metadata

signing_keys = Table(
    "signing_keys",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("secret", String, nullable=False),
)

agents = Table(
    "agents",
    metadata,
    Column("id", String, primary_key=True),
    Column("name", String, nullable=False),
    Column("kind", String, nullable=False),
    Column("scope", String, nullable=False),
    Column("browsers", JSON),
    Column("origins", JSON),
    # The paired browser in which the person consented.
    Column("approved_by", String, index=True),
    Column("created_at", BigInteger, nullable=False),
    Column("expires_at", BigInteger, nullable=False, index=True),
)

bearer_tokens = Table(
    "bearer_tokens",
    metadata,
    Column("hash", String, primary_key=True),
    Column("agent_id", ForeignKey(agents.c.id, ondelete="CASCADE"), nullable=False, index=True),
    Column("scope", String, nullable=False),
    Column("issued_at", Double, nullable=False),
)
