"""The MCP server's store. Each feature keeps its tables in its own `tables.py`."""

from pathlib import Path

from sqlalchemy import MetaData

from browserbridge_shared.settings import Settings
from browserbridge_shared.store import Store

_MIGRATIONS = Path(__file__).parent / "migrations"

metadata = MetaData()


def open_store(settings: Settings) -> Store:
    default_file = settings.home / "mcp.sqlite"
    return Store(_MIGRATIONS, settings.database_url, "BROWSERBRIDGE_DATABASE_URL", default_file)
