"""Hides the secrets of flows in what the server adds to an answer. The extension hides the rest."""

import html
import json
import re
import time
from urllib.parse import quote, quote_plus

_KEPT_SECONDS = 24 * 3600
_MOST_SECRETS = 500
_SHORTEST_INSIDE_A_WORD = 6

# By secret: its spellings, and when it is forgotten.
_sent: dict[str, tuple[re.Pattern[str], float]] = {}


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
    _sent.pop(secret, None)
    _sent[secret] = re.compile(pattern, re.IGNORECASE), time.monotonic() + _KEPT_SECONDS
    if len(_sent) > _MOST_SECRETS:
        del _sent[next(iter(_sent))]


def hide_flow_secrets(text: str) -> str:
    """For text that did not pass the extension, such as a backend's log. Call it before a cut."""
    if not _sent:
        return text
    pieces = text.split("[secret]")
    for secret, (pattern, until) in sorted(_sent.copy().items(), key=lambda one: -len(one[0])):
        if time.monotonic() > until:
            _sent.pop(secret, None)
        else:
            pieces = [part for piece in pieces for part in pattern.split(piece)]
    return "[secret]".join(pieces)
