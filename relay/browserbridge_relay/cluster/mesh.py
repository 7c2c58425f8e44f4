"""Finds the other nodes on the bus, and keeps a link to each.

A packet is a line, `kind node number sequence`, and then its data.

| kind     | to       | number                    | sequence                   |
| `beacon` | all      | the sender's clock in ms  |                            |
| `data`   | one node | the link's                | counts the packets, from 0 |
| `reset`  | one node | the link's, which is over |                            |

Of two nodes, the one with the lower id opens their link, under a number that it has never used.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from browserbridge_relay.cluster import messages
from browserbridge_relay.cluster.link import Link
from browserbridge_relay.cluster.messages import Goodbye, Message
from browserbridge_relay.effects import Effect, Publish, Reconnect, Report
from browserbridge_relay.reasons import Drop

TICK_SECONDS = 0.5
# A node whose own beacon takes longer to come back is cut off.
ECHO_SECONDS = 4.0
# Long enough for any node to notice that it lost the bus, and to come back.
SETTLE_SECONDS = 5.0
SILENCE_SECONDS = 6.0
NODES = 256

_HEAD_BYTES = 128


class LinkListener(Protocol):
    def link_opened(self, link: Link) -> None: ...

    def link_closed(self, link: Link) -> None: ...

    def message_received(self, link: Link, message: Message, body: str, now: float) -> None: ...


@dataclass(slots=True)
class _Node:
    heard_at: float
    last_link_number: int = 0


class Mesh:
    listener: LinkListener

    def __init__(self, node_id: str, emit: Callable[[Effect], None]) -> None:
        self.node_id = node_id
        self.links: dict[str, Link] = {}
        self._emit = emit
        self._nodes: dict[str, _Node] = {}
        self._link_numbers = itertools.count(1)
        self._unflushed: set[Link] = set()
        self._is_connected = False
        self._data_bytes = 0
        # When the latest beacon that came back was sent. All that came before it has been read.
        self._echo_at = 0.0
        self._settled_at = 0.0

    def knows_every_node(self, now: float) -> bool:
        return (
            self._is_connected
            and max(self._settled_at, now - ECHO_SECONDS) <= self._echo_at
            and len(self.links) == len(self._nodes)
        )

    def connect(self, packet_bytes: int, now: float) -> None:
        self._is_connected = True
        self._data_bytes = packet_bytes - _HEAD_BYTES
        self._echo_at, self._settled_at = now, now + SETTLE_SECONDS
        self._beacon(now)

    def disconnect(self) -> None:
        if self._is_connected:
            self._emit(Report(Drop.BUS_LOST))
            self._forget_all()

    def say_goodbye(self) -> None:
        self.broadcast(Goodbye())
        self.flush()
        self._forget_all()

    def broadcast(self, message: Message) -> None:
        if self.links:
            line = messages.encode(message)
            for link in self.links.values():
                link.send_line(line)

    def flush(self) -> None:
        while self._unflushed:
            link = self._unflushed.pop()
            for sequence, data in link.take_packets(self._data_bytes) if link.is_open else ():
                self._publish(link.node_id, "data", link.number, sequence, data)

    def tick(self, now: float) -> None:
        if not self._check_echo(now):
            return
        self._beacon(now)
        for node_id, node in list(self._nodes.items()):
            self._check_link(node_id, now)
            # Against the echo, so that a silent bus is never taken for dead nodes.
            if node_id not in self.links and self._echo_at - node.heard_at > SETTLE_SECONDS:
                del self._nodes[node_id]

    def receive(self, packet: bytes, now: float) -> None:
        if not self._check_echo(now):
            return
        head, _, data = packet.partition(b"\n")
        try:
            kind, node_id, *numbers = head[:_HEAD_BYTES].decode("ascii").split(" ")
            number, sequence = map(int, numbers)
        except ValueError:
            return self._emit(Report(Drop.LINK_BROKEN))
        if node_id == self.node_id:
            self._echo_at = max(self._echo_at, min(number / 1000, now))
        elif node_id.isalnum() and self._note_node(node_id, now):
            link = self._check_link(node_id, now)
            if kind == "beacon" and not link and self.node_id < node_id:
                self._open(node_id, next(self._link_numbers), now)
            elif kind == "reset" and link and link.number == number:
                self.break_link(link)
            elif kind == "data":
                self._read(node_id, number, sequence, data, now)

    def break_link(self, link: Link, reason: Drop = Drop.LINK_BROKEN) -> None:
        self._emit(Report(reason))
        self._publish(link.node_id, "reset", link.number)
        self._close(link)

    def _note_node(self, node_id: str, now: float) -> bool:
        if node := self._nodes.get(node_id):
            node.heard_at = now
        elif len(self._nodes) < NODES:
            self._nodes[node_id] = _Node(now)
            self._beacon(now)  # So that it need not wait for the next tick to know of us.
        else:
            self._settled_at = now + SETTLE_SECONDS
            self._emit(Report(Drop.TOO_MANY_NODES))
        return node_id in self._nodes

    def _read(self, node_id: str, number: int, sequence: int, data: bytes, now: float) -> None:
        link = self.links.get(node_id)
        is_new = sequence == 0 and number > self._nodes[node_id].last_link_number
        if is_new and node_id < self.node_id:
            if link:
                self.break_link(link)
            link = self._open(node_id, number, now)
        if not link or link.number != number:
            return self._publish(node_id, "reset", number)
        try:
            received = link.read_packet(sequence, data, now)
        except ValueError:
            return self.break_link(link)
        for message, body in received:
            if not link.is_open:
                return
            self.listener.message_received(link, message, body, now)
            if isinstance(message, Goodbye):
                self._close(link)
                del self._nodes[node_id]

    def _check_echo(self, now: float) -> bool:
        """Also before each packet: a node that was frozen must not act on what piled up."""
        if self._is_connected and now - self._echo_at > ECHO_SECONDS:
            self.disconnect()
            self._emit(Reconnect())
        return self._is_connected

    def _check_link(self, node_id: str, now: float) -> Link | None:
        link = self.links.get(node_id)
        if link and now - link.heard_at > SILENCE_SECONDS:
            self.break_link(link, Drop.LINK_SILENT)
            return None
        return link

    def _open(self, node_id: str, number: int, now: float) -> Link:
        self._nodes[node_id].last_link_number = number
        link = self.links[node_id] = Link(node_id, number, now, self._unflushed)
        self.listener.link_opened(link)
        return link

    def _close(self, link: Link) -> None:
        link.is_open = False
        del self.links[link.node_id]
        self.listener.link_closed(link)

    def _forget_all(self) -> None:
        self._is_connected = False
        self._nodes.clear()
        for link in list(self.links.values()):
            self._close(link)

    def _beacon(self, now: float) -> None:
        self._publish(None, "beacon", int(now * 1000))

    def _publish(
        self, node_id: str | None, kind: str, number: int, sequence: int = 0, data: bytes = b""
    ) -> None:
        self._emit(Publish(node_id, f"{kind} {self.node_id} {number} {sequence}\n".encode() + data))
