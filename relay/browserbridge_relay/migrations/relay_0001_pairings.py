"""Paired browsers."""

import sqlalchemy as sa
from alembic import op

revision = "relay_0001_pairings"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "pairings",
        sa.Column("space", sa.String, primary_key=True),
        sa.Column("browser_id", sa.String, primary_key=True),
        sa.Column("ticket_hash", sa.String, unique=True),
        sa.Column("ticket_expires_at", sa.Double, index=True),
        sa.Column("token_hash", sa.String, unique=True),
    )
    revocations = op.create_table("revocations", sa.Column("total", sa.BigInteger, nullable=False))
    op.bulk_insert(revocations, [{"total": 0}])
