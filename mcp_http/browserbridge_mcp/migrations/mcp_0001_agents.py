"""Agent tokens."""

revision = "mcp_0001_agents"
down_revision = None


def upgrade() -> None:
    pass
