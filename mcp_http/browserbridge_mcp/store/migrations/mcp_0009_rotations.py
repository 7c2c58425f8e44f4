"""A refresh token that comes again soon after its first use gets the same answer."""

from alembic import op
from sqlalchemy import Column, Double, ForeignKey, String

revision = "mcp_0009_rotations"
down_revision = "mcp_0008_invitation_lifetime"


def upgrade() -> None:
    op.create_table(
        "oauth_rotations",
        Column("spent_hash", String, primary_key=True),
        Column(
            "agent_id",
            String,
            ForeignKey("agents.id", ondelete="CASCADE"),
            nullable=False,
            index=True,
        ),
        Column("salt", String, nullable=False),
        Column("used_at", Double, nullable=False, index=True),
    )
