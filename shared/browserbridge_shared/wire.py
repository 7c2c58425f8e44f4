"""The relay protocol: frames, and the payloads that the relay itself reads.

Every other payload is forwarded unread. Those are in `page_messages`.
"""

from typing import Annotated, Any, Literal

from pydantic import Field

from browserbridge_shared.errors import ErrorBody
from browserbridge_shared.model import WireModel

PROTOCOL = 1

# A second connection took over this browser's id. Reconnecting at once would evict it in turn.
CLOSE_REPLACED = 4001

Name = Annotated[str, Field(max_length=200)]
Identifier = Annotated[str, Field(min_length=1, max_length=200)]


class Target(WireModel):
    browser_instance_id: Identifier | None = None


class MessageFrame(WireModel):
    type: Literal["message"] = "message"
    id: Identifier | None = None
    target: Target | None = None
    payload: dict[str, Any]


class ErrorFrame(WireModel):
    """A refusal by the relay itself."""

    type: Literal["error"] = "error"
    id: str | None = None
    error: ErrorBody


class Auth(WireModel):
    """The first payload of every peer. A wrong token gets an `auth_failed` error and a close."""

    type: Literal["auth"] = "auth"
    role: Literal["extension", "mcp"]
    token: str
    protocol: int = PROTOCOL


class AuthSuccess(WireModel):
    type: Literal["auth_success"] = "auth_success"


class PresenceRequest(WireModel):
    type: Literal["browser_presence_request"] = "browser_presence_request"


class BrowserIdentity(WireModel):
    browser_instance_id: Identifier
    label: Name = ""
    browser_name: Name = ""
    profile_name: Name = ""
    capabilities: list[Name] = Field(default=[], max_length=64)


class PresenceAnnounce(BrowserIdentity):
    type: Literal["browser_presence_announce"] = "browser_presence_announce"


class Keepalive(WireModel):
    type: Literal["extension_keepalive"] = "extension_keepalive"
