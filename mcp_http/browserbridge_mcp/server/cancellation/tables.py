from sqlalchemy import BigInteger, Column, String, Table

from browserbridge_mcp.store.database import metadata

cancellations = Table(
    "cancellations",
    metadata,
    # A hash of the agent, the session and the request's id.
    Column("call", String(64), primary_key=True),
    Column("expires_at", BigInteger, nullable=False, index=True),
)
