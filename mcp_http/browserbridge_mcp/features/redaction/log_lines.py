"""Masks credentials in a log line. Its words come from the shared `secret_words.json`."""

import re

from browserbridge_mcp.features.redaction.known_secrets import hide_flow_secrets
from browserbridge_shared import secret_words
from browserbridge_shared.secret_words import SECRET_KINDS, WORDS

_MASK = "…"
# How far a label may be from its value.
_LABEL_CHARS = 70

_SEPARATOR = re.compile(r"""\\?["']?\s{0,8}(?:=>|[=:\uff1a]|>(?=[^<\s]{3,200}</))\s{0,8}""")
_VALUE = re.compile(
    r"""b?"(?:[^"\\]|\\.)*"?|b?'(?:[^'\\]|\\.)*'?|\\".*?(?:\\"|$)|\[[^\]]*\]?"""
    r"|\d+(?: \d+)+|[^\s,;&)}]+"
)
# As in `Token::Expired`.
_RUBY_SCOPE = re.compile(r"\w?::[A-Z][A-Za-z]*(?:::| \(|: )")
_PHRASE = re.compile(r"[^\W\d]+(?: [^\W\d]+){3,}")
_WORD = re.compile(r"(?<![\w+/.-])(?:\d{3,4} \d{3,4}\b|\w[\w+/!#$%*@^~-]{3,}=*)", re.ASCII)
_DIGIT_GROUPS = re.compile(
    r"(?<![\w#/.-])(?:\d{14,19}|\d{4}([ -])(?:\d{6}\1\d{4,5}|\d{4}\1\d{4}\1\d{4}))(?![\w-])",
    re.ASCII,
)
_OPAQUE = re.compile(r"""\\?["']?(?=[\w+/=-]{0,99}\d)(?=[\w+/=-]{0,99}[A-Za-z])[^\s"',]{8}""")
_ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32}(?:[0-9a-f]{8}|[0-9a-f]{32})?"

# Up to where a cause names its file, or its own cause.
_REST_OF_MESSAGE = r".*?(?=(?:\) at \S+:\d+| \(\S+:\d+\))(?:, caused by |$)|$)"

# How servers and their libraries write to a log. What the first group holds stays.
_LOG_FORMS = [
    re.compile(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        rf"""((?:{WORDS["credentialHeaders"]})\\?["']?\s*[=:,]\s*)"""
        r"""(?:b?"[^"]*"?|b?'[^']*'?|.+)""",
        rf"(\b(?:{WORDS['authSchemes']}) )"
        r"(?=[a-z]*[\d._~+/=-]|[a-z]{16})[\w.~+/=-]{6,}",
        r"(://)[^\s/]+(?=@)",
        # Only the page knows which of a form's fields were secret.
        r"""([?&][\w.%\[\]-]{1,100}=)[^\s&"']+""",
        rf"((?:{WORDS['linkWords']})[\w-]{{0,20}}/)(?=[\w-]{{0,99}}\d)[\w-]{{16,}}",
        rf"(\b(?:{WORDS['sessionWords']})"
        r"\\?['\"]?(?:\s{0,8}[=:]\s{0,8}| )\\?['\"]?)"
        r"(?=[\w+/=-]{0,99}\d)(?=[\w+/=-]{0,99}[a-z])[\w+/=-]{8,}",
        # What SQLAlchemy and Pydantic quote of their input.
        r"(\[parameters: |input_value=|'input': ).+",
        # Rails's parameters, and Ruby's objects and hashes, which its errors print whole.
        r"""(\bParameters: (?=\{)|#<[\w:]+ |\{(?="[^"]*" ?=>))""" + _REST_OF_MESSAGE,
        # The values of a failed statement, and those that MySQL and PostgreSQL quote from it.
        r"(?-i:\b((?:INSERT INTO|DELETE FROM|SELECT .{1,500}? FROM) \S+ |UPDATE \S+ SET ))"
        + _REST_OF_MESSAGE,
        r"(Duplicate entry |Incorrect \w+ value: |to use near )'.*'(?= for | at line )",
        r'(invalid input (?:syntax|value) for [\w ]+: )".*"',
        r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----).*",
        rf"()(?<![\w+-])(?!(?:{_ID})(?![\w+]))(?=[\w+-]{{0,99}}\d)"
        r"(?=[\w+-]{0,99}[a-z\d]{12})[\w+-]{32,}",
    )
]


