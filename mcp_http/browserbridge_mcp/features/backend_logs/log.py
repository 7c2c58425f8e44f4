"""The end of one log, from whatever source."""

from dataclasses import dataclass

from browserbridge_shared import limits

MAX_BYTES = 2 * limits.MIB
# Many logs give whole seconds, and the browser's clock is known only to within a round trip.
_SLACK_SECONDS = 3


class LogUnavailable(Exception):
    """Its text is the reason, in a few words and with no path or address."""


@dataclass(frozen=True)
class TimeWindow:
    """When a request can have been logged, in epoch seconds on this machine's clock."""

    sent: float
    answered: float

    @property
    def start(self) -> float:
        return self.sent - _SLACK_SECONDS

    @property
    def end(self) -> float:
        return self.answered + _SLACK_SECONDS

    def holds(self, moment: float) -> bool:
        return self.start <= moment <= self.end


@dataclass(frozen=True)
class Log:
    lines: list[str]
    # When each line was written, if the source knows.
    times: list[float] | None = None
    written_at: float | None = None
