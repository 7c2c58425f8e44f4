"""Where an upload's bytes are: on this server's disk, or in the database that servers share."""

import asyncio
import os
from functools import partial
from pathlib import Path

from sqlalchemy import delete, insert, select

from browserbridge_mcp.store.tables import file_parts
from browserbridge_shared import limits
from browserbridge_shared.store import Store


class DiskParts:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    async def append(self, file_id: str, start: int, content: bytes) -> None:
        def write() -> None:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with open(self._folder / file_id, "ab", opener=partial(os.open, mode=0o600)) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())

        await asyncio.to_thread(write)

    async def read(self, file_id: str, start: int) -> bytes | None:
        def read() -> bytes | None:
            try:
                with (self._folder / file_id).open("rb") as file:
                    file.seek(start)
                    return file.read(limits.FILE_PART_BYTES)
            except FileNotFoundError:
                return None

        return await asyncio.to_thread(read)

    async def discard(self, file_id: str) -> None:
        await asyncio.to_thread((self._folder / file_id).unlink, missing_ok=True)


class DatabaseParts:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def append(self, file_id: str, start: int, content: bytes) -> None:
        part = insert(file_parts).values(file_id=file_id, start=start, content=content)
        await self._store.write(file_id, lambda connection: connection.execute(part))

    async def read(self, file_id: str, start: int) -> bytes | None:
        part = select(file_parts.c.content).filter_by(file_id=file_id, start=start)
        content: bytes | None = await self._store.read(lambda connection: connection.scalar(part))
        return content

    async def discard(self, file_id: str) -> None:
        parts = delete(file_parts).filter_by(file_id=file_id)
        await self._store.write(file_id, lambda connection: connection.execute(parts))
