"""Opens the MCP server's database, and brings it up to date."""

from pathlib import Path

from browserbridge_shared.settings import Settings
from browserbridge_shared.store import Store

_MIGRATIONS = Path(__file__).parent / "migrations"


def open_store(settings: Settings) -> Store:
    default_file = settings.home / "mcp.sqlite"
    return Store(_MIGRATIONS, settings.database_url, "BROWSERBRIDGE_DATABASE_URL", default_file)
