"""The connections that have not authenticated, and their way in."""

import asyncio
from collections.abc import Callable

from browserbridge_relay import frames
from browserbridge_relay.admission import Admission, Admitted, Refused, auth_required
from browserbridge_relay.crowd import Crowd
from browserbridge_relay.peer_socket import PeerSocket
from browserbridge_relay.reasons import Drop, Refusal, reason_of
from browserbridge_relay.roster import CLOSE_STOPPING
from browserbridge_relay.telemetry import Telemetry
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError

IDLE_STRANGERS = 1024
STRANGERS_JUDGED = 512

_CLOSE_REFUSED = 1008
_CLOSE_TRY_LATER = 1013
_CLOSE_CODES = {
    Refusal.DRAINING: CLOSE_STOPPING,
    Refusal.STORE_UNAVAILABLE: _CLOSE_TRY_LATER,
    Refusal.NODE_FULL: _CLOSE_TRY_LATER,
    Refusal.SPACE_FULL: _CLOSE_TRY_LATER,
}


class Entrance:
    def __init__(
        self,
        admission: Admission,
        telemetry: Telemetry,
        let_in: Callable[[PeerSocket, Admitted], None],
    ) -> None:
        """`let_in` may raise a refusal of its own."""
        self._admission = admission
        self._telemetry = telemetry
        self._let_in = let_in
        # Yet to speak, or being closed.
        self._idle: Crowd[PeerSocket] = Crowd(IDLE_STRANGERS)
        self._judged: Crowd[PeerSocket] = Crowd(STRANGERS_JUDGED)
        self._pending: dict[PeerSocket, asyncio.TimerHandle | asyncio.Task[None]] = {}

    def __len__(self) -> int:
        return len(self._idle) + len(self._judged)

    def arrive(self, socket: PeerSocket) -> None:
        self._pending[socket] = asyncio.get_running_loop().call_later(
            limits.AUTH_SECONDS, self._refuse, socket, Refused(auth_required())
        )
        self._add_idle(socket)

    def hear(self, socket: PeerSocket, text: str | None) -> None:
        self.forget(socket)
        if text is None:
            return self._refuse(socket, Refused(frames.not_text()))
        socket.hold()
        self._pending[socket] = asyncio.create_task(self._judge(socket, text))
        # The newest goes: in a storm, ending the oldest lookup would let none of them finish.
        if crowd := self._judged.add(socket, socket.address):
            self._crowd_out(crowd[-1])

    def see_off(self, socket: PeerSocket) -> None:
        """Until it has closed, it counts among the strangers."""
        self.forget(socket)
        self._add_idle(socket)

    def forget(self, socket: PeerSocket) -> None:
        if pending := self._pending.pop(socket, None):
            pending.cancel()
        self._idle.discard(socket)
        self._judged.discard(socket)

    async def _judge(self, socket: PeerSocket, text: str) -> None:
        try:
            verdict = await self._admission.judge(text, socket.address)
        except Exception:
            socket.abort()
            raise
        del self._pending[socket]
        self._judged.discard(socket)
        if isinstance(verdict, Refused):
            return self._refuse(socket, verdict)
        try:
            self._let_in(socket, verdict)
        except BridgeError as error:
            return self._refuse(socket, Refused(error, verdict.frame_id))
        socket.allow_full_frames()
        socket.release()

    def _refuse(self, socket: PeerSocket, refused: Refused) -> None:
        reason = reason_of(refused.error)
        self._telemetry.report(reason, address=socket.address)
        socket.write(frames.error_text(refused.error, refused.frame_id))
        socket.hang_up(_CLOSE_CODES.get(reason, _CLOSE_REFUSED), refused.error.body.code)
        self.see_off(socket)

    def _add_idle(self, socket: PeerSocket) -> None:
        # The oldest goes: refusing the newcomer would let a crowd keep everybody out.
        if crowd := self._idle.add(socket, socket.address):
            self._crowd_out(crowd[0])

    def _crowd_out(self, socket: PeerSocket) -> None:
        self.forget(socket)
        socket.abort(Drop.CROWDED_OUT)
