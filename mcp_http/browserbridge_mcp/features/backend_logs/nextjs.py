"""Chooses among the errors that Next.js printed.

`next dev` prints a request's error some time before its line, and both without a time or an id.
The route's file in the stack tells whose it is. `next start` prints the errors alone.
"""

from itertools import takewhile

from browserbridge_mcp.features.backend_logs.log import Log, TimeWindow
from browserbridge_mcp.features.backend_logs.match import Match, MatchKind, match_among
from browserbridge_mcp.features.backend_logs.nextjs_log import Access, Event, Failure, events_in
from browserbridge_shared.evidence import SeenRequest

_CONTEXT_LINES = 800
# Only its time speaks for an error here, and an agent's next request can follow within 0.1 s.
_CLOSE_SECONDS = 0.025


def with_cause(log: Log, kind: MatchKind, line: str, own: Access) -> Match:
    events = events_in(log, own.index - _CONTEXT_LINES, own.index + _CONTEXT_LINES)
    return match_among(kind, line, _by_route(events, own) or _by_order(events, own))


def _by_route(events: list[Event], own: Access) -> set[str | None]:
    """The errors of this route that earlier requests have not accounted for."""
    place = events.index(own)
    failures: list[Failure] = []
    passed: list[Access] = []
    for event in reversed(events[:place]):
        if isinstance(event, Failure):
            failures += [event] if event.fits(own.path) else []
        elif event is None or (failures and failures[0].fits(event.path)):
            break
        else:
            passed.append(event)
    if not failures:
        return set()
    newest = failures[0]
    rivals = sum(newest.fits(access.path) for access in passed)
    if rivals >= len(failures):
        return set()
    for event in events[place + 1 :]:
        if event is None or (isinstance(event, Failure) and event.fits(own.path)):
            break
        rivals += isinstance(event, Access) and event.status >= 500 and newest.fits(event.path)
    if not rivals:
        return {newest.cause}
    causes: set[str | None] = {failure.cause for failure in failures}
    return causes if rivals < len(failures) else causes | {None}


def _by_order(events: list[Event], own: Access) -> set[str | None]:
    """The error just before the line, unless its stack has the route of another request."""
    place = events.index(own)
    # After a rewrite or under a base path, a route fits no path that was logged.
    paths = {event.path for event in events if isinstance(event, Access)}
    before = takewhile(lambda event: isinstance(event, Failure), reversed(events[:place]))
    causes = [
        event.cause
        for event in before
        if isinstance(event, Failure) and not any(map(event.fits, paths))
    ]
    if own.status < 500 or not causes:
        return set()
    for event in events[place + 1 :]:
        if not isinstance(event, Access):
            break
        if event.status >= 500 and not _by_route(events, event):
            return {*causes, None}
    return {causes[0]}


def last_error(log: Log, request: SeenRequest, path: str, window: TimeWindow) -> Match | None:
    """For `next start`: the error that was printed while the request failed."""
    if (request.status or 0) < 500 or request.beside_others:
        return None
    start = len(log.lines) - _CONTEXT_LINES
    if not any(".next/server" in line.replace("\\", "/") for line in log.lines[max(0, start) :]):
        return None
    events = events_in(log, start, len(log.lines))
    if any(isinstance(event, Access) for event in events):
        return None

    def is_timely(failure: Failure) -> bool:
        if log.times:
            moment = log.times[failure.index]
        elif failure.last_index == len(log.lines) - 1:
            moment = log.written_at or 0
        else:
            return False
        return window.sent - _CLOSE_SECONDS <= moment <= window.answered + _CLOSE_SECONDS

    causes = {
        event.cause
        for event in events
        if isinstance(event, Failure) and is_timely(event)
        if not event.routes or event.fits(path)
    }
    if len(causes) != 1:
        return None
    (cause,) = causes
    return Match(MatchKind.LAST_ERROR, cause, cause)
