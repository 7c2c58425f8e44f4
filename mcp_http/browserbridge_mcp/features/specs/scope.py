"""Whether a spec applies to a tab's page, and which of the recorded events are its business."""

import re
from dataclasses import dataclass, replace
from itertools import takewhile

from browserbridge_mcp.features.facts.predicates import TabSnapshot, why_no_components
from browserbridge_mcp.features.specs.routes import matches_route
from browserbridge_mcp.features.specs.selection import same_name
from browserbridge_mcp.features.specs.spec import Governs
from browserbridge_shared.evidence import Evidence


@dataclass(frozen=True)
class Absence:
    """The page does not show a governed control or component."""

    text: str
    # False if it may be in a part that was not read.
    is_certain: bool = True


def predicates_for(governs: Governs) -> set[str]:
    wanted = {"control": governs.control, "component": governs.component}
    return {predicate for predicate, name in wanted.items() if name}


def other_route(governs: Governs, tab: TabSnapshot) -> str | None:
    if governs.route and not matches_route(governs.route, tab.page.url):
        path = re.sub(r"^https?://[^/]*|\?[^#]*", "", tab.page.url)
        return f"It governs {governs.route}, and the tab is at {path[:100]}."
    return None


def absence(governs: Governs, tab: TabSnapshot) -> Absence | None:
    page = tab.page
    if governs.control and not any(same_name(one.name, governs.control) for one in page.controls):
        if page.omitted_controls or page.unreadable_frames:
            return Absence(f'No control "{governs.control}" is in the part that was read.', False)
        return Absence(f'The page has no control "{governs.control}".')
    shown = page.components.shown if page.components else []
    if governs.component and not any(same_name(one.name, governs.component) for one in shown):
        if why := why_no_components(tab):
            return Absence(f"The component {governs.component} was not found. {why}", False)
        return Absence(
            f"The page shows no component {governs.component}. A minified build has other names."
        )
    return None


def windowed(tab: TabSnapshot, governs: Governs, flow_start: int | None) -> TabSnapshot:
    """The events since the page was loaded, so that a fault that was mended no longer counts."""
    seen = tab.seen
    start = last_load(seen)
    if start is None:
        return tab
    if route := governs.route:
        visits = takewhile(lambda one: matches_route(route, one.url), reversed(seen.navigations))
        arrival = min((visit.at for visit in visits), default=start)
        start = max([start, *(step.at for step in seen.actions if step.at <= arrival)])
    if flow_start is not None and governs.route in (None, "/**"):
        start = min(start, _first_step(seen, flow_start))
    requests = [request for request in seen.requests if request.at >= start]
    evidence = seen.model_copy(update={"requests": requests})
    return replace(tab, page=tab.page.model_copy(update={"evidence": evidence}), start=start)


def last_load(seen: Evidence) -> int | None:
    """When the agent last loaded a page anew, or else when the first page was recorded."""
    documents = [request.at for request in seen.requests if request.resource == "document"]
    if seen.coverage and (dropped := seen.coverage.dropped_until.get("requests:document")):
        documents.append(dropped)
    for step in reversed(seen.actions):
        # A `navigate` to another fragment loads nothing.
        has_loaded = any(step.at <= at <= step.at + step.duration_ms for at in documents)
        always_loads = step.action in ("open_tab", "reload")
        if (always_loads and step.outcome == "ok") or (step.action == "navigate" and has_loaded):
            return step.at
    return min(documents, default=None)


def _first_step(seen: Evidence, flow_start: int) -> int:
    """A recording that had stopped begins again with this step, a moment after the flow began."""
    if seen.coverage and seen.coverage.dropped_until.get("actions", 0) >= flow_start:
        return flow_start
    return min((step.at for step in seen.actions if step.at >= flow_start), default=flow_start)
