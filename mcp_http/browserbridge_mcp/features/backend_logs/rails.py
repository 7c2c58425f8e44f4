"""Chooses among the requests of a Rails log."""

import re
from urllib.parse import unquote

from browserbridge_mcp.features.backend_logs.log import TimeWindow
from browserbridge_mcp.features.backend_logs.match import Match, MatchKind, match_among
from browserbridge_mcp.features.backend_logs.rails_log import Ending, RailsRequest
from browserbridge_shared.evidence import SeenRequest

_UUID_TAG = re.compile(r"\[([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\]")
# A form's `_method` field turns its POST into one of these before Rails logs it.
_OVERRIDES = ("PATCH", "PUT", "DELETE")
# A time in whole seconds cannot rank requests that are closer than this.
_TIE_SECONDS = 0.25


def find_request(
    logged: list[RailsRequest],
    request: SeenRequest,
    path: str | None,
    request_id: str | None,
    window: TimeWindow,
) -> Match | None:
    """`path` is None if the browser withholds it."""
    tagged = [one for one in logged if request_id and f"[{request_id}]" in one.tags]
    if len(tagged) == 1:
        return match_among(MatchKind.ID, tagged[0].line, _causes(tagged[0].endings))
    if path is None and (request.status or 0) < 400:
        return None

    def endings_of(one: RailsRequest) -> list[Ending]:
        return [
            ending
            for ending in one.endings
            if ending.not_before <= window.end and _agrees(ending, request)
        ]

    def distance(one: RailsRequest) -> float:
        return min(abs(time - window.sent) for time in one.times)

    candidates = [
        one
        for one in tagged or logged
        if any(map(window.holds, one.times))
        and one.method in _methods(request)
        and (path is None or unquote(one.path) == unquote(path))
        and (tagged or not _has_another_id(one, request_id))
        and (endings_of(one) or (path and not one.endings))
    ]
    if not candidates or (request.beside_others and len(candidates) > 1):
        return None
    best = min(reversed(candidates), key=distance)
    tied = [one for one in candidates if distance(one) - distance(best) < _TIE_SECONDS]
    causes = _causes([ending for one in tied for ending in endings_of(one)])
    return match_among(MatchKind.TIME if path else MatchKind.STATUS, best.line, causes)


def _methods(request: SeenRequest) -> set[str]:
    methods = {request.method, *(_OVERRIDES if request.method == "POST" else ())}
    # Most redirects turn a request into a GET.
    return methods | {"GET"} if request.redirected_to else methods


def _has_another_id(one: RailsRequest, request_id: str | None) -> bool:
    return bool(_UUID_TAG.search(one.tags) and _UUID_TAG.fullmatch(f"[{request_id}]"))


def _agrees(ending: Ending, request: SeenRequest) -> bool:
    if not request.status:
        return True
    return ending.status == request.status if ending.status else request.status >= 400


def _causes(endings: list[Ending]) -> set[str | None]:
    causes: set[str | None] = {cause for ending in endings for cause in ending.causes}
    return causes if all(ending.causes for ending in endings) else causes | {None}
