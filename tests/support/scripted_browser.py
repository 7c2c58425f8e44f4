"""A stand-in for the extension, on a real WebSocket, whose answers a test writes."""

import asyncio
import contextlib
import json
import time
from collections.abc import Callable

from websockets.exceptions import ConnectionClosed

from browserbridge_shared.page_messages import ANSWER_TYPES
from tests.support.wire_peer import Json, WirePeer

_REQUESTS = {model.model_fields["type"].default: model for model in ANSWER_TYPES}

SILENCE: Json = {"silence": True}
DISCONNECT: Json = {"disconnect": True}


def ok(**data: object) -> Json:
    return {"ok": True, "data": data}


def failure(code: str, **details: object) -> Json:
    return {"ok": False, "error": {"code": code, "message": f"Scripted {code}.", **details}}


class ScriptedBrowser:
    """Without a script for a request, it answers with its own id."""

    def __init__(self, browser_id: str, clock_skew_ms: int = 0) -> None:
        self.id = browser_id
        self.requests: list[Json] = []
        self.refused_late: list[Json] = []
        self._clock_skew_ms = clock_skew_ms
        self._scripts: dict[str, Callable[[Json], Json]] = {}

    def on(self, request_type: str, script: Callable[[Json], Json]) -> None:
        self._scripts[request_type] = script

    def answers(self, request_type: str, *answers: Json) -> None:
        """In this order, and then the last one again."""
        queue = list(answers)
        self.on(request_type, lambda _: queue.pop(0) if len(queue) > 1 else queue[0])

    def received(self, request_type: str) -> list[Json]:
        return [request for request in self.requests if request["type"] == request_type]

    def now(self) -> int:
        return int(time.time() * 1000) + self._clock_skew_ms

    async def connect(self, url: str, token: str) -> None:
        self.peer = await WirePeer.open(url)
        await self.authenticate(self.peer, token)
        await self.peer.announce(self.id, label=f"Label of {self.id}", browserName="Scripted")
        self._task = asyncio.create_task(self._serve())

    async def authenticate(self, peer: WirePeer, token: str) -> None:
        await peer.authenticate("extension", token)

    async def disconnect(self) -> None:
        await self.peer.socket.close()
        await self._task

    async def _serve(self) -> None:
        with contextlib.suppress(ConnectionClosed):
            async for text in self.peer.socket:
                frame = json.loads(text)
                if frame["type"] == "message":
                    await self.answer(frame["id"], frame["payload"])

    async def answer(self, frame_id: str, request: Json) -> None:
        model = _REQUESTS[request["type"]]
        model.model_validate(request)
        if request["deadline"] < self.now():
            self.refused_late.append(request)
            answer = {**failure("timeout"), "late": True}
        else:
            self.requests.append(request)
            script = self._scripts.get(request["type"], lambda _: ok(browser=self.id))
            answer = script(request)
        if answer is DISCONNECT:
            await self.peer.socket.close()
        elif answer is not SILENCE:
            payload = {"type": ANSWER_TYPES[model], "now": self.now(), **answer}
            await self.reply(frame_id, payload)

    async def reply(self, frame_id: str, payload: Json) -> None:
        await self.peer.send(payload, frame_id)
