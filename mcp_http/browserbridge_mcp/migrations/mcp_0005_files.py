"""Uploads, for several servers."""

revision = "mcp_0005_files"
down_revision = "mcp_0004_recollections"


def upgrade() -> None:
    pass
