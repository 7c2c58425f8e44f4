"""Feeds the router with events, and carries out its effects on sockets, the store and the bus."""

import asyncio
import contextlib
import logging
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from time import monotonic

from starlette.types import Scope

from browserbridge_relay.authentication import Authenticated, Authenticator
from browserbridge_relay.cluster.mesh import TICK_SECONDS
from browserbridge_relay.effects import ChangePairing, Close, Publish, Reconnect, Report, Send
from browserbridge_relay.pairings import Credential, Pairings
from browserbridge_relay.peer import Peer
from browserbridge_relay.peer_socket import PeerSocket
from browserbridge_relay.peer_table import CLOSE_STOPPING
from browserbridge_relay.pending_connections import PendingConnections
from browserbridge_relay.reasons import Drop, Refusal
from browserbridge_relay.revocation_watch import RevocationWatch
from browserbridge_relay.router import Router
from browserbridge_relay.telemetry import Telemetry
from browserbridge_shared.cluster_extra import require_driver
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.ticket_messages import AddTicket

REVOCATION_SECONDS = 1.0
# For the peers to answer our close.
_CLOSE_SECONDS = 1

_log = logging.getLogger(__name__)


class Hub:
    def __init__(
        self,
        space_names: list[str],
        pairings: Pairings,
        nats_urls: list[str],
        check_handshake: Callable[[Scope], str],
    ) -> None:
        node_id = secrets.token_hex(8)
        self.check_handshake = check_handshake
        self.telemetry = Telemetry()
        self.pending = PendingConnections(
            Authenticator(space_names, pairings), self.telemetry, self._add_peer
        )
        self._bus = None
        if nats_urls:
            require_driver("nats", "BROWSERBRIDGE_NATS_URL")
            from browserbridge_relay.cluster.nats_bus import NatsBus

            self._bus = NatsBus(nats_urls, node_id, self)
        self.router = (
            Router(space_names, node_id, is_bus_busy=self._bus.is_busy)
            if self._bus
            else Router(space_names)
        )
        self._pairings = pairings
        self._sockets: set[PeerSocket] = set()
        self._socket_of: dict[Peer, PeerSocket] = {}
        self._credentials: dict[Peer, Credential] = {}
        self._watch = RevocationWatch(pairings, lambda: list(self._credentials.values()))
        self._pairing_changes: set[asyncio.Task[None]] = set()
        self._ticked_at = monotonic()
        self._has_store = True
        # It stays so while another node joins, or each new node would make all others unready.
        self._has_joined = self._bus is None

    def checks(self) -> dict[str, bool]:
        is_draining = self.router.peer_table.is_draining
        return {"draining": not is_draining, "nats": self._has_joined, "store": self._has_store}

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with asyncio.TaskGroup() as group:
            work = [
                _every(TICK_SECONDS, self._tick),
                _every(REVOCATION_SECONDS, self._close_revoked),
            ]
            work += [self._bus.run()] if self._bus else []
            tasks = [group.create_task(each) for each in work]
            yield
            for task in [*tasks, *self._pairing_changes]:
                task.cancel()
        for socket in list(self._sockets):
            socket.abort()

    async def drain(self, seconds: float) -> None:
        self.router.start_draining()
        if open_requests := len(self.router.requests):
            _log.info("Draining.", extra={"fields": {"openRequests": open_requests}})
        await _wait_while(lambda: bool(len(self.router.requests) or self._pairing_changes), seconds)
        self.router.stop()
        self._run_effects()
        for socket in self._sockets:
            socket.close(CLOSE_STOPPING, "Stopping.")
        if self._bus:
            await self._bus.flush()
        await _wait_while(lambda: bool(self._sockets), _CLOSE_SECONDS)

    def socket_opened(self, socket: PeerSocket) -> None:
        self._sockets.add(socket)
        self.pending.add(socket)

    def text_received(self, socket: PeerSocket, text: str | None) -> None:
        if socket.peer:
            self.router.receive(socket.peer, text, monotonic())
            self._run_effects()
        else:
            self.pending.authenticate(socket, text)

    def socket_closing(self, socket: PeerSocket) -> None:
        if peer := socket.peer:
            self._remove_peer(peer)
            self.router.leave(peer)
            self._run_effects()

    def socket_closed(self, socket: PeerSocket) -> None:
        self._sockets.remove(socket)
        self.pending.discard(socket)

    def report(self, socket: PeerSocket, reason: Refusal | Drop) -> None:
        browser_id = socket.peer.browser_id if socket.peer else None
        self.telemetry.report(reason, browser_id=browser_id, address=socket.address)

    def bus_connected(self, packet_bytes: int) -> None:
        assert self.router.cluster
        self.router.cluster.mesh.connect(packet_bytes, monotonic())
        self._run_effects()

    def bus_disconnected(self) -> None:
        assert self.router.cluster
        self._has_joined = False
        self.router.cluster.mesh.disconnect()
        self._run_effects()

    def packet_received(self, packet: bytes) -> None:
        assert self.router.cluster
        self.router.cluster.mesh.receive(packet, now := monotonic())
        self._has_joined = self._has_joined or self.router.is_complete(now)
        self._run_effects()

    def _add_peer(self, socket: PeerSocket, authenticated: Authenticated) -> None:
        peer = socket.peer = self.router.join(authenticated, monotonic())
        self._socket_of[peer] = socket
        if authenticated.credential:
            self._credentials[peer] = authenticated.credential
            self._watch.include(authenticated.credential)
        self._run_effects()

    def _remove_peer(self, peer: Peer) -> None:
        socket = self._socket_of.pop(peer)
        self._credentials.pop(peer, None)
        socket.peer = None
        self.pending.add_closing(socket)

    def _run_effects(self) -> None:
        for effect in self.router.take_effects():
            match effect:
                case Send():
                    if socket := self._socket_of.get(effect.peer):
                        socket.write(effect.text)
                case Publish() if self._bus:
                    self._bus.publish(effect.node_id, effect.packet)
                case Report():
                    self.telemetry.report(effect.reason, effect.frame_id, effect.browser_id)
                case Close():
                    self._socket_of[effect.peer].close(effect.code, effect.reason)
                    self._remove_peer(effect.peer)
                case ChangePairing():
                    task = asyncio.create_task(self._change_pairing(effect))
                    self._pairing_changes.add(task)
                    task.add_done_callback(self._pairing_changes.discard)
                case Reconnect() if self._bus:
                    self._bus.reconnect()

    async def _change_pairing(self, job: ChangePairing) -> None:
        space_name, browser_id = job.peer.space_name, job.change.browser_instance_id
        try:
            if isinstance(job.change, AddTicket):
                await self._pairings.add_ticket(
                    space_name, browser_id, job.change.ticket_hash, job.change.seconds
                )
            else:
                await self._pairings.revoke(space_name, browser_id)
        except BridgeError as error:
            self.router.pairing_changed(job, error)
        else:
            self.router.pairing_changed(job, None)
        self._run_effects()

    async def _tick(self) -> None:
        self.router.tick(now := monotonic())
        self._run_effects()
        elapsed, self._ticked_at = min(now - self._ticked_at, 4 * TICK_SECONDS), now
        for socket in self._socket_of.values():
            socket.add_idle_time(elapsed)

    async def _close_revoked(self) -> None:
        try:
            revoked = await self._watch.revoked()
        except BridgeError:
            self._has_store = False
            return
        self._has_store = True
        for credential in revoked:
            self.router.peer_table.revoke((credential.space_name, credential.browser_id))
        self._run_effects()


async def _every(seconds: float, work: Callable[[], Awaitable[None]]) -> None:
    while True:
        await asyncio.sleep(seconds)
        try:
            await work()
        except Exception:
            # Without this loop the relay would go on serving, but let nothing expire.
            _log.exception("The relay's upkeep failed.")


async def _wait_while(condition: Callable[[], bool], seconds: float) -> None:
    deadline = monotonic() + seconds
    while condition() and monotonic() < deadline:  # noqa: ASYNC110 (twice in a process's life)
        await asyncio.sleep(0.01)
