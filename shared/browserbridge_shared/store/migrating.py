"""Brings a store up to this version's schema, or refuses it untouched."""

import threading
from pathlib import Path

from sqlalchemy import Connection, column, inspect, select, table

from browserbridge_shared.settings import SettingsError
from browserbridge_shared.store.engines import begin_writing

_VERSION_TABLE = "alembic_version"
_MIGRATION_SECONDS = 120
# Alembic keeps the running migration in globals.
_ALEMBIC = threading.Lock()


def migrate(connection: Connection, migrations: Path, place: str) -> None:
    """In one transaction, so that servers may start together and a kill changes nothing.

    `migrations` holds Alembic revisions in files that sort in order, each named as its revision.
    """
    revisions = sorted(path.stem for path in migrations.glob("*_[0-9][0-9][0-9][0-9]_*.py"))
    if _revision_of(connection) == revisions[-1]:
        return
    # Slow, so not while others wait for the lock. Most starts need no upgrade.
    from alembic import command
    from alembic.config import Config

    begin_writing(connection, "migrations", _MIGRATION_SECONDS)
    found = _revision_of(connection)
    if found == revisions[-1]:
        return
    if found is not None and found not in revisions:
        is_ours = found.partition("_")[0] == revisions[0].partition("_")[0]
        raise SettingsError(
            f"{place} was written by a newer BrowserBridge, and is left as it is: upgrade."
            if is_ours
            else f"{place} belongs to another server or program: give this one its own database."
        )
    config = Config(attributes={"connection": connection})
    # Alembic reads % as the start of a placeholder, and splits a list of folders as told.
    config.set_main_option("path_separator", "newline")
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    config.set_main_option("version_locations", str(migrations).replace("%", "%%"))
    with _ALEMBIC:
        command.upgrade(config, "head")
    connection.commit()


def _revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table(_VERSION_TABLE):
        return None
    found: str | None = connection.scalar(select(table(_VERSION_TABLE, column("version_num"))))
    return found
