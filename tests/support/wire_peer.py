"""A peer that speaks raw frames to the relay, as a person would in wscat."""

import asyncio
import json
from typing import Any, Self

from websockets.asyncio.client import ClientConnection, connect

Json = dict[str, Any]


class WirePeer:
    def __init__(self, socket: ClientConnection) -> None:
        self.socket = socket

    @classmethod
    async def open(cls, url: str, **options: Any) -> Self:
        return cls(await connect(url, proxy=None, max_size=None, close_timeout=1, **options))

    async def authenticate(self, role: str, token: str, **fields: Any) -> None:
        await self.send({"type": "auth", "role": role, "token": token, **fields})
        features = {"features": fields["features"]} if "features" in fields else {}
        answer = await self.receive()
        assert answer.get("payload") == {"type": "auth_success", **features}, answer

    async def announce(self, browser_id: str, **identity: Any) -> None:
        assert (await self.receive())["payload"] == {"type": "browser_presence_request"}
        await self.send(
            {"type": "browser_presence_announce", "browserInstanceId": browser_id, **identity}
        )
        await self.expect_quiet()

    async def send(self, payload: Json, id: str | None = None, to: str | None = None) -> None:
        frame: Json = {"type": "message", "payload": payload}
        if id is not None:
            frame["id"] = id
        if to is not None:
            frame["target"] = {"browserInstanceId": to}
        await self.socket.send(json.dumps(frame))

    async def receive(self) -> Json:
        async with asyncio.timeout(20):
            frame: Json = json.loads(await self.socket.recv())
        return frame

    async def refusal(self) -> str:
        frame = await self.receive()
        assert frame["type"] == "error", frame
        return str(frame["error"]["code"])

    async def expect_quiet(self) -> None:
        """Proves without a sleep that the relay has read all we sent, and has nothing for us."""
        await self.socket.send('{"id":"probe"}')
        assert (await self.receive()).get("id") == "probe"

    async def close_code(self) -> int | None:
        async with asyncio.timeout(20):
            await self.socket.wait_closed()
        return self.socket.close_code
