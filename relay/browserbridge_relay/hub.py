"""Puts the router on sockets."""

import asyncio
import contextlib
import time

from fastapi import WebSocket

from browserbridge_relay import frames
from browserbridge_relay.admission import Admission, Admitted, Refused, auth_required
from browserbridge_relay.pairings import Credential, Pairings
from browserbridge_relay.peer_socket import PeerSocket
from browserbridge_relay.presence import Peer
from browserbridge_relay.revocation_watch import RevocationWatch
from browserbridge_relay.router import ChangePairing, Effect, Router, Send
from browserbridge_shared import limits
from browserbridge_shared.addresses import client_address
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.ticket_messages import ANSWER_TYPE, AddTicket

_CLOSE_REFUSED = 1008
_EXPIRY_INTERVAL_SECONDS = 1


class Hub:
    def __init__(
        self, space_names: list[str], pairings: Pairings, trusted_proxies: list[str]
    ) -> None:
        self._admission = Admission(space_names, pairings)
        self._router = Router(space_names)
        self._pairings = pairings
        self._trusted_proxies = trusted_proxies
        self._credentials: dict[Peer, Credential] = {}
        self._watch = RevocationWatch(pairings, lambda: list(self._credentials.values()))
        self._tasks: set[asyncio.Task[None]] = set()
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
        if verdict.credential:
            self._credentials[peer] = verdict.credential
            self._watch.include(verdict.credential)
        try:
            self._carry_out(greeting)
            while (event := await websocket.receive())["type"] == "websocket.receive":
                if "text" in event:
                    self._carry_out(self._router.receive(peer, event["text"], time.time()))
                else:
                    socket.write(frames.error_text(frames.not_text()))
        finally:
            del self._sockets[peer]
            self._credentials.pop(peer, None)
            self._carry_out(self._router.leave(peer))

    async def expire_forever(self) -> None:
        while True:
            await asyncio.sleep(_EXPIRY_INTERVAL_SECONDS)
            self._carry_out(self._router.expire(time.time()))
            with contextlib.suppress(BridgeError):
                for gone in await self._watch.revoked():
                    self._carry_out(self._router.revoke(gone.space_name, gone.browser_id))

    async def _change_pairing(self, job: ChangePairing, socket: PeerSocket) -> None:
        space_name, browser_id = job.peer.space.name, job.change.browser_instance_id
        try:
            if isinstance(job.change, AddTicket):
                await self._pairings.add_ticket(space_name, browser_id, job.change.ticket_hash)
            else:
                await self._pairings.revoke(space_name, browser_id)
                self._carry_out(self._router.revoke(space_name, browser_id))
        except BridgeError as error:
            socket.write(frames.error_text(error, job.frame_id))
        else:
            socket.write(frames.message_text({"type": ANSWER_TYPE, "ok": True}, job.frame_id))

    async def _authenticate(self, websocket: WebSocket) -> Admitted | Refused:
        try:
            async with asyncio.timeout(limits.AUTH_SECONDS):
                event = await websocket.receive()
        except TimeoutError:
            return Refused(auth_required())
        if "text" not in event:
            return Refused(frames.not_text())
        address = client_address(websocket.scope, self._trusted_proxies)
        return await self._admission.judge(event["text"], address)

    def _carry_out(self, effects: list[Effect]) -> None:
        for effect in effects:
            socket = self._sockets[effect.peer]
            if isinstance(effect, Send):
                socket.write(effect.text)
            elif isinstance(effect, ChangePairing):
                task = asyncio.create_task(self._change_pairing(effect, socket))
                self._tasks.add(task)
                task.add_done_callback(self._tasks.discard)
            else:
                socket.hang_up(effect.code, effect.reason)
