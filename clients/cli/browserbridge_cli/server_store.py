"""Opens the store of the MCP server that has these settings."""

import asyncio
import sys
from collections.abc import Callable, Coroutine
from contextlib import closing
from typing import Any, TypeVar

from sqlalchemy import Connection

from browserbridge_cli.errors import CommandError
from browserbridge_mcp.auth.signing import LOCK
from browserbridge_mcp.store.database import open_store
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.settings import Settings, load_settings
from browserbridge_shared.store import Store

Value = TypeVar("Value")


def with_store(settings: Settings, work: Callable[[Store], Coroutine[Any, Any, Value]]) -> Value:
    if settings.database_url is None and not settings.home.exists():
        print(
            f"{settings.home} held no store, so this one is new. Servers that already run "
            "elsewhere, or as another user, do not read it.",
            file=sys.stderr,
        )
    with closing(open_store(settings)) as store:
        try:
            return asyncio.run(work(store))
        except BridgeError as error:
            raise CommandError(error.body.message) from None


def in_transaction(work: Callable[[Connection], Value], settings: Settings | None = None) -> Value:
    """One transaction under the lock on agents and their tokens."""
    return with_store(settings or load_settings(), lambda store: store.write(LOCK, work))
