"""Paired browsers."""

revision = "mcp_0002_pairings"
down_revision = "mcp_0001_agents"


def upgrade() -> None:
    pass
