"""Reads the errors and the request lines of what Next.js prints."""

import re
from dataclasses import dataclass, field
from itertools import takewhile

from browserbridge_mcp.features.backend_logs.log import Log
from browserbridge_mcp.features.backend_logs.records import line_at

_ACCESS = re.compile(r" [A-Z]{3,7} (?P<path>/[^\s?]*)\S* (?P<status>\d{3}) in \d")
_BANNER = re.compile(r" *▲ Next\.js \d")
_MARKED = re.compile(r" ?\u2a2f +(.*)")
_NAMES_ERROR = re.compile(r"(?:Error|Exception)(?: \[\w+\])?:")
_DETAIL = re.compile(r"  |> *\d+ \||\}$")
# No request of the server's caused these.
_UNRELATED = re.compile(r"\[browser\]|unhandledRejection|uncaughtException")
_BROKEN_FILE = re.compile(r"\./(\S+?\.\w+)(:\d+)?(?::\d+)?$")
# Version 14 gives the true place on a line of its own, and compiled lines in the stack.
_MAPPED_PLACE = re.compile(r"(\S+) \((\d+):\d+\) @ ")
_FRAME = re.compile(r" {4}at (?:async )?(?:\S.*? \()?(?:(?P<file>\S.*?):(?P<line>\d+):\d+)?")
_NOT_SOURCE = re.compile(r"node_modules|^node:|(^|/)\.next/")
_CAUSE = re.compile(r" +\[cause\]: (.*?)(?: \{)?$")
_PAGE = re.compile(r"  page: '(/[^']*)'")
_ROUTE_FILES = [
    re.compile(r"(?<![^/])(?=app((?:/[^/]+)*)/(?:route|page)\.\w+$)"),
    re.compile(r"(?<![^/])(?=pages(/.+?)(?:/?(?<=/)index)?\.\w+$)"),
]
_MESSAGE_LINES = 40


@dataclass
class Access:
    index: int
    path: str
    status: int


@dataclass
class Failure:
    index: int
    message: str
    place: str = ""
    root: str = ""
    # The routes whose files are in its stack, such as `/api/items/[id]`.
    routes: list[str] = field(default_factory=list)
    last_index: int = 0

    @property
    def cause(self) -> str:
        place = f" ({self.place})" if self.place else ""
        return self.message + place + (f", caused by {self.root}" if self.root else "")

    def fits(self, path: str) -> bool:
        return any(re.fullmatch(_pattern_of(route), path.rstrip("/")) for route in self.routes)


# None stands for a start of the server.
Event = Access | Failure | None


def access_at(log: Log, index: int) -> Access | None:
    found = _ACCESS.match(line_at(log, index))
    return Access(index, found["path"], int(found["status"])) if found else None


def events_in(log: Log, start: int, end: int) -> list[Event]:
    events: list[Event] = []
    failure, place = None, ""
    for index in range(max(0, start), min(len(log.lines), end)):
        line = line_at(log, index)
        marked = _MARKED.match(line)
        if (access := access_at(log, index)) or _BANNER.match(line):
            events.append(access)
            failure, place = None, ""
        elif marked and (mapped := _MAPPED_PLACE.match(marked[1])):
            failure, place = None, f"{mapped[1]}:{mapped[2]}"
        elif failure and index <= failure.last_index:
            continue
        elif failure and _DETAIL.match(line):
            _add_detail(failure, line)
            failure.last_index = index
        elif marked or line[:1].strip():
            failure = _failure_at(log, index, marked[1] if marked else line, bool(marked))
            if failure and not _UNRELATED.search(line):
                failure.place, place = place or failure.place, ""
                events.append(failure)
    return events


def _failure_at(log: Log, index: int, text: str, is_marked: bool) -> Failure | None:
    """What Next.js did not mark as an error is one only if a stack follows."""
    most = _MESSAGE_LINES if _NAMES_ERROR.search(text) else 1
    following = [line_at(log, at) for at in range(index + 1, len(log.lines))[:most]]
    if following and is_marked and (broken := _BROKEN_FILE.match(text)):
        place = broken[1] + (broken[2] or "")
        return Failure(index, following[0], place, "", _routes_of(broken[1]), index + 1)
    rest = list(takewhile(_continues_message, following))
    if not any(map(_FRAME.match, following[len(rest) :][:1])):
        return Failure(index, text, last_index=index) if is_marked else None
    # Prisma quotes code and values between its subject and its reason, and Drizzle ends in values.
    told = takewhile(lambda line: not line.startswith("params:"), rest)
    prose = [line for line in told if line[:1].isalpha()]
    kept = dict.fromkeys([*(prose[:1] if text.endswith(":") else []), *prose[-1:]])
    return Failure(index, " ".join([text, *kept]), last_index=index + len(rest))


def _continues_message(line: str) -> bool:
    ends = _FRAME.match(line) or _MARKED.match(line) or _ACCESS.match(line)
    return not (ends or (line[:1].isalpha() and _NAMES_ERROR.search(line)))


def _add_detail(failure: Failure, line: str) -> None:
    if cause := _CAUSE.match(line):
        failure.root = cause[1]
    elif page := _PAGE.match(line):
        failure.routes.append(page[1])
    elif (frame := _FRAME.match(line)) and frame["file"] and "node_modules" not in frame["file"]:
        file = frame["file"].replace("\\", "/")
        failure.routes += _routes_of(file)
        if not (failure.place or _NOT_SOURCE.search(file)):
            # A path that goes through `./` is webpack's, and its line is not the source's.
            _, compiled, source = f"/{file}".rpartition("/./")
            failure.place = source if compiled else f"{file}:{frame['line']}"


def _routes_of(file: str) -> list[str]:
    return [found[1] for pattern in _ROUTE_FILES for found in pattern.finditer(file)]


def _pattern_of(route: str) -> str:
    pattern = ""
    for segment in filter(None, route.split("/")):
        if segment.startswith(("[...", "[[...")):
            return pattern + ("/.+" if segment[1] == "." else "(/.+)?")
        if segment.startswith("["):
            pattern += "/[^/]+"
        elif not segment.startswith(("(", "@")):
            pattern += f"/{re.escape(segment)}"
    return pattern
