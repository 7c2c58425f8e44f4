from sqlalchemy import BigInteger, Column, LargeBinary, String, Table

from browserbridge_mcp.store.database import metadata

recollections = Table(
    "recollections",
    metadata,
    Column("agent_id", String(200), primary_key=True),
    # A handle's hash. Empty for the agent's last browser.
    Column("handle", String(64), primary_key=True),
    # As UTF-8, because a browser may choose an id that PostgreSQL's text cannot hold.
    Column("browser_id", LargeBinary, primary_key=True),
    Column("expires_at", BigInteger, nullable=False, index=True),
)
