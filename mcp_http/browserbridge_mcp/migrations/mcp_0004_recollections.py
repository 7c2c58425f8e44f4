"""What several servers must all remember of earlier calls."""

revision = "mcp_0004_recollections"
down_revision = "mcp_0003_oauth"


def upgrade() -> None:
    pass
