"""The end of one log, from whatever source."""

from dataclasses import dataclass

from browserbridge_shared import limits

MAX_BYTES = 2 * limits.MIB


class LogUnavailable(Exception):
    """Its text is the reason, in a few words and with no path or address."""


@dataclass(frozen=True)
class TimeWindow:
    """When a request can have been logged, in epoch seconds on this machine's clock."""

    start: float
    end: float

    def holds(self, moment: float) -> bool:
        return self.start <= moment <= self.end


@dataclass(frozen=True)
class Log:
    lines: list[str]
    # When each line was written, if the source knows.
    times: list[float] | None = None
    written_at: float | None = None
