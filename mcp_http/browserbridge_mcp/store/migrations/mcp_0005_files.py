"""Uploads, for several servers."""

from alembic import op
from sqlalchemy import Column, Double, ForeignKey, Integer, LargeBinary, String

revision = "mcp_0005_files"
down_revision = "mcp_0004_recollections"


def upgrade() -> None:
    op.create_table(
        "files",
        Column("id", String, primary_key=True),
        Column("agent_id", String, nullable=False),
        Column("name", String, nullable=False),
        Column("mime_type", String, nullable=False),
        Column("size", Integer, nullable=False),
        Column("sha256", String),
        Column("expires_at", Double, nullable=False),
    )
    op.create_table(
        "file_parts",
        Column("file_id", String, ForeignKey("files.id", ondelete="CASCADE"), primary_key=True),
        Column("start", Integer, primary_key=True),
        Column("content", LargeBinary, nullable=False),
    )
