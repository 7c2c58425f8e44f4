"""Many lookups as one, so that a storm of connections costs the store a few queries."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import islice
from typing import Generic, TypeVar

Value = TypeVar("Value")


class BatchedLookup(Generic[Value]):
    """One batch runs at a time, and a key joins only a batch that has not started."""

    def __init__(
        self, look_up: Callable[[list[str]], Awaitable[dict[str, Value]]], size: int
    ) -> None:
        self._look_up = look_up
        self._size = size
        self._waiting: dict[asyncio.Future[Value | None], str] = {}
        self._task: asyncio.Task[None] | None = None

    async def get(self, key: str) -> Value | None:
        future: asyncio.Future[Value | None] = asyncio.get_running_loop().create_future()
        self._waiting[future] = key
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._run())
        try:
            return await future
        finally:
            self._waiting.pop(future, None)

    async def _run(self) -> None:
        while batch := dict(islice(self._waiting.items(), self._size)):
            failure, found = None, {}
            try:
                found = await self._look_up(list(batch.values()))
            except Exception as error:
                failure = error
            for future, key in batch.items():
                self._waiting.pop(future, None)
                if failure and not future.done():
                    future.set_exception(failure)
                elif not future.done():
                    future.set_result(found.get(key))
