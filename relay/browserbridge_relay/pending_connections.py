"""The WebSockets that are not peers: those yet to authenticate, and those being closed."""

import asyncio
from collections.abc import Callable

from browserbridge_relay import frames
from browserbridge_relay.authentication import Authenticated, Authenticator, Refused, auth_required
from browserbridge_relay.peer_socket import PeerSocket
from browserbridge_relay.peer_table import CLOSE_STOPPING
from browserbridge_relay.reasons import Drop, Refusal, reason_of
from browserbridge_relay.telemetry import Telemetry
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.fair_eviction import FairSet

IDLE_CONNECTIONS = 1024
AUTHENTICATING_CONNECTIONS = 512

_CLOSE_REFUSED = 1008
_CLOSE_TRY_LATER = 1013
_CLOSE_CODES = {
    Refusal.DRAINING: CLOSE_STOPPING,
    Refusal.STORE_UNAVAILABLE: _CLOSE_TRY_LATER,
    Refusal.NODE_FULL: _CLOSE_TRY_LATER,
    Refusal.SPACE_FULL: _CLOSE_TRY_LATER,
}


class PendingConnections:
    def __init__(
        self,
        authenticator: Authenticator,
        telemetry: Telemetry,
        add_peer: Callable[[PeerSocket, Authenticated], None],
    ) -> None:
        """`add_peer` may raise a refusal of its own."""
        self._authenticator = authenticator
        self._telemetry = telemetry
        self._add_peer = add_peer
        # Yet to send a frame, or being closed.
        self._idle: FairSet[PeerSocket] = FairSet()
        self._authenticating: FairSet[PeerSocket] = FairSet()
        self._waits: dict[PeerSocket, asyncio.TimerHandle | asyncio.Task[None]] = {}

    def __len__(self) -> int:
        return len(self._idle) + len(self._authenticating)

    def add(self, socket: PeerSocket) -> None:
        self._waits[socket] = asyncio.get_running_loop().call_later(
            limits.AUTH_SECONDS, self._refuse, socket, Refused(auth_required())
        )
        self._add_idle(socket)

    def authenticate(self, socket: PeerSocket, text: str | None) -> None:
        self.discard(socket)
        if text is None:
            return self._refuse(socket, Refused(frames.not_text()))
        socket.pause_reading()
        self._waits[socket] = asyncio.create_task(self._check(socket, text))
        self._authenticating.add(socket, socket.address)
        if len(self._authenticating) > AUTHENTICATING_CONNECTIONS:
            # The newest goes: in a storm, ending the oldest lookup would let none of them finish.
            self._evict(self._authenticating.eviction_candidates()[-1])

    def add_closing(self, socket: PeerSocket) -> None:
        """Until it has closed, it counts among the idle connections."""
        self.discard(socket)
        self._add_idle(socket)

    def discard(self, socket: PeerSocket) -> None:
        if pending := self._waits.pop(socket, None):
            pending.cancel()
        self._idle.discard(socket)
        self._authenticating.discard(socket)

    async def _check(self, socket: PeerSocket, text: str) -> None:
        try:
            verdict = await self._authenticator.authenticate(text, socket.address)
        except Exception:
            socket.abort()
            raise
        del self._waits[socket]
        self._authenticating.discard(socket)
        if isinstance(verdict, Refused):
            return self._refuse(socket, verdict)
        try:
            self._add_peer(socket, verdict)
        except BridgeError as error:
            return self._refuse(socket, Refused(error, verdict.frame_id))
        socket.allow_full_frames()
        socket.resume_reading()

    def _refuse(self, socket: PeerSocket, refused: Refused) -> None:
        reason = reason_of(refused.error)
        self._telemetry.report(reason, address=socket.address)
        socket.write(frames.error_text(refused.error, refused.frame_id))
        socket.close(_CLOSE_CODES.get(reason, _CLOSE_REFUSED), refused.error.body.code)
        self.add_closing(socket)

    def _add_idle(self, socket: PeerSocket) -> None:
        self._idle.add(socket, socket.address)
        if len(self._idle) > IDLE_CONNECTIONS:
            self._evict(self._idle.eviction_candidates()[0])

    def _evict(self, socket: PeerSocket) -> None:
        self.discard(socket)
        socket.abort(Drop.CROWDED_OUT)
