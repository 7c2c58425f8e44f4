"""Moves files between the server and a browser, in parts that are each acknowledged."""

import base64
import hashlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import Self

from browserbridge_mcp.core.browser import Browser, choose_browser
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.relay.answers import data_as, malformed
from browserbridge_mcp.store.uploads import StoredFile, check_file_size, is_download
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.json_text import dump_json
from browserbridge_shared.page_messages import FilePart, FilePartAck, GetFilePart, PutFilePart

# The browser may first have to fetch the file, or wait for its download to end.
OPEN_FILE_MS = 30_000

_ID_CHARS = 200
_MIN_PART_BYTES = 32 * limits.KIB
_PART_SECONDS = 2
_PART_TIMEOUT_MS = 15_000
# What a call must have left for its steps, once its files have arrived.
_STEP_SECONDS = 5


@dataclass(frozen=True)
class Upload:
    name: str
    mime_type: str
    size: int
    sha256: str
    read_part: Callable[[int], Awaitable[bytes]]

    @classmethod
    def from_bytes(cls, name: str, mime_type: str, content: bytes) -> Self:
        async def read_part(offset: int) -> bytes:
            return content[offset : offset + limits.FILE_PART_BYTES]

        return cls(name, mime_type, len(content), hashlib.sha256(content).hexdigest(), read_part)

    @property
    def wire_id(self) -> str:
        """A hash of the file, so that a retry with the same idempotency key has the same steps."""
        identity = dump_json([self.name, self.mime_type, self.sha256])
        return f"u{hashlib.sha256(identity.encode()).hexdigest()[:32]}"

    async def send_to(self, browser: Browser) -> None:
        """The browser keeps what has arrived, so a call that is repeated goes on from there."""
        had, sent, part_bytes = 0, 0, _MIN_PART_BYTES
        try:
            # An empty part asks how much the browser has. It is also all of an empty file.
            had = sent = await self._send_part(browser, 0, b"")
            while browser.call.seconds_left() > _STEP_SECONDS:
                if sent >= self.size:
                    return
                start = sent % limits.FILE_PART_BYTES
                content = (await self.read_part(sent - start))[start : start + part_bytes]
                started_at = time.monotonic()
                sent = await self._send_part(browser, sent, content)
                # A part holds up all that is behind it, so its size follows the link's speed.
                speed = len(content) / max(time.monotonic() - started_at, 0.001)
                part_bytes = max(_MIN_PART_BYTES, int(speed * _PART_SECONDS))
        except BridgeError as error:
            if error.body.code != ErrorCode.TIMEOUT:
                error.body.message += f" {self._progress(sent)} No step ran."
                raise
        raise BridgeError(
            ErrorCode.TIMEOUT,
            "The link to the browser is too slow for one call, or has stalled. "
            f"{self._progress(sent)} No step ran. The browser keeps what has arrived: repeat this "
            "call to go on from there, or use a smaller file or a faster link.",
            resumable=sent > had or None,
        )

    async def _send_part(self, browser: Browser, offset: int, content: bytes) -> int:
        """Gives how much of the file the browser has."""
        part = PutFilePart(
            file_id=self.wire_id,
            name=self.name,
            mime_type=self.mime_type,
            size=self.size,
            offset=offset,
            base64=base64.b64encode(content).decode(),
        )
        answer = await browser.ask(part, _PART_TIMEOUT_MS if content else 0)
        return max(offset + len(content), data_as(FilePartAck, answer).received)

    def _progress(self, sent: int) -> str:
        return f"Of the file {dump_json(self.name)}, {sent:,} of {self.size:,} bytes got through."


async def open_file(
    call: Call, file_id: str, browser_id: str | None
) -> tuple[FilePart | StoredFile, AsyncIterator[bytes]]:
    """A file's description and all of its bytes, whether a browser or the server has it."""
    if is_download(file_id) and len(file_id) <= _ID_CHARS:
        return await open_download(await choose_browser(call, browser_id, [file_id]), file_id)
    file = await call.bridge.files.find(call.agent, file_id)
    first = await file.read_part(0)

    async def chunks() -> AsyncIterator[bytes]:
        yield first
        for offset in range(limits.FILE_PART_BYTES, file.size, limits.FILE_PART_BYTES):
            yield await file.read_part(offset)

    return file, chunks()


async def open_download(browser: Browser, file_id: str) -> tuple[FilePart, AsyncIterator[bytes]]:
    """The first part, which describes the file, and all of its bytes."""
    first = data_as(FilePart, await browser.ask(GetFilePart(file_id=file_id), OPEN_FILE_MS))
    check_file_size(first.size)
    start = _bytes_of(first, offset=0, size=first.size)

    async def chunks() -> AsyncIterator[bytes]:
        yield start
        offset = len(start)
        while offset < first.size:
            answer = await browser.ask(GetFilePart(file_id=file_id, offset=offset))
            chunk = _bytes_of(data_as(FilePart, answer), offset, first.size)
            yield chunk
            offset += len(chunk)

    return first, chunks()


def _bytes_of(part: FilePart, offset: int, size: int) -> bytes:
    try:
        content = base64.b64decode(part.base64, validate=True)
    except ValueError:
        raise malformed() from None
    if part.size != size or offset + len(content) > size or (size and not content):
        raise malformed()
    return content
