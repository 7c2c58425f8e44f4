"""OAuth clients, consents and refresh tokens."""

revision = "mcp_0003_oauth"
down_revision = "mcp_0002_pairings"


def upgrade() -> None:
    pass
