"""Keeps the files from `POST /files` for an hour, through restarts and for every server."""

import contextlib
import hashlib
import math
import re
import secrets
import time
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select, update

from browserbridge_mcp.store.file_parts import DatabaseParts, DiskParts
from browserbridge_mcp.store.tables import files
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.page_messages import Agent
from browserbridge_shared.store import Store

TRANSFER_SECONDS = 600

_FILE_ID = re.compile(r"f[0-9a-f]{24}")
_LOCK = "files"


@dataclass(frozen=True)
class Quota:
    name: str
    files: int
    size: int

    def check(self, held: Sequence[Row[Any, Any, Any]], size: int, now: float) -> None:
        """`held` is in order of expiry, so a refusal can say when there will be room."""
        count, total = len(held) + 1, sum(file.size for file in held) + size
        free_at = None
        for file in held:
            if count <= self.files and total <= self.size:
                break
            count, total, free_at = count - 1, total - file.size, file.expires_at
        if free_at is not None:
            seconds = math.ceil(free_at - now)
            raise BridgeError(
                ErrorCode.RATE_LIMITED,
                f"{self.name} is full ({self.files} files or {self.size // limits.MIB} MiB). "
                f"A file lasts an hour, so there is room in {seconds} s.",
                retryAfterSeconds=seconds,
            )


AGENT_QUOTA = Quota("Your share of the file store", 250, 256 * limits.MIB)
STORE_QUOTA = Quota("The file store", 5000, 2048 * limits.MIB)


@dataclass(frozen=True)
class StoredFile:
    id: str
    name: str
    mime_type: str
    size: int
    sha256: str
    parts: DiskParts | DatabaseParts

    async def read_part(self, offset: int) -> bytes:
        content = await self.parts.read(self.id, offset) if self.size else b""
        if content is None or len(content) != min(limits.FILE_PART_BYTES, self.size - offset):
            raise _not_found()
        return content


class FileStore:
    def __init__(
        self, store: Store, parts: DiskParts | DatabaseParts, clock: Callable[[], float] = time.time
    ) -> None:
        self._store = store
        self._parts = parts
        self._clock = clock

    async def save(
        self, agent: Agent, name: str, mime_type: str, chunks: AsyncIterator[bytes], at_most: int
    ) -> StoredFile:
        """Reserves `at_most` bytes first, so that concurrent uploads cannot exceed a quota."""
        check_file_size(at_most)
        file_id = f"f{secrets.token_hex(12)}"
        await self._reserve(
            id=file_id, agent_id=agent.id, name=name, mime_type=mime_type, size=at_most
        )
        try:
            size, digest = 0, hashlib.sha256()
            async for part in _in_parts(chunks):
                if size + len(part) > at_most:
                    raise _too_large()
                await self._parts.append(file_id, size, part)
                digest.update(part)
                size += len(part)
            sha256, expires_at = digest.hexdigest(), self._clock() + limits.FILE_SECONDS
            whole = update(files).filter_by(id=file_id)
            whole = whole.values(size=size, sha256=sha256, expires_at=expires_at)
            await self._store.write(_LOCK, lambda connection: connection.execute(whole))
        except BaseException:
            # If this fails too, a sweep does it.
            with contextlib.suppress(BridgeError, OSError):
                await self._discard(file_id)
            raise
        return StoredFile(file_id, name, mime_type, size, sha256, self._parts)

    async def find(self, agent: Agent, file_id: str) -> StoredFile:
        if not _FILE_ID.fullmatch(file_id):
            raise _not_found()
        query = select(files).filter_by(id=file_id, agent_id=agent.id)
        row = await self._store.read(lambda connection: connection.execute(query).first())
        if row is None or row.sha256 is None or row.expires_at <= self._clock():
            raise _not_found()
        return StoredFile(file_id, row.name, row.mime_type, row.size, row.sha256, self._parts)

    async def sweep(self) -> None:
        expired = select(files.c.id).where(files.c.expires_at <= self._clock())
        for file_id in await self._store.read(lambda connection: connection.scalars(expired).all()):
            await self._discard(file_id)

    async def _reserve(self, **file: Any) -> None:
        def reserve(connection: Connection) -> None:
            now = self._clock()
            query = select(files.c.agent_id, files.c.size, files.c.expires_at)
            query = query.where(files.c.expires_at > now).order_by(files.c.expires_at)
            held = connection.execute(query).all()
            own = [row for row in held if row.agent_id == file["agent_id"]]
            AGENT_QUOTA.check(own, file["size"], now)
            STORE_QUOTA.check(held, file["size"], now)
            # The reservation outlasts the upload's deadline, and expires if the server is killed.
            connection.execute(insert(files).values(**file, expires_at=now + 2 * TRANSFER_SECONDS))

        await self._store.write(_LOCK, reserve)

    async def _discard(self, file_id: str) -> None:
        await self._parts.discard(file_id)
        gone = delete(files).filter_by(id=file_id)
        await self._store.write(_LOCK, lambda connection: connection.execute(gone))


def is_download(file_id: str) -> bool:
    """A download stays in the browser, and not in this store."""
    return file_id.startswith("d")


def check_file_size(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise _too_large()


async def _in_parts(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    pending = bytearray()
    async for chunk in chunks:
        pending += chunk
        while len(pending) >= limits.FILE_PART_BYTES:
            yield bytes(pending[: limits.FILE_PART_BYTES])
            del pending[: limits.FILE_PART_BYTES]
    if pending:
        yield bytes(pending)


def _too_large() -> BridgeError:
    message = f"A file may have at most {limits.FILE_BYTES // limits.MIB} MiB."
    return BridgeError(ErrorCode.TOO_LARGE, message)


def _not_found() -> BridgeError:
    return BridgeError(
        ErrorCode.FILE_NOT_FOUND,
        "You have no file with this id. An id lasts an hour: send the file again with POST /files.",
    )
