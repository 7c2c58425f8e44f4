"""Finds one request in one log, and the cause that was logged with it."""

import re
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from browserbridge_mcp.features.backend_logs import nextjs, rails
from browserbridge_mcp.features.backend_logs.causes import cause_in, has_exception
from browserbridge_mcp.features.backend_logs.log import Log, TimeWindow
from browserbridge_mcp.features.backend_logs.match import Match, MatchKind
from browserbridge_mcp.features.backend_logs.nextjs_log import access_at
from browserbridge_mcp.features.backend_logs.rails_log import requests_in
from browserbridge_mcp.features.backend_logs.records import Record, plain, record_at, records_around
from browserbridge_shared.evidence import SeenRequest

# In lines. A traceback through a framework's middleware has a few hundred.
_CONTEXT_LINES = 800
_MAX_CANDIDATES = 2000
_TRACEPARENT = re.compile(r"[0-9a-f]{2}-([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}")
# A page can choose its request's id, so a word, a date or an address is none.
_SENSIBLE_ID = re.compile(r"(?=.*\d|.{16})(?!\d{1,4}([-./:]\d{1,4}){2})[\w.:/+=|-]{8,200}")
_NEVER_ARRIVED = re.compile(r"REFUSED|NAME_NOT_RESOLVED|UNKNOWN_HOST|BLOCKED_BY_CLIENT", re.I)
_AFTER_ACCESS_LINE = "Exception in ASGI application"


def find(log: Log, request: SeenRequest, window: TimeWindow) -> Match | None:
    if _NEVER_ARRIVED.search(request.error or ""):
        return None
    path = None if request.withheld else _path_of(request)
    if logged := requests_in(log):
        found = rails.find_request(logged, request, path, _id_of(request), window)
        # One file can hold the lines of several servers.
        if found or any(one.path == path for one in logged):
            return found
    if path is None:
        return _by_status(log, request, window)
    return _by_id_or_path(log, request, window) or nextjs.last_error(log, request, path, window)


def _by_id_or_path(log: Log, request: SeenRequest, window: TimeWindow) -> Match | None:
    by_id = _by_id(log, request, window)
    if by_id and by_id.cause:
        return by_id
    # The server that logs a traceback may know nothing of the app's ids.
    by_path = _by_path(log, request, window)
    is_new = by_path and by_id and by_path.cause and by_path.line != by_id.line
    return by_path if is_new or not by_id else by_id


def last_url(request: SeenRequest) -> str:
    return request.redirected_to or request.url


def _path_of(request: SeenRequest) -> str:
    return urlsplit(last_url(request)).path or "/"


def _id_of(request: SeenRequest) -> str | None:
    given = request.request_id or ""
    if trace := _TRACEPARENT.fullmatch(given):
        return trace[1]
    return given if _SENSIBLE_ID.fullmatch(given) else None


def _by_id(log: Log, request: SeenRequest, window: TimeWindow) -> Match | None:
    if not (wanted := _id_of(request)):
        return None
    token = re.compile(rf"(?<![\w-]){re.escape(wanted)}(?![\w-])")
    indexes = [at for at in _lines_with(log, wanted) if token.search(plain(log.lines[at]))]
    # Some apps keep one id for a whole visit.
    indexes = [at for at in indexes if _is_timely(record_at(log, at), window)] or indexes
    if not indexes:
        return None
    if request.beside_others and sum(bool(record_at(log, at).status) for at in indexes) > 1:
        return None
    records = records_around(log, indexes[-1], _CONTEXT_LINES)
    own = [record for record in records if record.index in indexes]
    anchor = next((record for record in reversed(own) if record.status), own[-1])
    alike = re.compile(rf"(?<![\w-])[\w-]{{{len(wanted)}}}(?![\w-])")
    nearby = [
        record
        for record in _nearby(records, anchor, request, window)
        if not any(map(_SENSIBLE_ID.fullmatch, alike.findall(record.lines[0])))
    ]
    return Match(MatchKind.ID, anchor.lines[0], cause_in(own + nearby))


