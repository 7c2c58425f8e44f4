"""Stands between an extension and the relay, as a relay that records or meddles would."""

import asyncio
import json
import secrets
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any, Self

from anyio.from_thread import start_blocking_portal
from websockets.asyncio.client import connect
from websockets.asyncio.connection import Connection
from websockets.asyncio.server import Server, serve
from websockets.exceptions import ConnectionClosed

from tests.support.polling import wait_until

Frame = dict[str, Any]
# Gives the frame to pass on, or None to hold it back.
Meddler = Callable[[Frame], Frame | None]

_OWN_ID = "wiretap-"
_NO_CLOSE_FRAME = (1005, 1006)


class Wiretap:
    """Give the extension `url` in place of the relay's.

    `frames` is what the extension sent, and `delivered` what was sent to it.
    """

    def __init__(self, relay_url: str) -> None:
        self.frames: list[Frame] = []
        self.delivered: list[Frame] = []
        self.connections = 0
        self.to_extension: Meddler | None = None
        self.to_relay: Meddler | None = None
        self._relay_url = relay_url

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._portal = stack.enter_context(start_blocking_portal())
            server = self._portal.call(self._listen)
            stack.enter_context(self._portal.wrap_async_context_manager(server))
            self.url = f"ws://127.0.0.1:{next(iter(server.sockets)).getsockname()[1]}"
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def ask(self, *payloads: Frame) -> list[Frame]:
        """Sends requests of its own, all at once, and gives the payloads of their answers."""
        ids = [_OWN_ID + secrets.token_hex(8) for _ in payloads]
        for own_id, payload in zip(ids, payloads, strict=True):
            frame = {"type": "message", "id": own_id, "payload": payload}
            self._portal.call(self._extension.send, json.dumps(frame))

        def answers() -> list[Frame] | None:
            by_id = {frame.get("id"): frame["payload"] for frame in list(self.frames)}
            return [by_id[own_id] for own_id in ids] if by_id.keys() >= set(ids) else None

        return wait_until(answers, "the extension to answer the wiretap", 30)

    async def _listen(self) -> Server:
        return await serve(self._carry, "127.0.0.1", 0, ping_interval=None)

    async def _carry(self, extension: Connection) -> None:
        self.connections += 1
        self._extension = extension
        async with connect(self._relay_url, proxy=None) as relay:
            await asyncio.gather(
                _pipe(extension, relay, self._from_extension),
                _pipe(relay, extension, self._from_relay),
            )

    def _from_extension(self, frame: Frame) -> Frame | None:
        self.frames.append(frame)
        if frame.get("id", "").startswith(_OWN_ID):
            return None
        return self.to_relay(frame) if self.to_relay else frame

    def _from_relay(self, frame: Frame) -> Frame | None:
        self.delivered.append(frame)
        return self.to_extension(frame) if self.to_extension else frame


async def _pipe(source: Connection, sink: Connection, meddle: Meddler) -> None:
    with suppress(ConnectionClosed):
        async for text in source:
            frame = json.loads(text)
            if (passed := meddle(frame)) is not None:
                await sink.send(text if passed is frame else json.dumps(passed))
    code = source.close_code
    await sink.close(1000 if code is None or code in _NO_CLOSE_FRAME else code)
