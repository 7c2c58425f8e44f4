"""A TCP forwarder on loopback, whose connections fail in the ways that a network's do."""

import asyncio
import contextlib
from dataclasses import dataclass, field

from tests.support.processes import free_port


@dataclass(eq=False)
class Strand:
    """One connection."""

    near: asyncio.StreamWriter
    far: asyncio.StreamWriter
    flowing: asyncio.Event = field(default_factory=asyncio.Event)
    # The ends whose words reach nobody, their last ones included.
    muted: tuple[asyncio.StreamWriter, ...] = ()

    def cut(self) -> None:
        self.near.transport.abort()
        self.far.transport.abort()
        self.flowing.set()

    def silence(self) -> None:
        """For good, and neither end is told."""
        self.muted = (self.near, self.far)

    async def stall(self, seconds: float) -> None:
        """What is sent meanwhile arrives late."""
        self.flowing.clear()
        await asyncio.sleep(seconds)
        self.flowing.set()

    async def lose_answers(self, end: asyncio.StreamWriter, seconds: float) -> None:
        self.muted = (end,)
        await asyncio.sleep(seconds)
        self.cut()

    async def carry(
        self, source: asyncio.StreamReader, end: asyncio.StreamWriter, sink: asyncio.StreamWriter
    ) -> None:
        with contextlib.suppress(ConnectionError):
            while data := await source.read(65_536):
                await self.flowing.wait()
                if end not in self.muted and not sink.is_closing():
                    sink.write(data)
        end.close()
        if end not in self.muted:
            sink.close()


class Wire:
    def __init__(self, far_port: int) -> None:
        self._far_port = far_port
        self._port = free_port()
        self.url = f"ws://127.0.0.1:{self._port}"
        self._strands: list[Strand] = []

    @property
    def live_strands(self) -> list[Strand]:
        return [strand for strand in self._strands if not strand.muted]

    async def __aenter__(self) -> "Wire":
        self._server = await asyncio.start_server(self._connect, "127.0.0.1", self._port)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        for strand in self._strands:
            strand.cut()
        async with asyncio.timeout(10):
            while self._strands:  # noqa: ASYNC110
                await asyncio.sleep(0.01)

    async def _connect(self, from_near: asyncio.StreamReader, near: asyncio.StreamWriter) -> None:
        try:
            from_far, far = await asyncio.open_connection("127.0.0.1", self._far_port)
        except OSError:
            return near.close()
        strand = Strand(near, far)
        strand.flowing.set()
        self._strands.append(strand)
        try:
            await asyncio.gather(
                strand.carry(from_near, near, far), strand.carry(from_far, far, near)
            )
        finally:
            self._strands.remove(strand)
