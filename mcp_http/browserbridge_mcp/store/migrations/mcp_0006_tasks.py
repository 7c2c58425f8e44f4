"""Delegated tasks."""

from alembic import op
from sqlalchemy import Boolean, Column, Double, String, Text

revision = "mcp_0006_tasks"
down_revision = "mcp_0005_files"


def upgrade() -> None:
    op.create_table(
        "tasks",
        Column("id", String, primary_key=True),
        Column("agent_id", String, nullable=False, index=True),
        Column("scope", String, nullable=False),
        Column("state", String, nullable=False),
        Column("report", Text, nullable=False),
        Column("reply", Text),
        Column("abort_asked", Boolean, nullable=False),
        Column("started_at", Double, nullable=False),
        Column("seen_at", Double, nullable=False),
    )
