"""Writes values as Mangle literals, and reads them back.

The engine derives only from facts in its source, and its own escapes are lossy. So a quote, a
backslash and all but printable ASCII are spelled in control characters, which mean nothing to it.
No text can end its string, and since those characters occur nowhere else, tests for a substring,
a prefix and a suffix stay exact.
"""

import re
import unicodedata

_OPEN, _CLOSE = "\x0e", "\x0f"
_HEX, _DIGITS = "0123456789abcdef", "".join(map(chr, range(0x10, 0x20)))
_TO_DIGITS, _TO_HEX = str.maketrans(_HEX, _DIGITS), str.maketrans(_DIGITS, _HEX)
_UNSAFE = re.compile(r"[^ !#-\[\]-~]")
_ESCAPED = re.compile(f"{_OPEN}([{_DIGITS}]+){_CLOSE}")
# The soft hyphen, and marks of width and direction.
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")


def to_literal(value: str | int) -> str:
    return f'"{_UNSAFE.sub(_escape, value)}"' if isinstance(value, str) else str(value)


def from_literal(text: str) -> str:
    return _ESCAPED.sub(lambda found: chr(int(found[1].translate(_TO_HEX), 16)), text)


def texts_in(source: str) -> list[str]:
    return [from_literal(text) for text in re.findall('"([^"]*)"', source)]


def as_it_looks(text: str) -> str:
    """One spelling for texts that a person cannot tell apart."""
    visible = _INVISIBLE.sub("", text).replace("\u2019", "'")
    return unicodedata.normalize("NFC", re.sub(r"[^\S\n]+", " ", visible))


def source_as_it_looks(source: str) -> str:
    return re.sub('"([^"]*)"', lambda text: to_literal(as_it_looks(from_literal(text[1]))), source)


def _escape(found: re.Match[str]) -> str:
    return f"{_OPEN}{format(ord(found[0]), 'x').translate(_TO_DIGITS)}{_CLOSE}"
