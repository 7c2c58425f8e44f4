"""The first frame of a connection: who is this, and in which space?"""

from dataclasses import dataclass

from browserbridge_relay import frames
from browserbridge_relay.presence import Role, Space
from browserbridge_shared import limits
from browserbridge_shared.credentials import tokens_match
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.failed_auths import FailedAuths
from browserbridge_shared.json_text import parse_json
from browserbridge_shared.wire import PROTOCOL, Auth


@dataclass(frozen=True)
class Admitted:
    role: Role
    space: Space
    frame_id: str | None


@dataclass(frozen=True)
class Refused:
    error: BridgeError
    frame_id: str | None = None


def auth_required() -> BridgeError:
    return BridgeError(
        ErrorCode.AUTH_REQUIRED,
        f"Authenticate first, within {limits.AUTH_SECONDS} s, with the payload "
        '{"type":"auth","role":"extension" or "mcp","token":...}.',
    )


class Admission:
    def __init__(self, pairing_tokens: list[str]) -> None:
        self._spaces = {token: Space() for token in pairing_tokens}
        self._failures = FailedAuths()

    def judge(self, text: str, address: str) -> Admitted | Refused:
        value = None
        try:
            value = parse_json(text)
            frame = frames.read_frame(value)
            if frame.payload["type"] != "auth":
                raise auth_required()
            # A missing token fails like a wrong one.
            auth = frames.read_as(Auth, {"token": "", **frame.payload})
            space = self._space_of(auth.token, address)
            if auth.protocol != PROTOCOL:
                raise BridgeError(
                    ErrorCode.INVALID_MESSAGE,
                    f"This relay speaks protocol {PROTOCOL}. Update the older side.",
                )
        except BridgeError as error:
            return Refused(error, frames.id_of(value))
        return Admitted(auth.role, space, frame.id)

    def _space_of(self, offered: str, address: str) -> Space:
        # No early exit, so that the time does not tell which token matched.
        matches = [space for token, space in self._spaces.items() if tokens_match(offered, token)]
        if matches:
            return matches[0]
        refusal = BridgeError(
            ErrorCode.AUTH_FAILED,
            "Wrong pairing token. `browserbridge token show pairing` prints the relay's.",
        )
        raise self._failures.count(address, refusal)
