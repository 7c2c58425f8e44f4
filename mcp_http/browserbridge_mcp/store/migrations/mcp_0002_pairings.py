"""Paired browsers."""

from alembic import op
from sqlalchemy import BigInteger, Column, LargeBinary, String

revision = "mcp_0002_pairings"
down_revision = "mcp_0001_agents"


def upgrade() -> None:
    op.create_table(
        "pairings",
        Column("browser_id", String(20), primary_key=True),
        Column("state", String(10), nullable=False, index=True),
        Column("label", String(200), nullable=False),
        Column("created_at", BigInteger, nullable=False),
        Column("private_key", LargeBinary),
        Column("psk", LargeBinary),
        Column("browser_key", LargeBinary),
    )
    op.create_table(
        "seen_notices",
        Column("browser_id", String(20), primary_key=True),
        Column("id", String(32), primary_key=True),
        Column("expires_at", BigInteger, nullable=False),
    )
