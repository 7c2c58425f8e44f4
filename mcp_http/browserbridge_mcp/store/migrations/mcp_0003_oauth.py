"""OAuth clients, consents and refresh tokens."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Integer, String

revision = "mcp_0003_oauth"
down_revision = "mcp_0002_pairings"


def upgrade() -> None:
    op.create_table(
        "oauth_clients",
        Column("id", String, primary_key=True),
        Column("name", String, nullable=False),
        Column("redirect_uris", JSON, nullable=False),
        Column("secret_hash", String),
        Column("network", String, nullable=False),
        Column("in_use", Boolean, nullable=False),
        Column("saved_at", Double, nullable=False),
        Column("expires_at", Double, nullable=False),
    )
    op.create_table(
        "oauth_consents",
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
        Column("decided", Boolean, nullable=False),
        Column("agent_id", String, ForeignKey("agents.id", ondelete="SET NULL")),
        Column("expires_at", Double, nullable=False),
    )
    op.create_table(
        "oauth_wrong_codes",
        Column("browser_id", String, primary_key=True),
        Column("tries", Integer, nullable=False),
        Column("expires_at", Double, nullable=False),
    )
    op.create_table(
        "oauth_grants",
        Column("agent_id", String, ForeignKey("agents.id", ondelete="CASCADE"), primary_key=True),
        Column("client_id", String, nullable=False),
        Column("client_secret_hash", String),
        Column("redirect_uri", String, nullable=False),
        Column("code_challenge", String, nullable=False),
        Column("unspent_hash", String, nullable=False),
    )
