"""Detects a model that repeats the same calls and gets the same results."""

import json
import re
from typing import Any

_MAX_CYCLE_LENGTH = 4
# Refs and cursors change with every read or load, even if the page does not.
_VOLATILE_IDS = re.compile(r'\be[0-9]+\b|"cursor": "[^"]*"')


class LoopDetector:
    def __init__(self) -> None:
        self._calls: list[int] = []

    def repeats_after(self, name: str, arguments: Any, result: Any) -> int:
        """How many times in a row the latest calls have now been made."""
        seen = _VOLATILE_IDS.sub("", json.dumps(result, sort_keys=True).replace("\\n", " "))
        self._calls.append(hash((name, json.dumps(arguments, sort_keys=True), seen)))
        return max(self._repeats_of(length) for length in range(1, _MAX_CYCLE_LENGTH + 1))

    def _repeats_of(self, length: int) -> int:
        cycle, repeats = self._calls[-length:], 1
        while self._calls[-length * (repeats + 1) : -length * repeats] == cycle:
            repeats += 1
        return repeats
