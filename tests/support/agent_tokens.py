"""Agent tokens, made in a server's store without the wait for a command to start."""

import asyncio
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from sqlalchemy import Connection

from browserbridge_mcp.auth import registry
from browserbridge_mcp.auth.signing import LOCK
from browserbridge_mcp.store.database import open_store
from browserbridge_shared.settings import Settings

Value = TypeVar("Value")
# A server's settings, or its variables, such as `Bridge.environment`.
Server = Settings | Mapping[str, str]


def create_token(
    server: Server,
    name: str,
    scope: registry.Scope = "act",
    browsers: list[str] | None = None,
    origins: list[str] | None = None,
    seconds: int = 3600,
) -> str:
    reach = registry.Restrictions(scope, browsers, origins)
    return in_store(server, lambda store: registry.create_token(store, name, reach, seconds))


def revoke_token(server: Server, name: str) -> None:
    """A server may take the token for one more second."""
    in_store(server, lambda store: registry.revoke(store, name))


def in_store(server: Server, work: Callable[[Connection], Value]) -> Value:
    if not isinstance(server, Settings):
        server = Settings(
            home=Path(server["BROWSERBRIDGE_HOME"]),
            database_url=server.get("BROWSERBRIDGE_DATABASE_URL"),
        )
    # In a thread, since the caller's may run an event loop already.
    with closing(open_store(server)) as store, ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, store.write(LOCK, work)).result()