def redact(line: str) -> str:
    line = hide_flow_secrets(line)
    for shape in secret_words.SHAPES:
        line = shape.sub(_mask_shape, line)
    for form in _LOG_FORMS:
        line = form.sub(rf"\1{_MASK}", line)
    line = _mask_assigned(_DIGIT_GROUPS.sub(_mask_card, line))
    line = _WORD.sub(_mask_labelled, line)
    # Nothing that steers a terminal, or starts a line of its own.
    return " ".join("".join(char if char.isprintable() else " " for char in line).split())


def _mask_shape(match: re.Match[str]) -> str:
    start, end = match.span(match.lastindex or 0)
    return match.string[match.start() : start] + _MASK + match.string[end : match.end()]


def _label_before(match: re.Match[str]) -> str:
    before = match.string[max(0, match.start() - _LABEL_CHARS) : match.start()]
    return re.split(r"[.!?] |[。;&?|{]", before)[-1]


def _last_mention(label: str) -> tuple[str, str]:
    return [("", ""), *secret_words.mentions_in(label)][-1]


def _mask_card(match: re.Match[str]) -> str:
    kind, rest = _last_mention(_label_before(match))
    is_in_a_longer_number = match[1] and (
        re.search(r"\b(\d{4}|[A-Z]{2}\d\d) $", _label_before(match))
        or re.match(r" \d{4}(?![\d/])", match.string[match.end() : match.end() + 6])
    )
    between = r" (n\S* |id |code |[^a-z\d]{0,8})" if match[1] else r"\D{0,15}"
    is_id = (kind == "id" and re.fullmatch(between, rest)) or is_in_a_longer_number
    return _MASK if secret_words.is_card_number(match[0]) and not is_id else match[0]


def _mask_assigned(line: str) -> str:
    """What follows a secret's name and a colon or an equals sign."""
    result, copied = "", 0
    for separator in _SEPARATOR.finditer(line):
        if separator.start() < copied:
            continue
        label = _label_before(separator)
        name = re.split(r"[^\w.-]", label)[-1]
        kind, rest = _last_mention(label)
        # An exception, as in `InvalidTokenError: expired`, or a file names no value.
        if re.search(r"(error|exception|\.(py|e?rb|[jt]sx?))$", name, re.IGNORECASE):
            continue
        if _RUBY_SCOPE.match(line, max(0, separator.start() - 1)):
            continue
        is_last = secret_words.is_only_a_link(rest)
        is_named = secret_words.names_credential(name) or (kind in SECRET_KINDS and is_last)
        if is_named or (kind == "loose" and is_last and _OPAQUE.match(line, separator.end())):
            phrase = _PHRASE.match(line, separator.end()) if kind == "phrase" else None
            if value := phrase or _VALUE.match(line, separator.end()):
                result, copied = result + line[copied : value.start()] + _MASK, value.end()
    return result + line[copied:]


def _mask_labelled(match: re.Match[str]) -> str:
    """A code or a key in a sentence."""
    is_code = bool(re.fullmatch(r"\d{5,8}|\d{3,4}[ -]\d{3,4}", match[0]))
    if not is_code and not _OPAQUE.match(match[0]):
        return match[0]
    kind, rest = _last_mention(_label_before(match))
    if is_code:
        return _MASK if kind == "code" else match[0]
    is_next = kind in (*SECRET_KINDS, "loose") and secret_words.is_only_a_link(rest)
    return _MASK if is_next or (kind == "key" and len(match[0]) >= 16) else match[0]
