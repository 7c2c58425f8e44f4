"""Every reason for which the relay refuses or drops something. Each is a label of a metric."""

from enum import StrEnum, auto

from browserbridge_shared.errors import BridgeError, ErrorCode


class Refusal(StrEnum):
    """The sender got an error, and nothing was passed on."""

    # Named as their error codes.
    FORBIDDEN_ORIGIN = auto()
    FORBIDDEN_PEER = auto()
    UNAUTHORIZED = auto()
    AUTH_REQUIRED = auto()
    AUTH_FAILED = auto()
    RATE_LIMITED = auto()
    STORE_UNAVAILABLE = auto()
    INVALID_JSON = auto()
    INVALID_MESSAGE = auto()
    INVALID_CURSOR = auto()
    TOO_LARGE = auto()
    BROWSER_UNAVAILABLE = auto()
    AMBIGUOUS_BROWSER_TARGET = auto()
    BROWSER_BUSY = auto()
    # More exact than their error codes.
    BAD_HANDSHAKE = auto()
    FOREIGN_ID = auto()
    DRAINING = auto()
    NODE_FULL = auto()
    SPACE_FULL = auto()
    CALLER_BUSY = auto()
    TOO_MANY_PAIRINGS = auto()
    TOO_MANY_NOTICES = auto()
    NO_LISTENER = auto()
    CUT_OFF = auto()
    BUS_BUSY = auto()


class Drop(StrEnum):
    """Something under way was given up."""

    # A connection, before its WebSocket handshake.
    SLOW_REQUEST = auto()
    HEAD_TOO_LARGE = auto()
    TOO_MANY_PIPELINED = auto()
    # A connection.
    CROWDED_OUT = auto()
    NOT_READING = auto()
    HALF_OPEN = auto()
    BROKEN_WEBSOCKET = auto()
    NO_KEEPALIVE = auto()
    REPLACED = auto()
    REVOKED = auto()
    # A request that was passed on, and whose answer is lost.
    BROWSER_LEFT = auto()
    CALLER_LEFT = auto()
    NODE_LOST = auto()
    ANSWER_TIMEOUT = auto()
    ANSWER_REFUSED = auto()
    DRAIN_TIMEOUT = auto()
    # A frame of an extension that answers nothing.
    UNASKED_FRAME = auto()
    # The link to another node, or to NATS.
    LINK_SILENT = auto()
    LINK_BROKEN = auto()
    TOO_MANY_NODES = auto()
    BUS_LOST = auto()


class RefusalError(BridgeError):
    def __init__(self, reason: Refusal, code: str, message: str) -> None:
        super().__init__(code, message)
        self.reason = reason


def reason_of(error: BridgeError) -> Refusal:
    if isinstance(error, RefusalError):
        return error.reason
    # The one such error that the relay shares with the MCP server.
    if error.body.code == ErrorCode.CONNECTION_FAILED:
        return Refusal.CUT_OFF
    return Refusal(error.body.code)


def draining() -> RefusalError:
    return RefusalError(
        Refusal.DRAINING,
        ErrorCode.CONNECTION_FAILED,
        "The relay is stopping, so nothing was sent. Try again shortly.",
    )
