"""A bound on the log lines that a stranger can cause, so that a flood cannot fill the disk."""

import logging
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

# Of each reason. The next line that is written says how many were not.
LINES_PER_MINUTE = 30


class RateLimitedLog:
    def __init__(self, log: logging.Logger, clock: Callable[[], float] = time.monotonic) -> None:
        self._log = log
        self._clock = clock
        self._minute_ends_at = 0.0
        self._written: Counter[str] = Counter()
        self._skipped: Counter[str] = Counter()

    def write(self, message: str, reason: str, fields: Callable[[], dict[str, Any]]) -> None:
        """`reason` is one of a fixed few. `fields` is called only for a line that is written."""
        if (now := self._clock()) >= self._minute_ends_at:
            self._minute_ends_at = now + 60
            self._written.clear()
        if self._written[reason] >= LINES_PER_MINUTE:
            self._skipped[reason] += 1
            return
        self._written[reason] += 1
        skipped = self._skipped.pop(reason, None)
        self._log.info(
            message, extra={"fields": {"reason": reason, **fields(), "skipped": skipped}}
        )
