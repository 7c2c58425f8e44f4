"""Times are epoch seconds."""

from sqlalchemy import BigInteger, Column, LargeBinary, String, Table

from browserbridge_mcp.store.database import metadata

pairings = Table(
    "pairings",
    metadata,
    Column("browser_id", String(20), primary_key=True),
    # invited, then paired. A revoked one has no keys, and stays until the relay has been told.
    Column("state", String(10), nullable=False, index=True),
    Column("label", String(200), nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("private_key", LargeBinary),
    # The pairing string's secret, until the browser's first message replaces it.
    Column("psk", LargeBinary),
    Column("browser_key", LargeBinary),
)

seen_notices = Table(
    "seen_notices",
    metadata,
    Column("browser_id", String(20), primary_key=True),
    Column("id", String(32), primary_key=True),
    Column("expires_at", BigInteger, nullable=False),
)
