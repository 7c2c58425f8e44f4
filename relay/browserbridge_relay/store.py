"""The relay's store. It holds hashes and ids, and nothing that would let anybody in."""

from pathlib import Path

from sqlalchemy import BigInteger, Column, Double, MetaData, String, Table

from browserbridge_shared.settings import Settings, SettingsError
from browserbridge_shared.store import Store

_MIGRATIONS = Path(__file__).parent / "migrations"

metadata = MetaData()

# A row has a ticket until its browser first connects, and a token from then on.
pairings = Table(
    "pairings",
    metadata,
    Column("space", String, primary_key=True),
    Column("browser_id", String, primary_key=True),
    Column("ticket_hash", String, unique=True),
    Column("ticket_expires_at", Double, index=True),
    Column("token_hash", String, unique=True),
)

# One row. While it stays the same, a node need not check its browsers' pairings again.
revocations = Table("revocations", metadata, Column("total", BigInteger, nullable=False))


def open_store(settings: Settings) -> Store:
    variable = "BROWSERBRIDGE_RELAY_DATABASE_URL"
    if settings.nats_url and not settings.relay_database_url:
        raise SettingsError(
            f"{variable} must be set with BROWSERBRIDGE_NATS_URL, and be the same on every relay, "
            "or a paired browser would be known to one node only."
        )
    return Store(_MIGRATIONS, settings.relay_database_url, variable, settings.home / "relay.sqlite")
