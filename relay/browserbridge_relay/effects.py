"""What the routing logic wants done. It does no I/O itself: the hub carries these out."""

from dataclasses import dataclass

from browserbridge_relay.peer import Peer
from browserbridge_relay.reasons import Drop, Refusal
from browserbridge_shared.ticket_messages import AddTicket, RevokePairing


@dataclass(slots=True)
class Send:
    peer: Peer
    text: str


@dataclass(slots=True)
class Close:
    """The router has already forgotten this peer."""

    peer: Peer
    code: int
    reason: str


@dataclass(slots=True)
class ChangePairing:
    """The store's outcome goes to `Router.pairing_changed`."""

    peer: Peer
    frame_id: str | None
    change: AddTicket | RevokePairing


@dataclass(slots=True)
class Publish:
    """To one node, or to all."""

    node_id: str | None
    packet: bytes


@dataclass(slots=True)
class Reconnect:
    """The connection to the bus is of no more use."""


@dataclass(slots=True)
class Report:
    """For the metrics and the log. `frame_id` is the caller's."""

    reason: Refusal | Drop
    frame_id: str | None = None
    browser_id: str | None = None


Effect = Send | Close | ChangePairing | Publish | Reconnect | Report
