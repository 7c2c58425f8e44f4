"""Brings a store up to this version's schema, or refuses it untouched."""

import importlib
import threading
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, column, inspect, select, table

from browserbridge_shared.settings import SettingsError
from browserbridge_shared.store.engines import begin_writing

_VERSION_TABLE = "alembic_version"
_MIGRATION_SECONDS = 120
# Alembic keeps the running migration in globals.
_ALEMBIC = threading.Lock()


@dataclass(frozen=True)
class Schema:
    """`folder` holds Alembic revisions in files that sort in order, each named as its revision."""

    folder: Path

    @property
    def revisions(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob("*_[0-9][0-9][0-9][0-9]_*.py"))


def migrate(connection: Connection, schema: Schema, place: str) -> None:
    """In one transaction, so that servers may start together and a kill changes nothing."""
    if _revision_of(connection) == schema.revisions[-1]:
        return
    # Slow, so not while others wait for the lock. Most starts need no upgrade.
    importlib.import_module("alembic.command")
    begin_writing(connection, "migrations", _MIGRATION_SECONDS)
    found = _revision_of(connection)
    if found == schema.revisions[-1]:
        return
    if found is not None and found not in schema.revisions:
        is_ours = found.partition("_")[0] == schema.revisions[0].partition("_")[0]
        raise SettingsError(
            f"{place} was written by a newer BrowserBridge, and is left as it is: upgrade."
            if is_ours
            else f"{place} belongs to another server or program: give this one its own database."
        )
    _upgrade(connection, schema)
    connection.commit()


def _revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table(_VERSION_TABLE):
        return None
    found: str | None = connection.scalar(select(table(_VERSION_TABLE, column("version_num"))))
    return found


def _upgrade(connection: Connection, schema: Schema) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    # Alembic reads % as the start of a placeholder, and splits a list of folders as told.
    config.set_main_option("path_separator", "newline")
    for option, folder in [
        ("script_location", Path(__file__).parent),
        ("version_locations", schema.folder),
    ]:
        config.set_main_option(option, str(folder).replace("%", "%%"))
    with _ALEMBIC:
        command.upgrade(config, "head")
