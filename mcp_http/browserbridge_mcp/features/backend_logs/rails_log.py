"""Reads the requests of a Rails log.

Rails spreads a request over `Started`, `Processing by`, `Completed` and then the exception. Only
the first names the path, so without tags the ends of overlapping requests cannot be told apart.
"""

import re
from dataclasses import dataclass, field

from browserbridge_mcp.features.backend_logs.log import Log
from browserbridge_mcp.features.backend_logs.records import line_at
from browserbridge_mcp.features.backend_logs.times import times_of

# What Foreman (`bin/dev`), Ruby's logger and `config.log_tags` put before a message.
_LINE = re.compile(
    r"(?:(?:\d\d:\d\d:\d\d )?[\w.-]+ +\|(?: |$))?"
    r"(?:[A-Z], \[(?P<time>[^\]]+)\] +[A-Z]+ -- [^:]*:(?: |$))?"
    r"(?P<tags>(?:\[[^\]]*\](?: |$))*)(?P<text>.*)"
)
_STARTED = re.compile(r'Started (?P<method>[A-Z]+) "(?P<path>/[^"?]*)[^"]*" for \S* at (?P<at>.+)')
_COMPLETED = re.compile(r"Completed (\d{3}) ")
_EXCEPTION = re.compile(r"[A-Z]\w*(?:::\w+)* \(")
_CAUSE = re.compile(r"(?:Caused by: )?([A-Z]\w*(?:::\w+)* \(.*)")
# A gem's frame starts with its name and version, and Ruby's own with an absolute path.
_OWN_FRAME = re.compile(r"(?!vendor/)(\w[\w./+-]*\.\w+:\d+)(?::in |$)")
_EXCEPTION_LINES = 300
# Some requests never reach a controller, and a server that is killed completes none.
_WAIT_SECONDS = 5
_RUN_SECONDS = 60


@dataclass
class Ending:
    status: int | None
    # When the newest request before it started.
    not_before: float
    causes: list[str] = field(default_factory=list)


@dataclass
class _Overlap:
    """Requests with the same tags that ran at once. `waiting` and `running` hold start times."""

    endings: list[Ending] = field(default_factory=list)
    waiting: list[float] = field(default_factory=list)
    running: list[float] = field(default_factory=list)
    newest: float = 0


@dataclass
class RailsRequest:
    line: str
    tags: str
    # These three are empty if the log's level leaves `Started` out.
    method: str
    path: str
    times: list[float]
    _overlap: _Overlap
    _first_ending: int

    @property
    def endings(self) -> list[Ending]:
        """Its own is one of them."""
        return self._overlap.endings[self._first_ending :]


def requests_in(log: Log) -> list[RailsRequest]:
    requests: list[RailsRequest] = []
    overlaps: dict[str, _Overlap] = {}
    follows_blank = False
    for index in range(len(log.lines)):
        parts = _parts(log, index)
        tags, text = parts["tags"].strip(), parts["text"]
        overlap = overlaps.get(tags)
        if (started := _STARTED.match(text)) and (times := _start_times(started, parts)):
            overlap = overlaps[tags] = _start(overlap or _Overlap(), times[0])
            method, path, first = started["method"], started["path"], len(overlap.endings)
            requests.append(RailsRequest(text, tags, method, path, times, overlap, first))
        elif overlap and text.startswith("Processing by "):
            overlap.running.append(overlap.waiting.pop() if overlap.waiting else overlap.newest)
        elif overlap and (completed := _COMPLETED.match(text)):
            del overlap.running[-1:]
            overlap.endings.append(Ending(int(completed[1]), overlap.newest))
        elif follows_blank and _EXCEPTION.match(text) and (overlap or tags):
            cause = _describe(log, index)
            if not overlap:
                overlap = overlaps[tags] = _Overlap()
                requests.append(RailsRequest(cause, tags, "", "", [], overlap, 0))
            _fail(overlap, cause)
        follows_blank = not text
    return requests


def _parts(log: Log, index: int) -> re.Match[str]:
    parts = _LINE.match(line_at(log, index))
    assert parts, "every part is optional"
    return parts


def _start_times(started: re.Match[str], parts: re.Match[str]) -> list[float]:
    """`Started` has a zone but whole seconds, and the logger's own time the reverse."""
    fraction = re.search(r"\.\d+", parts["time"] or "")
    return [time + float(fraction[0] if fraction else 0.5) for time in times_of(started["at"])]


def _start(overlap: _Overlap, time: float) -> _Overlap:
    overlap.waiting = [each for each in overlap.waiting if time - each < _WAIT_SECONDS]
    overlap.running = [each for each in overlap.running if time - each < _RUN_SECONDS]
    if not (overlap.waiting or overlap.running):
        overlap = _Overlap()
    overlap.waiting.append(time)
    overlap.newest = time
    return overlap


def _fail(overlap: _Overlap, cause: str) -> None:
    failed = next((end for end in reversed(overlap.endings) if (end.status or 0) >= 400), None)
    is_unrouted = cause.startswith("ActionController::RoutingError")
    if failed and not (overlap.waiting and (is_unrouted or failed.causes)):
        failed.causes.append(cause)
    else:
        # Raised before any controller, so there is no `Completed`.
        del overlap.waiting[-1:]
        overlap.endings.append(Ending(404 if is_unrouted else None, overlap.newest, [cause]))


def _describe(log: Log, index: int) -> str:
    """The exception, the app's innermost frame, and the root cause if that says more."""
    exception = _first_line(_parts(log, index)["text"])
    place = root = ""
    lists_causes = False
    for at in range(index + 1, min(len(log.lines), index + _EXCEPTION_LINES)):
        parts = _parts(log, at)
        text = parts["text"]
        if frame := _OWN_FRAME.match(text):
            place = f" at {frame[1]}"
            break
        cause = _CAUSE.match(text)
        if cause and (lists_causes or text.startswith("Caused by")):
            root = _first_line(cause[1])
        elif (parts["time"] and text) or text.startswith(("Started ", "Completed ")):
            break
        lists_causes = text == "Causes:" or (lists_causes and bool(cause))
    says_more = root and root.partition(" (")[2].removesuffix(")") not in exception
    return exception + place + (f", caused by {root}" if says_more else "")


def _first_line(text: str) -> str:
    """The further lines of a message hold source code, SQL and the values of rows."""
    text = text.removesuffix(":") if text.endswith("):") else text
    return text if text.count(")") >= text.count("(") else f"{text})"
