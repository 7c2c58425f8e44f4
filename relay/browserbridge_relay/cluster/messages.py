"""What two nodes tell each other over their link. A space goes by its one-way name."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from browserbridge_shared.model import WireModel
from browserbridge_shared.wire import BrowserIdentity

EpochSeconds = Annotated[float, Field(ge=0, lt=2**37)]
# The space's name, and the browser's id.
BrowserKey = tuple[str, str]


class Online(WireModel):
    type: Literal["online"] = "online"
    space: str
    identity: BrowserIdentity
    claimed_at: EpochSeconds
    connected_at: EpochSeconds
    last_seen_at: EpochSeconds


class Offline(WireModel):
    type: Literal["offline"] = "offline"
    browser: BrowserKey


class Listed(WireModel):
    """Ends a batch of the `Online` with which a link starts."""

    type: Literal["listed"] = "listed"
    is_all: bool


class ListMore(WireModel):
    """The receiver sets the pace, so that a node that joins a large cluster is not swamped."""

    type: Literal["list_more"] = "list_more"


class Heartbeat(WireModel):
    type: Literal["heartbeat"] = "heartbeat"
    at: EpochSeconds
    seen: list[BrowserKey] = Field(description="Those that sent something since the last one.")


class Request(WireModel):
    """The body is the payload."""

    type: Literal["request"] = "request"
    id: str
    browser: BrowserKey
    frame_id: str | None


class Outcome(WireModel):
    """The body is the whole frame for the caller: an answer or an error."""

    type: Literal["outcome"] = "outcome"
    id: str


class Abandon(WireModel):
    """The caller left, so its request gives up its slot."""

    type: Literal["abandon"] = "abandon"
    id: str


class Listening(WireModel):
    """All the spaces in which the sender has an MCP server that takes notices."""

    type: Literal["listening"] = "listening"
    spaces: list[str]


class Notice(WireModel):
    """The body is the whole frame for those servers."""

    type: Literal["notice"] = "notice"
    space: str


class Revoked(WireModel):
    type: Literal["revoked"] = "revoked"
    browser: BrowserKey


class Goodbye(WireModel):
    """Follows the outcome of every request that the sender took. So it took none of the rest."""

    type: Literal["goodbye"] = "goodbye"


Message = (
    Online
    | Offline
    | Listed
    | ListMore
    | Heartbeat
    | Request
    | Outcome
    | Abandon
    | Listening
    | Notice
    | Revoked
    | Goodbye
)

_reader: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])


def encode(message: Message, body: str = "") -> bytes:
    """One line. Compact JSON holds no tab and no line break."""
    return f"{message.model_dump_json(by_alias=True)}\t{body}\n".encode()


def decode(line: bytes) -> tuple[Message, str]:
    """Raises `ValueError`."""
    head, _, body = line.partition(b"\t")
    return _reader.validate_json(head), body.decode()
