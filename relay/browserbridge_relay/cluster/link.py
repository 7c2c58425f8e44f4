"""An ordered stream of messages between two nodes, over a bus that can lose packets.

Nothing is ever sent again. A gap ends the link, and the next one starts from nothing.
"""

from collections.abc import Iterator

from browserbridge_relay.cluster import messages
from browserbridge_relay.cluster.messages import Message
from browserbridge_shared import limits

_LINE_BYTES = 8 * limits.FRAME_BYTES


class Link:
    def __init__(self, node_id: str, number: int, now: float, unflushed: set["Link"]) -> None:
        self.node_id = node_id
        self.number = number
        self.heard_at = now
        self.is_open = True
        # The relay's ids of the requests that cross this link, in either direction.
        self.open_requests: set[str] = set()
        self._unflushed = unflushed
        self._unsent: list[bytes] = []
        self._partial_line = b""
        self._packets_sent = 0
        self._packets_received = 0

    def send(self, message: Message, body: str = "") -> None:
        self.send_line(messages.encode(message, body))

    def send_line(self, line: bytes) -> None:
        if self.is_open:
            self._unsent.append(line)
            self._unflushed.add(self)

    def take_packets(self, size: int) -> Iterator[tuple[int, bytes]]:
        """Each with its sequence number. A long message spans several."""
        stream, self._unsent = b"".join(self._unsent), []
        for start in range(0, len(stream), size):
            yield self._packets_sent, stream[start : start + size]
            self._packets_sent += 1

    def read_packet(self, sequence: int, data: bytes, now: float) -> list[tuple[Message, str]]:
        """Raises `ValueError` if the stream is broken."""
        if sequence != self._packets_received or len(self._partial_line) > _LINE_BYTES:
            raise ValueError("A packet was lost.")
        self._packets_received += 1
        self.heard_at = now
        *lines, self._partial_line = (self._partial_line + data).split(b"\n")
        return [messages.decode(line) for line in lines]
