"""Finds what a spec's query needs and the browser did not gather.

A missing fact can hide a row, or under a negation add a false one. So rows that were found often
stand in spite of a gap, while "no rows" does not.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from browserbridge_mcp.features.facts.compiler import Program
from browserbridge_mcp.features.facts.literals import texts_in, to_literal
from browserbridge_mcp.features.facts.predicates import (
    COMPONENT_PREDICATES,
    CONTROL_PREDICATES,
    EVENT_PREDICATES,
    PREDICATES,
    TabSnapshot,
)
from browserbridge_mcp.features.facts.uses import Use, uses_in
from browserbridge_mcp.features.specs import request_gaps, scope
from browserbridge_mcp.features.specs.cut_texts import cut_texts

_LOAD_IT = "Load it with a navigate or reload step, or with `spec check --reload`."
# The lists of `Evidence`, for the predicates that are not about requests.
_LISTS = {
    "action": ("actions",),
    "toast": ("toasts",),
    "message": ("toasts", "messages"),
    "dialog": ("dialogs",),
    "download": ("downloads",),
    "navigation": ("navigations",),
    "socket_failure": ("requests:websocket",),
}
# The steps from which on a page's messages are sure to be watched.
_INPUT = (
    "click",
    "double_click",
    "submit",
    "fill",
    "type",
    "check",
    "select",
    "press",
    "upload",
    "drag",
)


@dataclass(frozen=True)
class Gaps:
    # Without the requests of which too little is known, so that a stand-in value matches nothing.
    tab: TabSnapshot
    # The first reason why a row may be missing, and why one may be false.
    hides_rows: str | None
    adds_rows: str | None


def gaps_of(program: Program, tab: TabSnapshot) -> Gaps:
    uses = list(uses_in(program))
    unknown = {
        request.id: reason
        for use in filter(_is_about_requests, uses)
        for request in tab.seen.requests
        if (reason := request_gaps.what_is_unknown(use, request))
        and request_gaps.may_concern(use, request)
    }
    reasons: dict[bool, str] = {}
    for use in uses:
        if reason := next(_reasons(use, tab, unknown), None):
            reasons.setdefault(use.hides_rows, reason)
        for hides_rows, reason in cut_texts(program, use, tab):
            reasons.setdefault(hides_rows, reason)
    known = [request for request in tab.seen.requests if request.id not in unknown]
    evidence = tab.seen.model_copy(update={"requests": known})
    tab = replace(tab, page=tab.page.model_copy(update={"evidence": evidence}))
    return Gaps(tab, reasons.get(True), reasons.get(False))


def _is_about_requests(use: Use) -> bool:
    name = use.atom.predicate
    return name in EVENT_PREDICATES and PREDICATES[name].columns[0] == "Id"


def _reasons(use: Use, tab: TabSnapshot, unknown: dict[int, str]) -> Iterator[str]:
    name, coverage = use.atom.predicate, tab.seen.coverage
    if reason := PREDICATES[name].missing(tab):
        yield reason
    if name in request_gaps.BODY_PREDICATES and coverage and not coverage.has_bodies:
        yield "The bodies of requests are not seen without the debugger, which needs an act grant."
    if name == "state" and coverage is None and use.allows("state", "State", "unnamed"):
        yield "The browser does not say which names are guesses. Update its extension."
    if name == "value" and _may_be_about_a_secret(use, tab):
        yield 'The value of a secret field is never read. Leave it out with !state(Ref, "secret").'
    if name in COMPONENT_PREDICATES:
        names = texts_in(use.atom.terms[-1].source)
        yield from filter(None, (scope.renaming(component, tab) for component in names))
    is_of_the_page = name in CONTROL_PREDICATES or name in COMPONENT_PREDICATES
    if use.is_about_a_known_one and (name in CONTROL_PREDICATES or _is_about_requests(use)):
        return
    if is_of_the_page:
        yield from _unread_parts(tab)
    if name in EVENT_PREDICATES:
        yield from _unrecorded(use, tab)
    if _is_about_requests(use):
        doubtful = (request for request in tab.seen.requests if request.id in unknown)
        yield from (unknown[one.id] for one in doubtful if request_gaps.may_concern(use, one))
    if tab.seen.pending and (is_of_the_page or name in EVENT_PREDICATES):
        yield f"The page is still at work: {tab.seen.pending[0][:150]}"


def _may_be_about_a_secret(use: Use, tab: TabSnapshot) -> bool:
    return not use.excludes("state", "secret") and any(
        use.allows("control", "Role", field.role) and use.allows("control", "Name", field.name)
        for field in tab.page.controls
        if "secret" in field.states
    )


def _unread_parts(tab: TabSnapshot) -> Iterator[str]:
    if tab.page.omitted_controls:
        yield f"The last {tab.page.omitted_controls} controls of the page were left out."
    if tab.page.unreadable_frames:
        yield "A frame of the page could not be read."


def _unrecorded(use: Use, tab: TabSnapshot) -> Iterator[str]:
    name, seen, start = use.atom.predicate, tab.seen, tab.start
    if start is None:
        yield f"The page was loaded before the recording began. {_LOAD_IT}"
        return
    if (coverage := seen.coverage) is None:
        yield "The browser does not say what its recording lacks. Update its extension."
        return
    if coverage.stopped_until > start:
        yield (
            "The recording stopped after the page was loaded, as it does after an idle minute or "
            f"when somebody else uses the tab. {_LOAD_IT}"
        )
    documents = [request for request in seen.requests if request.resource == "document"]
    if documents and (error := documents[-1].error) and "ABORTED" not in error:
        yield f"The page did not load: {error[:100]}."
    for kind, until in coverage.dropped_until.items():
        if until >= start and _minds_dropped(use, kind):
            yield _dropped(kind)
    if name in ("console", "socket_failure") and not coverage.has_debugger:
        yield f"Without the debugger, as in Firefox, not all {name} facts are seen."
    has_input = any(step.at >= start and step.action in _INPUT for step in seen.actions)
    if name in ("toast", "message") and not has_input:
        yield "Messages are recorded from the first step with input, and there was none."


def _dropped(kind: str) -> str:
    group, _, detail = kind[:40].partition(":")
    start = "The recording was full, and dropped"
    if group == "requests":
        return (
            f'{start} requests of the kind "{detail}". If the spec is not about those, narrow it '
            "with resource(Id, Kind), failed(Id, _) or Status >= 400."
        )
    lost = {"any": "events", "console": f'console messages of the level "{detail}"'}
    return f"{start} {lost.get(group, group)} that the spec may be about."


def _minds_dropped(use: Use, kind: str) -> bool:
    if kind == "any":
        return True
    if _is_about_requests(use):
        return request_gaps.minds_dropped(use, kind)
    if use.atom.predicate != "console":
        return kind in _LISTS.get(use.atom.predicate, ())
    group, _, level = kind.partition(":")
    wanted = use.atom.terms[1]
    members = (atom for atom in use.rule.body if atom.predicate == ":list:member")
    lists = [atom.terms[1] for atom in members if atom.terms[0] == wanted and not atom.negated]
    fixed = [term for term in (wanted, *lists) if term.kind != "variable" and not term.variables]
    return group == "console" and all(to_literal(level) in term.source for term in fixed)
