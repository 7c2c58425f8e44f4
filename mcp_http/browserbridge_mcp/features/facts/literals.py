"""Writes values as Mangle literals, and reads them back.

The engine derives only from facts in its source, and its own escapes are lossy. So a quote, a
backslash and all but printable ASCII are spelled in control characters, which mean nothing to it.
No text can end its string, and since those characters occur nowhere else, tests for a substring,
a prefix and a suffix stay exact.
"""

import re

_OPEN, _CLOSE = "\x0e", "\x0f"
_HEX, _DIGITS = "0123456789abcdef", "".join(map(chr, range(0x10, 0x20)))
_TO_DIGITS, _TO_HEX = str.maketrans(_HEX, _DIGITS), str.maketrans(_DIGITS, _HEX)
_UNSAFE = re.compile(r"[^ !#-\[\]-~]")
_ESCAPED = re.compile(f"{_OPEN}([{_DIGITS}]+){_CLOSE}")


def to_literal(value: str | int) -> str:
    return f'"{_UNSAFE.sub(_escape, value)}"' if isinstance(value, str) else str(value)


def from_literal(text: str) -> str:
    return _ESCAPED.sub(lambda found: chr(int(found[1].translate(_TO_HEX), 16)), text)


def _escape(found: re.Match[str]) -> str:
    return f"{_OPEN}{format(ord(found[0]), 'x').translate(_TO_DIGITS)}{_CLOSE}"
