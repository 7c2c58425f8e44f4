"""Files that agents sent with `POST /files`. They are on disk, so they outlive a restart."""

import asyncio
import contextlib
import hashlib
import os
import re
import secrets
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from pydantic import BaseModel, ValidationError

from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.page_messages import Agent
from browserbridge_shared.settings import Settings
from browserbridge_shared.store import Store

STORE_BYTES = 1024 * limits.MIB
STORE_FILES = 1000

_FILE_ID = re.compile(r"f[0-9a-f]{24}")
_SWEEP_INTERVAL_SECONDS = 60


class FileLabel(BaseModel):
    """Written after the content, so a file that has a label is whole."""

    agent_id: str
    name: str
    mime_type: str
    size: int
    sha256: str


@dataclass(frozen=True)
class StoredFile:
    id: str
    label: FileLabel
    path: Path

    def read_part(self, offset: int) -> bytes:
        try:
            with self.path.open("rb") as file:
                file.seek(offset)
                return file.read(limits.FILE_PART_BYTES)
        except FileNotFoundError:
            raise _not_found() from None


def is_download(file_id: str) -> bool:
    """A download stays in the browser, and not in this store."""
    return file_id.startswith("d")


class FileStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._arriving = 0

    async def save(
        self, agent: Agent, name: str, mime_type: str, chunks: AsyncIterator[bytes]
    ) -> StoredFile:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._check_room()
        path = self._folder / f"f{secrets.token_hex(12)}"
        self._arriving += 1
        try:
            size, sha256 = await _write(path, chunks)
            label = FileLabel(
                agent_id=agent.id, name=name, mime_type=mime_type, size=size, sha256=sha256
            )
            with _create_private(path.with_suffix(".json")) as file:
                file.write(label.model_dump_json().encode())
        except BaseException:
            path.unlink(missing_ok=True)
            raise
        finally:
            self._arriving -= 1
        return StoredFile(path.name, label, path)

    def find(self, agent: Agent, file_id: str) -> StoredFile:
        if _FILE_ID.fullmatch(file_id):
            path = self._folder / file_id
            with contextlib.suppress(FileNotFoundError, ValidationError):
                label = FileLabel.model_validate_json(path.with_suffix(".json").read_bytes())
                if label.agent_id == agent.id and not _has_expired(path.stat()):
                    return StoredFile(file_id, label, path)
        raise _not_found()

    async def sweep_forever(self) -> None:
        while True:
            await asyncio.to_thread(self._sweep)
            await asyncio.sleep(_SWEEP_INTERVAL_SECONDS)

    def _sweep(self) -> list[int]:
        """Deletes what has expired, and returns the sizes of the other files."""
        sizes = []
        for path in self._folder.glob("f*"):
            # Another server may sweep the same folder, and Windows keeps an open file.
            with contextlib.suppress(OSError):
                status = path.stat()
                if _FILE_ID.fullmatch(path.stem) and _has_expired(status):
                    path.unlink()
                elif not path.suffix:
                    sizes.append(status.st_size)
        return sizes

    def _check_room(self) -> None:
        sizes = self._sweep()
        # A file on its way may still grow to the limit.
        reserved = (self._arriving + 1) * limits.FILE_BYTES
        if len(sizes) >= STORE_FILES or sum(sizes) + reserved > STORE_BYTES:
            raise BridgeError(
                ErrorCode.RATE_LIMITED,
                f"The file store is full ({STORE_FILES} files or {STORE_BYTES // limits.MIB} "
                "MiB). Each file makes room after an hour.",
            )


def open_file_store(settings: Settings, store: Store) -> FileStore:
    return FileStore(settings.home / "files")


def check_file_size(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise BridgeError(
            ErrorCode.TOO_LARGE, f"A file may have at most {limits.FILE_BYTES // limits.MIB} MiB."
        )


async def _write(path: Path, chunks: AsyncIterator[bytes]) -> tuple[int, str]:
    size, digest = 0, hashlib.sha256()
    with _create_private(path) as file:
        async for chunk in chunks:
            size += len(chunk)
            check_file_size(size)
            digest.update(chunk)
            await asyncio.to_thread(file.write, chunk)
    return size, digest.hexdigest()


def _create_private(path: Path) -> BinaryIO:
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))


def _has_expired(status: os.stat_result) -> bool:
    return time.time() - status.st_mtime >= limits.FILE_SECONDS


def _not_found() -> BridgeError:
    return BridgeError(
        ErrorCode.FILE_NOT_FOUND,
        "You have no file with this id. An id lasts an hour: send the file again with POST /files.",
    )
