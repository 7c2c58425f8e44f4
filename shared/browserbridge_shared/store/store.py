"""Runs work on the database in threads, so that a slow disk or server holds up no socket."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from sqlalchemy import URL, Connection, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError

from browserbridge_shared.cluster_extra import require_driver
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.settings import SettingsError
from browserbridge_shared.store import engines
from browserbridge_shared.store.migrating import migrate

Value = TypeVar("Value")

_WAITING = 2000
_DEADLINE_SECONDS = 2 * engines.WAIT_SECONDS

_log = logging.getLogger(__name__)


class Store:
    def __init__(
        self, migrations: Path, url: str | None, variable: str, default_file: Path
    ) -> None:
        """Opens and migrates. `variable` names the setting that `url` came from."""
        place = variable if url else f"BROWSERBRIDGE_HOME's store ({default_file})"
        try:
            address = make_url(url) if url else URL.create("sqlite", database=str(default_file))
        except (ArgumentError, ValueError):
            raise SettingsError(f"{place} is not a database address.") from None
        if address.get_backend_name() != "sqlite":
            require_driver("psycopg", variable)
        try:
            self._engine = engines.make_engine(address)
            try:
                with self._engine.connect() as connection:
                    migrate(connection, migrations, place)
            except BaseException:
                self._engine.dispose()
                raise
        except (DBAPIError, OSError) as error:
            raise SettingsError(f"{place} cannot be opened: {_cause(error)}.") from None
        # Other servers write to it too, so what this one last saw may be out of date.
        self.is_shared = url is not None
        self._threads = ThreadPoolExecutor(engines.CONNECTIONS, "store")
        self._waiting = 0

    async def read(self, work: Callable[[Connection], Value]) -> Value:
        def run() -> Value:
            with self._engine.connect() as connection:
                return work(connection)

        return await self._in_thread(run)

    async def write(self, lock: str, work: Callable[[Connection], Value]) -> Value:
        """One transaction, on disk when this returns. If `work` raises, none of it is kept.

        Writes under the same `lock` take turns, so `work` may check and then change.
        """

        def run() -> Value:
            with self._engine.begin() as connection:
                engines.begin_writing(connection, lock)
                return work(connection)

        return await self._in_thread(run)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._engine.dispose()

    async def _in_thread(self, run: Callable[[], Value]) -> Value:
        if self._waiting >= _WAITING:
            raise _unavailable(f"{_WAITING} requests wait for it already")
        self._waiting += 1
        try:
            async with asyncio.timeout(_DEADLINE_SECONDS):
                return await asyncio.get_running_loop().run_in_executor(self._threads, run)
        except TimeoutError:
            raise _unavailable(f"no answer in {_DEADLINE_SECONDS} s") from None
        except IntegrityError:
            raise
        except DBAPIError as error:
            _log.warning("The database failed: %s.", _cause(error))
            raise _unavailable("see the server's log") from None
        finally:
            self._waiting -= 1


def _cause(error: DBAPIError | OSError) -> str:
    """The first line alone: later ones can quote a row."""
    cause = error.strerror if isinstance(error, OSError) else error.orig
    return str(cause).strip().partition("\n")[0]


def _unavailable(cause: str) -> BridgeError:
    return BridgeError(
        ErrorCode.STORE_UNAVAILABLE, f"The database is unavailable ({cause}). Try again shortly."
    )
