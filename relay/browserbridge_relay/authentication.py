"""The first frame of a connection: who is this, and in which space?"""

import re
from dataclasses import dataclass

from browserbridge_relay import frames
from browserbridge_relay.pairings import Credential, Pairings
from browserbridge_relay.peer import Role
from browserbridge_shared import limits
from browserbridge_shared.credentials import secret_hash
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.failed_auths import FailedAuths
from browserbridge_shared.json_text import parse_json
from browserbridge_shared.own_command import public_command
from browserbridge_shared.wire import PAIRED_TOKEN_PATTERN, PAIRED_TOKEN_PREFIX, PROTOCOL, Auth


@dataclass(frozen=True)
class Authenticated:
    role: Role
    space_name: str
    frame_id: str | None = None
    features: list[str] | None = None
    credential: Credential | None = None


@dataclass(frozen=True)
class Refused:
    error: BridgeError
    frame_id: str | None = None


def space_name(pairing_token: str) -> str:
    """What the store and the other nodes call a token's space. It does not give the token back."""
    return secret_hash(f"browserbridge space {pairing_token}")[:32]


def auth_required() -> BridgeError:
    return BridgeError(
        ErrorCode.AUTH_REQUIRED,
        f"Authenticate first, within {limits.AUTH_SECONDS} s, with the payload "
        '{"type":"auth","role":"extension" or "mcp","token":...}.',
    )


class Authenticator:
    def __init__(self, space_names: list[str], pairings: Pairings) -> None:
        self._space_names = set(space_names)
        self._pairings = pairings
        self._failures = FailedAuths()

    async def authenticate(self, text: str, address: str) -> Authenticated | Refused:
        value = None
        try:
            value = parse_json(text)
            frame = frames.read_frame(value)
            if frame.payload["type"] != "auth":
                raise auth_required()
            # A missing token fails like a wrong one.
            auth = frames.read_as(Auth, {"token": "", **frame.payload})
            if auth.protocol != PROTOCOL:
                raise BridgeError(
                    ErrorCode.INVALID_MESSAGE,
                    f"This relay speaks protocol {PROTOCOL}. Update the older side.",
                )
            # Only hashes are compared, so the time tells nothing about a token.
            if (name := space_name(auth.token)) in self._space_names:
                return Authenticated(auth.role, name, frame.id, auth.features)
            if credential := await self._credential_of(auth):
                name = credential.space_name
                return Authenticated(auth.role, name, frame.id, auth.features, credential)
            raise self._failures.count(address, _wrong_token(auth))
        except BridgeError as error:
            return Refused(error, frames.id_of(value))

    async def _credential_of(self, auth: Auth) -> Credential | None:
        if auth.role != "extension" or not re.fullmatch(PAIRED_TOKEN_PATTERN, auth.token):
            return None
        found = await self._pairings.find(auth.token, auth.ticket)
        return found if found and found.space_name in self._space_names else None


def _wrong_token(auth: Auth) -> BridgeError:
    if auth.role == "extension" and auth.token.startswith(PAIRED_TOKEN_PREFIX):
        return BridgeError(
            ErrorCode.AUTH_FAILED,
            "This pairing was revoked, or its string was used before or has expired. "
            f"{public_command('pair')} prints a new one.",
        )
    return BridgeError(
        ErrorCode.AUTH_FAILED,
        f"Wrong pairing token. {public_command('token show pairing')} prints the relay's.",
    )
