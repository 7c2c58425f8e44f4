from sqlalchemy import Column, Double, ForeignKey, Integer, LargeBinary, String, Table

from browserbridge_mcp.store.database import metadata

files = Table(
    "files",
    metadata,
    Column("id", String, primary_key=True),
    Column("agent_id", String, nullable=False),
    Column("name", String, nullable=False),
    Column("mime_type", String, nullable=False),
    # While the file arrives, `size` is the room set aside for it, and it has no `sha256`.
    Column("size", Integer, nullable=False),
    Column("sha256", String),
    Column("expires_at", Double, nullable=False),
)

file_parts = Table(
    "file_parts",
    metadata,
    Column("file_id", String, ForeignKey("files.id", ondelete="CASCADE"), primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)
