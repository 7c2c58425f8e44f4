"""A cancel can reach another server than its call did."""

from alembic import op
from sqlalchemy import BigInteger, Column, String

revision = "mcp_0007_cancellations"
down_revision = "mcp_0006_tasks"


def upgrade() -> None:
    op.create_table(
        "cancellations",
        Column("call", String(64), primary_key=True),
        Column("expires_at", BigInteger, nullable=False, index=True),
    )
