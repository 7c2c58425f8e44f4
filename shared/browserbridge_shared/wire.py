"""The relay protocol: frames, and the payloads that the relay itself reads.

Every other payload is forwarded unread. Those are in `page_messages`.
"""

import re
from typing import Annotated, Any, Literal

from pydantic import Field

from browserbridge_shared.errors import ErrorBody
from browserbridge_shared.model import WireModel

PROTOCOL = 1

# A second connection took over this browser's id. Reconnecting at once would evict it in turn.
CLOSE_REPLACED = 4001
# `browserbridge pair revoke` ended this browser's pairing.
CLOSE_REVOKED = 4002

# Only a pairing gives an id of this form, so the shared token can never claim one.
PAIRED_ID_PATTERN = r"^p[0-9a-f]{12}$"
# The token that a paired extension makes for itself, from at least 128 random bits.
PAIRED_TOKEN_PREFIX = "bbc_"
PAIRED_TOKEN_PATTERN = r"^bbc_[!-~]{32,200}$"

# What a peer may ask for in `auth`. An extension: that each keepalive is answered.
FEATURE_KEEPALIVE_ACK = "keepalive_ack"
# An MCP server: the notices of the paired browsers in its space.
FEATURE_NOTICES = "notices"

# The one payload that an extension may send unasked. The relay reads only this type.
NOTICE_TYPE = "sealed_notice"

Name = Annotated[str, Field(max_length=200)]
Identifier = Annotated[str, Field(min_length=1, max_length=200)]
PairedId = Annotated[str, Field(pattern=PAIRED_ID_PATTERN)]


def is_paired_id(browser_id: str) -> bool:
    return re.fullmatch(PAIRED_ID_PATTERN, browser_id) is not None


class Target(WireModel):
    browser_instance_id: Identifier | None = None
    alone: bool | None = Field(
        default=None, description="Refuse, as without a target, if another browser is online."
    )


class MessageFrame(WireModel):
    type: Literal["message"] = "message"
    id: Identifier | None = None
    target: Target | None = None
    source: Identifier | None = Field(
        default=None, description="On a notice, set by the relay: the browser that sent it."
    )
    payload: dict[str, Any]


class ErrorFrame(WireModel):
    """A refusal by the relay itself."""

    type: Literal["error"] = "error"
    id: str | None = None
    error: ErrorBody


class Auth(WireModel):
    """The first payload of every peer. A wrong token gets an `auth_failed` error and a close.

    A paired extension makes its own `token`, and sends the pairing's `ticket` beside it until its
    first `auth_success`. The relay then keeps the token's hash in place of the ticket's.
    """

    type: Literal["auth"] = "auth"
    role: Literal["extension", "mcp"]
    token: str
    ticket: str | None = None
    protocol: int = PROTOCOL
    features: list[Name] | None = Field(default=None, max_length=16)


class AuthSuccess(WireModel):
    type: Literal["auth_success"] = "auth_success"
    features: list[Name] | None = Field(default=None, description="Those asked for that it has.")


class PresenceRequest(WireModel):
    type: Literal["browser_presence_request"] = "browser_presence_request"


class BrowserIdentity(WireModel):
    browser_instance_id: Identifier
    label: Name = ""
    browser_name: Name = ""
    profile_name: Name = ""
    capabilities: list[Name] = Field(default=[], max_length=64)
    build: Name | None = Field(default=None, description="The id of the build that it runs.")


class PresenceAnnounce(BrowserIdentity):
    type: Literal["browser_presence_announce"] = "browser_presence_announce"


class Keepalive(WireModel):
    type: Literal["extension_keepalive"] = "extension_keepalive"


class KeepaliveAck(WireModel):
    type: Literal["keepalive_ack"] = "keepalive_ack"
