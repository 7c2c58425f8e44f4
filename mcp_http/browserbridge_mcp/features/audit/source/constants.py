"""The paths that scripts give a name to, so that another file's use of the name can be read."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from browserbridge_mcp.features.audit.source.code import Code, concatenated
from browserbridge_mcp.features.audit.source.repository import nearness

_REFERENCE = re.compile(r"\{\$([^{}]++)\}")
_MAX_NAMES = 100_000
_MAX_PER_NAME = 20


def path_definitions(code: Code, strings: list[int]) -> Iterator[tuple[str, int, list[str]]]:
    """The name, the position and the values of each definition that holds one of the strings."""
    seen = set()
    for position in strings:
        index = bisect_left(code.definitions, (position + 1,))
        # The parameters of an arrow function may stand between, and look like keys.
        for start, name, is_key in reversed(code.definitions[max(index - 4, 0) : index]):
            if position - start > 300 or start in seen:
                break
            end = code.expression_end(start)
            if position < end:
                seen.add(start)
                if code.opener(position) == code.opener(start) and not name.startswith("class"):
                    is_member = is_key or code.scope(start) >= 0
                    name = f"{code.owner(start)}.{name}" if is_member else name
                    yield name, position, code.values((start, end))
                break


class Constants:
    def __init__(self) -> None:
        self._by_name: dict[str, list[tuple[str, list[str]]]] = {}

    def add(self, name: str, file: str, values: list[str]) -> None:
        if len(self._by_name) < _MAX_NAMES:
            known = self._by_name.setdefault(name, [])
            if len(known) < _MAX_PER_NAME:
                known.append((file, values))

    def expand(self, text: str, file: str, depth: int = 0) -> list[str]:
        """Puts in the value of each `{$name}`, or `{}` if it has none."""
        pieces = _REFERENCE.split(text)
        if len(pieces) == 1:
            return [text]
        return concatenated(
            [
                self._values(piece, file, depth + index // 4) if index % 2 else [piece]
                for index, piece in enumerate(pieces)
            ]
        )

    def _values(self, name: str, file: str, depth: int) -> list[str]:
        parts = name.split(".")
        known = self._by_name.get(".".join(parts[-2:]))
        # A module's member, or a key of an object that was imported under another name.
        if not known and len(parts) > 1 and parts[-1].isupper():
            known = self._by_name.get(parts[-1]) or self._by_name.get("." + parts[-1])
        if not known or depth > 3:
            return ["{}"]
        origin, values = max(known, key=lambda each: nearness(each[0], file))
        return [text for value in values for text in self.expand(value, origin, depth + 1)][:4]
