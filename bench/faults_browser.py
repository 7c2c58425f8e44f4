"""A scripted browser that reconnects and keeps a ledger as the extension does, and counts."""

import asyncio
import contextlib
import json
import random
import time

from websockets.exceptions import WebSocketException

from bench.faults_check import Sighting
from tests.support.paired_browser import Sealer
from tests.support.scripted_browser import failure, ok
from tests.support.wire_peer import Json, WirePeer

# `maxTokens` is no part of what a key stands for, so a call can carry its attempt's number in it.
FIRST_ATTEMPT_TOKENS = 900
CUT_SHORT_WORDS = "was cut short"

_STEP_SECONDS = 0.04
# The extension waits longer, which would only make the run longer.
_SILENCE_SECONDS = 2


class CountingBrowser:
    """It needs either the pairing token or, to be paired, a `sealer`."""

    def __init__(self, name: str, token: str, sealer: Sealer | None, seed: int) -> None:
        self.id = sealer.id if sealer else name
        self.effects: list[Sighting] = []
        self.deliveries: list[Sighting] = []
        self._auth = (
            sealer.auth() if sealer else {"type": "auth", "role": "extension", "token": token}
        )
        self._sealer = sealer
        self._is_confirmed = False
        self._random = random.Random(seed)
        # By agent and key. A run that was cancelled is one that a dead worker cut short.
        self._ledger: dict[tuple[str, str], asyncio.Task[None]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._peer: WirePeer | None = None

    async def run_forever(self, url: str) -> None:
        while True:
            with contextlib.suppress(OSError, WebSocketException):
                self._peer = peer = await WirePeer.open(
                    url, ping_interval=_SILENCE_SECONDS / 2, ping_timeout=_SILENCE_SECONDS
                )
                try:
                    await self._serve(peer)
                finally:
                    peer.socket.transport.abort()
            await asyncio.sleep(self._random.uniform(0.1, 0.4))

    def kill_worker(self) -> None:
        for task in [*self._tasks, *self._ledger.values()]:
            task.cancel()
        if self._peer:
            self._peer.socket.transport.abort()

    async def _serve(self, peer: WirePeer) -> None:
        await peer.send(self._auth)
        async for text in peer.socket:
            frame = json.loads(text)
            if frame["type"] != "message" or frame["payload"]["type"] == "auth_success":
                continue
            if frame["payload"]["type"] == "browser_presence_request":
                await peer.send({"type": "browser_presence_announce", "browserInstanceId": self.id})
                task = asyncio.create_task(self._speak_up(peer))
            else:
                task = asyncio.create_task(self._answer(peer, frame["id"], frame["payload"]))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _speak_up(self, peer: WirePeer) -> None:
        with contextlib.suppress(WebSocketException):
            while self._sealer and not self._is_confirmed:
                await peer.send(self._sealer.hello(_now()))
                await asyncio.sleep(3)
            while True:
                await peer.send({"type": "extension_keepalive"})
                await asyncio.sleep(20)

    async def _answer(self, peer: WirePeer, frame_id: str, payload: Json) -> None:
        request, key = self._sealer.open(payload) if self._sealer else (payload, b"")
        if request["type"] == "notice_reply":
            self._is_confirmed = True
            answer = {"type": "notice_ack", "ok": True}
        else:
            answer = {"type": "action_result", **await self._perform(request), "now": _now()}
        with contextlib.suppress(WebSocketException):
            await peer.send(Sealer.answer(key, answer) if self._sealer else answer, frame_id)

    async def _perform(self, request: Json) -> Json:
        if request["deadline"] < _now():
            return {**failure("timeout"), "late": True}
        attempt = request["maxTokens"] - FIRST_ATTEMPT_TOKENS
        sighting = Sighting(int(request["steps"][0]["value"]), self.id, attempt)
        self.deliveries.append(sighting)
        key = (request["agent"]["id"], request["idempotencyKey"])
        is_repeat = key in self._ledger
        if not is_repeat:
            self._ledger[key] = asyncio.create_task(self._run(sighting))
        await asyncio.wait([self._ledger[key]])
        if self._ledger[key].cancelled():
            return failure("outcome_unknown", message=f"The first call {CUT_SHORT_WORDS}.")
        return ok(repeated=True) if is_repeat else ok()

    async def _run(self, sighting: Sighting) -> None:
        await asyncio.sleep(self._random.uniform(0, _STEP_SECONDS))
        self.effects.append(sighting)
        await asyncio.sleep(self._random.uniform(0, _STEP_SECONDS))


def _now() -> int:
    return int(time.time() * 1000)
