"""Audits, each with the API document that it is judged by."""

from alembic import op
from sqlalchemy import Column, Double, Integer, LargeBinary, String

revision = "mcp_0010_audits"
down_revision = "mcp_0009_rotations"


def upgrade() -> None:
    op.create_table(
        "audits",
        Column("id", String, primary_key=True),
        Column("agent_id", String, nullable=False, index=True),
        Column("page", String(64), nullable=False),
        Column("version", Integer, nullable=False),
        Column("record", LargeBinary, nullable=False),
        Column("document_name", LargeBinary),
        Column("document", LargeBinary),
        Column("saved_at", Double, nullable=False),
    )
