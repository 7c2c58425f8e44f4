"""Joins the small writes of one turn of the event loop, since each would cost a system call."""

import asyncio
from typing import Any, cast

from browserbridge_shared.limits import KIB

# More is passed on at once, so that the transport's own back-pressure sees it.
_HELD_BYTES = 16 * KIB


def corked(transport: asyncio.BaseTransport) -> asyncio.Transport:
    return cast(asyncio.Transport, CorkedTransport(transport))


class CorkedTransport:
    def __init__(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._is_detached = False
        self._loop = asyncio.get_running_loop()
        self._held = bytearray()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if not self._held:
            self._loop.call_soon(self._flush)
        self._held += data
        if len(self._held) >= _HELD_BYTES:
            self._flush()

    def writelines(self, parts: list[bytes]) -> None:
        self.write(b"".join(parts))

    def write_eof(self) -> None:
        self._flush()
        self._transport.write_eof()

    def close(self) -> None:
        self._flush()
        if not self._is_detached:
            self._transport.close()

    def detach(self) -> asyncio.Transport:
        """Gives the plain transport to a new owner. The old owner can no longer close it."""
        self._flush()
        self._is_detached = True
        return self._transport

    def get_write_buffer_size(self) -> int:
        return len(self._held) + self._transport.get_write_buffer_size()

    def _flush(self) -> None:
        held, self._held = self._held, bytearray()
        if held and not self._transport.is_closing():
            self._transport.write(held)
