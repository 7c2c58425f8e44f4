"""Answers the lookups of concurrent calls with one query."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class BatchLoader(Generic[Value]):
    """Lookups share the next query, never the running one, whose answer may predate them."""

    def __init__(self, read: Callable[[set[str]], Awaitable[dict[str, Value]]]) -> None:
        self._read = read
        self._lock = asyncio.Lock()
        self._keys: set[str] = set()
        self._next: asyncio.Task[dict[str, Value]] | None = None

    async def get(self, key: str) -> Value | None:
        self._keys.add(key)
        self._next = self._next or asyncio.create_task(self._read_next())
        # A caller that gives up must not take the answer from the others.
        return (await asyncio.shield(self._next)).get(key)

    async def _read_next(self) -> dict[str, Value]:
        async with self._lock:
            keys, self._keys, self._next = self._keys, set(), None
            return await self._read(keys)