def _by_path(log: Log, request: SeenRequest, window: TimeWindow) -> Match | None:
    path = _path_of(request)
    spellings = {path, unquote(path)}
    either = "|".join(map(re.escape, spellings))
    whole_path = re.compile(rf"""(?:^|[\s"'=]|://[^/\s]{{1,260}})(?:{either})(?:$|[\s"'?,])""")
    # Most redirects turn a request into a GET.
    methods = re.escape(request.method) + ("|GET" if request.redirected_to else "")
    method = re.compile(rf"\b(?:{methods})\b")

    def names_request(record: Record) -> bool:
        line = record.lines[0]
        return bool(whole_path.search(line) and method.search(line)) and _agrees(record, request)

    indexes = sorted({at for spelling in spellings for at in _lines_with(log, spelling)})
    candidates = list(filter(names_request, (record_at(log, at) for at in indexes)))
    return _choose(log, candidates, request, window)


def _by_status(log: Log, request: SeenRequest, window: TimeWindow) -> Match | None:
    """The browser tells no path of a site that is not granted. Only a failure is rare enough."""
    if (request.status or 0) < 400:
        return None
    records = (record_at(log, at) for at in _lines_with(log, str(request.status)))
    candidates = [
        one for one in records if one.status == request.status and request.method in one.lines[0]
    ]
    match = _choose(log, candidates, request, window)
    return match and replace(match, kind=MatchKind.STATUS)


def _choose(
    log: Log, candidates: list[Record], request: SeenRequest, window: TimeWindow
) -> Match | None:
    timely = [one for one in candidates if _is_timely(one, window)]
    # What the person or another agent asked of the same path is not this agent's to see.
    alike = [one for one in timely or candidates if one.status]
    if request.beside_others and len(alike or timely or candidates) > 1:
        return None
    if timely:
        middle = (window.start + window.end) / 2
        kind = MatchKind.TIME
        chosen = min(
            reversed(timely), key=lambda one: (not one.status, _distance(one.times, middle))
        )
    elif candidates and not candidates[-1].times and (log.written_at or 0) >= window.start:
        kind, chosen = MatchKind.PATH, candidates[-1]
    else:
        return None
    records = records_around(log, chosen.index, _CONTEXT_LINES)
    anchor = next(record for record in records if record.index == chosen.index)
    later = [record for record in records if record.index > anchor.index and record.times]
    if kind == MatchKind.PATH and any(max(record.times) < window.start for record in later[:1]):
        return None
    if access := access_at(log, chosen.index):
        return nextjs.with_cause(log, kind, anchor.lines[0], access)
    return Match(
        kind, anchor.lines[0], cause_in([anchor, *_nearby(records, anchor, request, window)])
    )


def _lines_with(log: Log, text: str) -> list[int]:
    return [index for index, line in enumerate(log.lines) if text in line][-_MAX_CANDIDATES:]


def _is_timely(record: Record, window: TimeWindow) -> bool:
    return any(map(window.holds, record.times))


def _distance(times: list[float], moment: float) -> float:
    return min(abs(time - moment) for time in times)


def _agrees(record: Record, request: SeenRequest) -> bool:
    """False if the record has another status or another request id."""
    if record.status and request.status and record.status != request.status:
        return False
    wanted = _id_of(request)
    # A trace's id is not what a log calls the request's.
    is_comparable = wanted and wanted == request.request_id and record.request_id
    return not is_comparable or (wanted or "").startswith(record.request_id or "")


def _nearby(
    records: list[Record], anchor: Record, request: SeenRequest, window: TimeWindow
) -> list[Record]:
    """What was logged beside the request's line, and is not another request's."""
    marks = [record for record in records if record.status or record is anchor]
    # `gaps[n]` lies before `marks[n]`.
    gaps: list[list[Record]] = [[]]
    for record in records:
        if record.status or record is anchor:
            gaps.append([])
        else:
            gaps[-1].append(record)
    place = marks.index(anchor)
    before, after = (
        [
            record
            for record in gap
            if _agrees(record, request) and (not record.times or _is_timely(record, window))
        ]
        for gap in gaps[place : place + 2]
    )
    status = anchor.status or request.status or 500
    if _follows_access_line(after) and (status >= 500 or request.error):
        return after
    if status < 500:
        return []
    if not anchor.status:
        return after
    if _follows_access_line(before):
        return after
    # Some servers log a failure before its access line and some after. In a row of failed
    # requests, only what follows the last of them tells which.
    last = place
    while last + 1 < len(marks) and (marks[last + 1].status or 0) >= 500:
        last += 1
    return after + before if has_exception(gaps[last + 1]) else before[::-1] or after


def _follows_access_line(records: list[Record]) -> bool:
    return any(_AFTER_ACCESS_LINE in record.lines[0] for record in records)
