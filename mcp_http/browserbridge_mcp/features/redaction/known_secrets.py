"""Masks the exact values that flows have sent as secrets. `log_lines.py` finds others too."""

import html
import json
import re
from urllib.parse import quote, quote_plus

from browserbridge_shared.ttl_cache import TtlCache

_KEPT_SECONDS = 24 * 3600
_MAX_SECRETS = 500
_SHORTEST_INSIDE_A_WORD = 6

# For each secret, a pattern of the ways in which it can be encoded.
_sent: TtlCache[str, re.Pattern[str]] = TtlCache(_KEPT_SECONDS, _MAX_SECRETS)


def remember_secret(secret: str) -> None:
    secret = secret.strip()
    if not secret:
        return
    spellings = {secret, html.escape(secret), json.dumps(secret)[1:-1], repr(secret)[1:-1]}
    for safe in ("", "*", "!*'()", "/"):
        for spelt in (quote(secret, safe), quote_plus(secret, safe)):
            spellings |= {spelt, spelt.replace("~", "%7E")}
    pattern = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    if len(secret) < _SHORTEST_INSIDE_A_WORD:
        pattern = f"(?<![a-z0-9])(?:{pattern})(?![a-z0-9])"
    _sent.put(secret, re.compile(pattern, re.IGNORECASE))


def hide_flow_secrets(text: str) -> str:
    """For text that did not pass the extension, such as a backend's log. Call it before a cut."""
    pieces = text.split("[secret]")
    for pattern in filter(None, map(_sent.get, sorted(_sent.live_keys(), key=len, reverse=True))):
        pieces = [part for piece in pieces for part in pattern.split(piece)]
    return "[secret]".join(pieces)
