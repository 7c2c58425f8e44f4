"""Notices a model that goes round in circles: the same calls, with the same results."""

import json
import re
from typing import Any

_LONGEST_CIRCLE = 4
# New with every reading, or every load, of a page that is the same.
_FRESH_IDS = re.compile(r'\be[0-9]+\b|"cursor": "[^"]*"')


class Circles:
    def __init__(self) -> None:
        self._moves: list[int] = []

    def rounds_after(self, name: str, arguments: Any, result: Any) -> int:
        """How many times in a row the latest calls have now been made."""
        seen = _FRESH_IDS.sub("", json.dumps(result, sort_keys=True).replace("\\n", " "))
        self._moves.append(hash((name, json.dumps(arguments, sort_keys=True), seen)))
        return max(self._rounds_of(length) for length in range(1, _LONGEST_CIRCLE + 1))

    def _rounds_of(self, length: int) -> int:
        circle, rounds = self._moves[-length:], 1
        while self._moves[-length * (rounds + 1) : -length * rounds] == circle:
            rounds += 1
        return rounds
