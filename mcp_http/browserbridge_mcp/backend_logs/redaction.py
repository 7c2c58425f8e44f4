"""Takes credentials out of a log line."""

import re

from browserbridge_mcp.flows.hiding import hide_flow_secrets

_SECRET_NAME = (
    r"(?:pass(?:word|wd|code|phrase)|secret|token|credential|signature|session|csrf|xsrf"
    r"|(?:api|access|private|client|license|signing|encryption|master|admin|subscription)[_-]?key"
    r"|card[_-]?num"
    r"|(?<![a-z])(?:pass|pwd?|pin|t?otp|cv[vc]|sid|jwt|auth)(?![a-z]))"
)
_VALUE = r"""b?"(?:[^"\\]|\\.)*"?|b?'(?:[^'\\]|\\.)*'?|\\".*?(?:\\"|$)|\[[^\]]*\]?|[^\s,;&)}]+"""
# These also name what is no secret, so they count only before letters mixed with digits.
_LOOSE_NAME = r"(?:[\w-]key|\b(?:refresh|access|session|sid|token|secret|password))"
_OPAQUE = r"(?=[\w+/=-]{0,99}\d)(?=[\w+/=-]{0,99}[a-z])[\w+/=-]{8,}"
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"

# What the first group holds stays.
_SECRETS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"""((?:authorization|cookies?)\\?["']?\s*[=:,]\s*)(?:b?"[^"]*"?|b?'[^']*'?|.+)""",
        r"(\b(?:bearer|basic) )(?=[a-z]*[\d._~+/=-]|[a-z]{16})[\w.~+/=-]{6,}",
        r"(://)[^\s/]+(?=@)",
        # Only the page knows which of a form's fields were secret.
        r"""([?&][\w.%\[\]-]{1,100}=)[^\s&"']+""",
        # The name of an exception, as in `InvalidTokenError: expired`, names no value.
        rf"""({_SECRET_NAME}[\w-]{{0,40}}(?<!error)(?<!exception)\\?["']?\s*(?:=>|[=:])\s*)"""
        rf"(?:{_VALUE})",
        rf"""({_LOOSE_NAME}\\?["']?(?:\s*(?:=>|[=:])\s*| )\\?["']?){_OPAQUE}""",
        # What SQLAlchemy and Pydantic quote of their input.
        r"(\[parameters: |input_value=|'input': ).+",
        r"(-----BEGIN [A-Z ]*PRIVATE KEY-----).*",
        r"()\beyJ[\w-]{5,}\.[\w-]+(?:\.[\w-]*)?",
        r"()\b(?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza)[\w-]{12,}",
        rf"()(?<![\w+-])(?!{_UUID})(?=[\w+-]*\d)[\w+-]{{32,}}",
        r"()(?<![\w.-])[2-6]\d{3}(?:[ -]?\d){10,15}(?![\w-])",
    )
]


def redact(line: str) -> str:
    line = hide_flow_secrets(line)
    for secret in _SECRETS:
        line = secret.sub(r"\1…", line)
    # Nothing that steers a terminal, or starts a line of its own.
    return " ".join("".join(char if char.isprintable() else " " for char in line).split())
