"""An authenticated connection, as the routing logic sees it."""

from dataclasses import dataclass, field
from typing import Literal

Role = Literal["extension", "mcp"]


@dataclass(eq=False, slots=True)
class Peer:
    role: Role
    space_name: str
    # Epoch seconds.
    connected_at: float
    # On the monotonic clock, as is every `now`.
    heard_at: float
    features: tuple[str, ...] = ()
    # The only id that its credential is good for.
    paired_id: str | None = None
    browser_id: str | None = None
    # The relay's ids of the requests that this peer waits for, or owes an answer to.
    open_requests: set[str] = field(default_factory=set)
    pairing_changes: int = 0
