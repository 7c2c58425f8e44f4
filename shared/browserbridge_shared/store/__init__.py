"""A server's database: SQLite by default, PostgreSQL for several nodes.

`Store` runs each query in a thread, and first migrates the database to the server's schema.
"""

from browserbridge_shared.store.store import Store

__all__ = ["Store"]
