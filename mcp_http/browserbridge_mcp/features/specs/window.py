"""Which of the recorded events are a spec's business, so that an earlier page's decide nothing."""

from dataclasses import replace
from itertools import takewhile

from browserbridge_mcp.features.facts.predicates import TabSnapshot
from browserbridge_mcp.features.specs.routes import EVERY_PAGE, matches_route
from browserbridge_shared.evidence import Evidence, SeenAction, SeenRequest

_LOADING = ("navigate", "open_tab", "reload")
# A server can have these fetched ahead of its response, with status 103.
_PRELOADED = ("script", "stylesheet", "font")


def windowed(tab: TabSnapshot, route: str | None, flow_start: int | None) -> TabSnapshot | None:
    """None if the recording no longer tells when the tab came to the route."""
    seen = tab.seen
    load = _start_of_load(seen)
    if load is None:
        return tab
    start = load if route in (None, EVERY_PAGE) else _arrival(seen, route or "", load)
    if start is None:
        return None
    # While nothing was recorded, somebody may have loaded the page anew.
    start = max(start, (seen.coverage.stopped_until if seen.coverage else 0) - 1)
    if flow_start is not None and route in (None, EVERY_PAGE):
        start = min(start, _first_step(seen, flow_start))
    # What a click sends before it leaves the page is that step's doing, and counts.
    loads = (step for step in seen.actions if step.at == start and step.action in _LOADING)
    evidence = _since(seen, start, next((step.left_page_at for step in loads), None))
    return replace(tab, page=tab.page.model_copy(update={"evidence": evidence}), start=start)


def last_load(seen: Evidence) -> SeenAction | None:
    """The step with which the agent last loaded a page anew."""
    for step in reversed(seen.actions):
        # A `navigate` to another fragment loads nothing, and a load that fails brings no document.
        has_tried = any(step.at <= one.at <= step.at + step.duration_ms for one in documents(seen))
        always_loads = step.action != "navigate" and step.outcome == "ok"
        if step.action in _LOADING and (step.left_page_at or has_tried or always_loads):
            return step
    return None


def documents(seen: Evidence) -> list[SeenRequest]:
    return [request for request in seen.requests if request.resource == "document"]


def _start_of_load(seen: Evidence) -> int | None:
    if step := last_load(seen):
        return step.at
    # The step may have been dropped. It is older than those that were kept.
    times = [request.at for request in documents(seen)]
    first_kept = seen.actions[0].at if seen.actions and _dropped(seen, "actions") else 0
    return max((at for at in times if at <= first_kept), default=min(times, default=None))


def _arrival(seen: Evidence, route: str, load: int) -> int | None:
    """The start of the step that led to the route."""
    since = [one for one in seen.navigations if one.at >= load]
    visits = list(takewhile(lambda one: matches_route(route, one.url), reversed(since)))
    if len(visits) == len(since):
        return None if _dropped(seen, "navigations") >= load else load
    arrival = visits[-1].at if visits else load
    steps = [step.at for step in seen.actions if step.at <= arrival]
    return max([load, *steps]) if steps or _dropped(seen, "actions") <= load else None


def _since(seen: Evidence, start: int, left_at: int | None) -> Evidence:
    """The page before was still running until `left_at`, and may have sent more as it went."""
    own_from = left_at or start

    def start_for(kind: str) -> int:
        return start if kind in ("actions", "any", "document", *_PRELOADED) else own_from

    kept: dict[str, object] = {
        kind: [event for event in getattr(seen, kind) if event.at >= own_from]
        for kind in ("console", "toasts", "messages", "dialogs")
    }
    kept["requests"] = [
        one
        for one in seen.requests
        if one.at >= start_for(one.resource)
        if not (left_at and one.resource != "document" and (one.page_at or start) < start)
    ]
    if seen.coverage:
        drops = seen.coverage.dropped_until.items()
        later = {kind: at for kind, at in drops if at >= start_for(kind.rpartition(":")[2])}
        kept["coverage"] = seen.coverage.model_copy(update={"dropped_until": later})
    return seen.model_copy(update=kept)


def _dropped(seen: Evidence, kind: str) -> int:
    return seen.coverage.dropped_until.get(kind, 0) if seen.coverage else 0


def _first_step(seen: Evidence, flow_start: int) -> int:
    """A recording that had stopped begins again with this step, a moment after the flow began."""
    if _dropped(seen, "actions") >= flow_start:
        return flow_start
    return min((step.at for step in seen.actions if step.at >= flow_start), default=flow_start)
