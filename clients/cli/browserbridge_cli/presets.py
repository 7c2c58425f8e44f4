"""`presets.json`: what an unattended browser would otherwise be told by its person."""

import base64
import re
from contextlib import suppress
from typing import Literal, get_args

from browserbridge_cli.errors import CommandError
from browserbridge_shared.model import WireModel
from browserbridge_shared.own_command import command
from browserbridge_shared.sealed_messages import PAIRING_PREFIX, Invitation

Level = Literal["deny", "read", "confirm", "guard", "act"]

ORIGIN = re.compile(
    r"(?P<scheme>https?)://"
    r"(?P<host>(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*|\[[0-9a-f:]+\])"
    r"(:(?P<port>[0-9]{1,5}))?/?"
)
DEFAULT_PORTS = {"http": 80, "https": 443}


class Grant(WireModel):
    origin: str
    level: Level


class Presets(WireModel):
    connect: bool | None = None
    url: str | None = None
    token: str | None = None
    pair: str | None = None
    # A browser that has one of these pairings does not use `pair`.
    keep_pairings: list[str] | None = None
    label: str | None = None
    allow: list[Grant] | None = None
    allow_scripts: list[str] | None = None
    no_prompt: bool | None = None
    # The rest changes no setting, and only tells the extension's pages what to show.
    command: str | None = None
    test_page: str | None = None


def parse_grant(text: str) -> Grant:
    """Reads `ORIGIN=LEVEL`."""
    origin, _, level = text.rpartition("=")
    if not origin or level not in get_args(Level):
        raise CommandError(
            f"--allow {text!r} is not ORIGIN=LEVEL, with a level of {', '.join(get_args(Level))}."
        )
    return Grant.model_validate({"origin": normalize_origin(origin), "level": level})


def parse_script_origin(text: str) -> str:
    if "*" in text or not ORIGIN.fullmatch(text.lower()):
        raise CommandError(
            f"--allow-scripts {text!r} is not one exact origin. Write https://a.example, "
            "with no path and no *."
        )
    return normalize_origin(text, "--allow-scripts")


def parse_pairing_string(text: str) -> str:
    """Without the breaks of a terminal. The refusal does not quote it, since it is a secret."""
    bare = "".join(text.split())
    with suppress(ValueError):
        if bare.startswith(PAIRING_PREFIX):
            read_invitation(bare)
            return bare
    raise CommandError(
        f"--pair needs all that {command('pair')} prints. It starts with {PAIRING_PREFIX}."
    )


def read_invitation(pairing_string: str) -> Invitation:
    """Raises ValueError if it is damaged."""
    body = pairing_string.removeprefix(PAIRING_PREFIX)
    return Invitation.model_validate_json(base64.urlsafe_b64decode(body + "=="))


def normalize_origin(text: str, option: str = "--allow") -> str:
    """Spells the origin as a browser does, or a `deny` would never match."""
    if text == "*":
        return text
    match = ORIGIN.fullmatch(text.lower())
    if match is None or not 0 < int(match["port"] or 1) < 2**16:
        raise CommandError(
            f"{option}: {text!r} is not an origin. Write https://a.example, https://*.example "
            "or *, with no path, and an international name in its xn-- form."
        )
    origin = f"{match['scheme']}://{match['host']}"
    default_port = DEFAULT_PORTS[match["scheme"]]
    port = int(match["port"] or default_port)
    return origin if port == default_port else f"{origin}:{port}"
