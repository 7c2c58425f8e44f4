"""Times are epoch seconds. `network` is where a row came from, for `throttling.evict_if_full`."""

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Integer, String, Table

from browserbridge_mcp.auth.tables import agents
from browserbridge_mcp.store.database import metadata

clients = Table(
    "oauth_clients",
    metadata,
    Column("id", String, primary_key=True),
    Column("name", String, nullable=False),
    Column("redirect_uris", JSON, nullable=False),
    Column("secret_hash", String),
    Column("network", String, nullable=False),
    Column("in_use", Boolean, nullable=False),
    Column("saved_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
)

# A consent and a grant copy what they need of their client, and so outlive its registration.
consents = Table(
    "oauth_consents",
    metadata,
    Column("id", String, primary_key=True),
    Column("cookie_hash", String, nullable=False),
    Column("user_code", String, nullable=False, unique=True),
    Column("client_id", String, nullable=False),
    Column("client_name", String, nullable=False),
    Column("client_secret_hash", String),
    Column("redirect_uri", String, nullable=False),
    Column("state", String),
    Column("code_challenge", String, nullable=False),
    Column("scope", String, nullable=False),
    Column("network", String, nullable=False),
    # Decided with no agent: denied, or revoked since.
    Column("decided", Boolean, nullable=False),
    Column("agent_id", ForeignKey(agents.c.id, ondelete="SET NULL")),
    Column("expires_at", Double, nullable=False),
)

wrong_codes = Table(
    "oauth_wrong_codes",
    metadata,
    Column("browser_id", String, primary_key=True),
    Column("tries", Integer, nullable=False),
    Column("expires_at", Double, nullable=False),
)

grants = Table(
    "oauth_grants",
    metadata,
    Column("agent_id", ForeignKey(agents.c.id, ondelete="CASCADE"), primary_key=True),
    Column("client_id", String, nullable=False),
    Column("client_secret_hash", String),
    Column("redirect_uri", String, nullable=False),
    Column("code_challenge", String, nullable=False),
    # The hash of the one credential that can be redeemed: the code, then each refresh token.
    Column("unspent_hash", String, nullable=False),
)
