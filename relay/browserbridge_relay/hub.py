"""Puts the router on sockets."""

import asyncio
import time

from fastapi import WebSocket

from browserbridge_relay import frames
from browserbridge_relay.admission import Admission, Admitted, Refused, auth_required
from browserbridge_relay.peer_socket import PeerSocket
from browserbridge_relay.presence import Peer
from browserbridge_relay.router import Effect, Router, Send
from browserbridge_shared import limits
from browserbridge_shared.addresses import client_address

_CLOSE_REFUSED = 1008
_EXPIRY_INTERVAL_SECONDS = 1


class Hub:
    def __init__(self, pairing_tokens: list[str]) -> None:
        self._admission = Admission(pairing_tokens)
        self._router = Router()
        self._sockets: dict[Peer, PeerSocket] = {}

    async def serve(self, websocket: WebSocket) -> None:
        await websocket.accept()
        socket = PeerSocket.of(websocket.scope)
        verdict = await self._authenticate(websocket)
        if isinstance(verdict, Refused):
            socket.write(frames.error_text(verdict.error, verdict.frame_id))
            socket.hang_up(_CLOSE_REFUSED, verdict.error.body.code)
            return

        socket.allow_full_frames()
        peer, greeting = self._router.join(verdict, time.time())
        self._sockets[peer] = socket
        try:
            self._carry_out(greeting)
            while (event := await websocket.receive())["type"] == "websocket.receive":
                if "text" in event:
                    self._carry_out(self._router.receive(peer, event["text"], time.time()))
                else:
                    socket.write(frames.error_text(frames.not_text()))
        finally:
            del self._sockets[peer]
            self._carry_out(self._router.leave(peer))

    async def expire_forever(self) -> None:
        while True:
            await asyncio.sleep(_EXPIRY_INTERVAL_SECONDS)
            self._carry_out(self._router.expire(time.time()))

    async def _authenticate(self, websocket: WebSocket) -> Admitted | Refused:
        try:
            async with asyncio.timeout(limits.AUTH_SECONDS):
                event = await websocket.receive()
        except TimeoutError:
            return Refused(auth_required())
        if "text" not in event:
            return Refused(frames.not_text())
        return self._admission.judge(event["text"], client_address(websocket.scope, []))

    def _carry_out(self, effects: list[Effect]) -> None:
        for effect in effects:
            socket = self._sockets[effect.peer]
            if isinstance(effect, Send):
                socket.write(effect.text)
            else:
                socket.hang_up(effect.code, effect.reason)
