"""A server's database: SQLite by default, PostgreSQL for several nodes."""

from browserbridge_shared.store.migrating import Schema
from browserbridge_shared.store.store import Store

__all__ = ["Schema", "Store"]
