"""The time that a log line gives for itself."""

import re
from contextlib import suppress
from datetime import UTC, datetime

_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
_CLOCK = r"(?P<clock>\d\d:\d\d:\d\d)(?P<fraction>[.,]\d+)?(?: ?(?P<zone>Z|UTC|[+-]\d\d:?\d\d)\b)?"
_NAMED_MONTH = f"(?P<month>{'|'.join(_MONTHS)})"
_FORMATS = [
    # ISO 8601, Python's logging, Go and nginx's error log
    re.compile(rf"(?P<year>\d{{4}})[-/](?P<month>\d\d)[-/](?P<day>\d\d)(?:T| | - ){_CLOCK}"),
    # The common log format, Django and Flask
    re.compile(rf"(?P<day>\d\d)/{_NAMED_MONTH}/(?P<year>\d{{4}})[: ]{_CLOCK}"),
    # syslog
    re.compile(rf"^{_NAMED_MONTH} +(?P<day>\d\d?) {_CLOCK}"),
]
_EPOCH = re.compile(r'(?:^\[?|"(?:ts|time|timestamp)": ?)(\d{10})(\d{3}|\.\d+)?\b')
# Further on, a time is more likely to be data.
_START_CHARS = 100


def times_of(line: str) -> list[float]:
    """Gives epoch seconds. A time without a zone is read both as local time and as UTC."""
    if line.startswith("{"):
        field = re.search(r'"(?:@?timestamp|ts|time|asctime|datetime|date)": ?.{10,40}', line)
        line = field[0] if field else ""
    start = line[:_START_CHARS]
    for found in filter(None, (pattern.search(start) for pattern in _FORMATS)):
        with suppress(ValueError, OverflowError, OSError):
            moment = _moment(found.groupdict(""))
            readings = [moment] if moment.tzinfo else [moment, moment.replace(tzinfo=UTC)]
            return [reading.timestamp() for reading in readings]
    if epoch := _EPOCH.search(start):
        return [float(f"{epoch[1]}.{(epoch[2] or '0').lstrip('.')}")]
    return []


def _moment(parts: dict[str, str]) -> datetime:
    year = parts.get("year") or datetime.now().year
    month = _MONTHS.index(parts["month"]) + 1 if parts["month"] in _MONTHS else parts["month"]
    clock = parts["clock"] + parts["fraction"] + parts["zone"].replace("UTC", "Z")
    return datetime.fromisoformat(f"{year}-{month:0>2}-{parts['day']:0>2}T{clock}")
