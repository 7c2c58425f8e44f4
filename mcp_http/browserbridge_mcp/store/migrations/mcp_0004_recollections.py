"""What several servers must all remember of earlier calls."""

from alembic import op
from sqlalchemy import BigInteger, Column, LargeBinary, String

revision = "mcp_0004_recollections"
down_revision = "mcp_0003_oauth"


def upgrade() -> None:
    op.create_table(
        "recollections",
        Column("agent_id", String(200), primary_key=True),
        Column("handle", String(64), primary_key=True),
        Column("browser_id", LargeBinary, primary_key=True),
        Column("expires_at", BigInteger, nullable=False, index=True),
    )
