"""Agent tokens."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Column, Double, ForeignKey, Integer, String

revision = "mcp_0001_agents"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "signing_keys",
        Column("id", Integer, primary_key=True, autoincrement=False),
        Column("secret", String, nullable=False),
    )
    op.create_table(
        "agents",
        Column("id", String, primary_key=True),
        Column("name", String, nullable=False),
        Column("kind", String, nullable=False),
        Column("scope", String, nullable=False),
        Column("browsers", JSON),
        Column("origins", JSON),
        Column("approved_by", String, index=True),
        Column("created_at", BigInteger, nullable=False),
        Column("expires_at", BigInteger, nullable=False, index=True),
    )
    agent = ForeignKey("agents.id", ondelete="CASCADE")
    op.create_table(
        "bearer_tokens",
        Column("hash", String, primary_key=True),
        Column("agent_id", String, agent, nullable=False, index=True),
        Column("scope", String, nullable=False),
        Column("issued_at", Double, nullable=False),
    )
