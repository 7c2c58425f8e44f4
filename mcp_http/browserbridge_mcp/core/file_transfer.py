"""Moves files between the server and a browser, in parts that are each acknowledged."""

import base64
import hashlib
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import Self

from browserbridge_mcp.core.browser import Browser
from browserbridge_mcp.relay.answers import data_as, malformed, raise_failure
from browserbridge_mcp.store.uploads import check_file_size
from browserbridge_shared import limits
from browserbridge_shared.json_text import dump_json
from browserbridge_shared.page_messages import FilePart, GetFilePart, PutFilePart

# The browser may first have to fetch the file, or wait for its download to end.
OPEN_FILE_MS = 30_000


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
        # An empty file is one empty part.
        for offset in range(0, max(self.size, 1), limits.FILE_PART_BYTES):
            content = await self.read_part(offset)
            part = PutFilePart(
                file_id=self.wire_id,
                name=self.name,
                mime_type=self.mime_type,
                size=self.size,
                offset=offset,
                base64=base64.b64encode(content).decode(),
            )
            raise_failure(await browser.ask(part))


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
