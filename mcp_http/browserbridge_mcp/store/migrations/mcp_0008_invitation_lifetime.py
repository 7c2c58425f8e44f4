"""An invitation has a lifetime of its own. Until now, each lasted ten minutes."""

from alembic import op
from sqlalchemy import Column, Integer

revision = "mcp_0008_invitation_lifetime"
down_revision = "mcp_0007_cancellations"


def upgrade() -> None:
    op.add_column(
        "pairings", Column("invited_seconds", Integer, nullable=False, server_default="600")
    )
