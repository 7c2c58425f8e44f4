"""What differs between the two databases."""

import os
import zlib
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, func, select

WAIT_SECONDS = 5
CONNECTIONS = 8


def make_engine(url: URL) -> Engine:
    # An error's text must not quote what was being stored.
    options: dict[str, Any] = {"hide_parameters": True, "pool_size": CONNECTIONS}
    if url.get_backend_name() == "sqlite":
        _create_private(Path(url.database or ""))
        # No isolation level: `begin_writing` says how a transaction starts, not the driver.
        arguments = {"timeout": WAIT_SECONDS, "isolation_level": None}
        engine = create_engine(url, connect_args=arguments, **options)
        event.listen(engine, "connect", _make_durable)
        return engine
    return create_engine(
        url.set(drivername="postgresql+psycopg"),
        connect_args={"connect_timeout": WAIT_SECONDS, "tcp_user_timeout": WAIT_SECONDS * 1000},
        pool_pre_ping=True,
        # As above. A read then needs no BEGIN and ROLLBACK around it.
        isolation_level="AUTOCOMMIT",
        **options,
    )


def begin_writing(connection: Connection, lock: str, seconds: int = WAIT_SECONDS) -> None:
    """Transactions under one `lock` take turns, across servers too. In SQLite, all of them do."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        return
    connection.exec_driver_sql("BEGIN")
    wait_ms = str(seconds * 1000)
    connection.execute(
        select(
            func.set_config("lock_timeout", wait_ms, True),
            # A server that froze in mid-write must not keep the lock from the others.
            func.set_config("idle_in_transaction_session_timeout", wait_ms, True),
            func.pg_advisory_xact_lock(zlib.crc32(lock.encode())),
        )
    )


def _create_private(path: Path) -> None:
    """SQLite gives its journal the mode of this file."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))


def _make_durable(connection: Any, _: object) -> None:
    # With the default rollback journal, the store is one file between writes, and a secret that
    # was erased lingers in no log.
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("PRAGMA foreign_keys = ON")
