"""The predicates that a query can use, and their facts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from browserbridge_mcp.features.audit.facts import AuditFacts
from browserbridge_shared.evidence import Event, Evidence, SeenRequest
from browserbridge_shared.facts import Component, PageFacts, PagePart

Row = Sequence[str | int]

NUMBER_COLUMNS = {"At", "Id", "Status", "Ms", "Line", "Count"}


@dataclass(frozen=True)
class TabSnapshot:
    """A tab as it was at `now`, on the browser's clock. `start` opens the window, if any."""

    page: PageFacts
    now: int
    start: int | None = None
    # The person was asked for this look, and might be asked for the next.
    asked_person: bool = False
    audit: AuditFacts = field(default_factory=AuditFacts)

    @property
    def seen(self) -> Evidence:
        return self.page.evidence

    @property
    def elements(self) -> list[PagePart]:
        return [*self.page.controls, *self.page.containers]

    @property
    def requests(self) -> list[SeenRequest]:
        """The requests in the window, including those that began before it."""
        return [
            request
            for request in self.seen.requests
            if _is_pending(request)
            or self._holds(request.closed_at or request.at + (request.duration_ms or 0))
        ]

    def time(self, at: int) -> int:
        """The time since the watch began, which is short and stable across calls."""
        return at - (self.now if self.seen.since is None else self.seen.since)

    def events(self, events: Sequence[Event], *fields: str) -> list[Row]:
        return [
            (self.time(event.at), *(getattr(event, field) for field in fields))
            for event in events
            if self._holds(event.at)
        ]

    def details(self, field: str) -> list[Row]:
        pairs = [(request.id, getattr(request, field)) for request in self.requests]
        return [pair for pair in pairs if pair[1] is not None]

    def _holds(self, at: int) -> bool:
        return self.start is None or at >= self.start


@dataclass(frozen=True)
class Predicate:
    signature: str
    rows: Callable[[TabSnapshot], Iterable[Row]]
    remark: str = ""
    # Why its facts were not gathered, or not all of them.
    missing: Callable[[TabSnapshot], str | None] = lambda _: None

    @property
    def columns(self) -> list[str]:
        return self.signature.partition("(")[2].removesuffix(")").split(", ")


def _is_pending(request: SeenRequest) -> bool:
    return request.duration_ms is None and request.error is None


def _where(holds: Callable[[SeenRequest], object]) -> Callable[[TabSnapshot], Iterable[Row]]:
    return lambda tab: [[request.id] for request in tab.requests if holds(request)]


def host_and_path(url: str) -> tuple[str, str]:
    try:
        parts = urlsplit(url)
    except ValueError:
        return "", url
    return parts.netloc, parts.path


def _requests(tab: TabSnapshot) -> Iterable[Row]:
    for one in tab.requests:
        yield one.id, tab.time(one.at), one.method, host_and_path(one.url)[1], one.status or 0


def _reason(request: SeenRequest) -> str | None:
    return request.error or (f"HTTP {request.status}" if (request.status or 0) >= 400 else None)


def _failures(tab: TabSnapshot) -> Iterable[Row]:
    return [(one.id, reason) for one in tab.requests if (reason := _reason(one))]


def _socket_failures(tab: TabSnapshot) -> Iterable[Row]:
    for one in tab.requests:
        if one.resource == "websocket" and (_reason(one) or one.closed_at):
            yield tab.time(one.closed_at or one.at), one.url, _reason(one) or "closed"


def _components(tab: TabSnapshot) -> list[Component]:
    return tab.page.components.shown if tab.page.components else []


def why_no_components(tab: TabSnapshot) -> str | None:
    if tab.page.components is None:
        return "No React tree was found in the page."
    return "The React tree is too large to read whole." if tab.page.components.is_cut else None


def _by_name(*predicates: Predicate) -> dict[str, Predicate]:
    return {predicate.signature.partition("(")[0]: predicate for predicate in predicates}


# Those of the recording.
EVENT_PREDICATES = _by_name(
    Predicate(
        "action(At, Action, Target, Outcome)",
        lambda tab: tab.events(tab.seen.actions, "action", "target", "outcome"),
        '"ok", "no_effect" or an error code',
    ),
    Predicate("request(Id, At, Method, Path, Status)", _requests, "Status 0: no response"),
    Predicate("url(Id, Url)", lambda tab: tab.details("url")),
    Predicate(
        "host(Id, Host)",
        lambda tab: [(one.id, host_and_path(one.url)[0]) for one in tab.requests],
    ),
    Predicate(
        "resource(Id, Kind)",
        lambda tab: tab.details("resource"),
        'such as "document", "fetch", "script", "image"',
    ),
    Predicate("duration(Id, Ms)", lambda tab: tab.details("duration_ms")),
    Predicate("pending(Id)", _where(_is_pending)),
    Predicate("failed(Id, Reason)", _failures, "a 4xx, a 5xx or a network error"),
    Predicate("redirected(Id, Url)", lambda tab: tab.details("redirected_to")),
    Predicate("empty(Id)", _where(lambda one: one.rows == 0), "answered with an empty list"),
    Predicate(
        "incidental(Id)",
        _where(lambda one: one.incidental or one.resource == "beacon"),
        "an image, a beacon, analytics",
    ),
    Predicate("withheld(Id)", _where(lambda one: one.withheld), "to a site not granted"),
    Predicate("failed_body(Id, Text)", lambda tab: tab.details("snippet")),
    Predicate("sent(Id, Shape)", lambda tab: tab.details("sent"), "of its JSON"),
    Predicate("received(Id, Shape)", lambda tab: tab.details("received")),
    Predicate("request_id(Id, Header)", lambda tab: tab.details("request_id")),
    Predicate("operation(Id, Name)", lambda tab: tab.details("operation"), "GraphQL or JSON-RPC"),
    Predicate("socket_failure(At, Url, Error)", _socket_failures, 'also "closed", by either side'),
    Predicate(
        "console(At, Level, Text, File, Line, Count)",
        lambda tab: tab.events(tab.seen.console, "level", "text", "file", "line", "count"),
        '"debug", "log", "warning", "error", "exception"',
    ),
    Predicate("toast(At, Text)", lambda tab: tab.events(tab.seen.toasts, "text")),
    Predicate(
        "message(At, Text)",
        lambda tab: tab.events([*tab.seen.toasts, *tab.seen.messages], "text"),
        "any new text that answered a step",
    ),
    Predicate("unfinished(Work)", lambda tab: [[work] for work in tab.seen.pending]),
    Predicate(
        "dialog(At, Kind, Message, Answer)",
        lambda tab: tab.events(tab.seen.dialogs, "kind", "message", "answer"),
    ),
    Predicate(
        "download(At, Name, State)", lambda tab: tab.events(tab.seen.downloads, "name", "state")
    ),
    Predicate("navigation(At, Url)", lambda tab: tab.events(tab.seen.navigations, "url")),
)

CONTROL_PREDICATES = _by_name(
    Predicate(
        "control(Ref, Role, Name)",
        lambda tab: [(one.ref, one.role, one.name) for one in tab.page.controls],
    ),
    Predicate(
        "state(Ref, State)",
        lambda tab: [(one.ref, state) for one in tab.elements for state in one.states],
        'such as "disabled", "checked", "required", "invalid", "hidden", "unnamed"',
    ),
    Predicate(
        "value(Ref, Text)",
        lambda tab: [(one.ref, one.value) for one in tab.page.controls if one.value],
    ),
    Predicate(
        "container(Ref, Role, Name)",
        lambda tab: [(one.ref, one.role, one.name) for one in tab.page.containers],
        "a form, dialog, row, card or region",
    ),
    Predicate(
        "inside(Ref, Container)",
        lambda tab: [(one.ref, one.container) for one in tab.elements if one.container],
        "the nearest",
    ),
)

COMPONENT_PREDICATES = _by_name(
    Predicate(
        "component(Name)",
        lambda tab: [[one.name] for one in _components(tab)],
        "of React, on show",
        why_no_components,
    ),
    Predicate(
        "rendered_by(Ref, Component)",
        lambda tab: [(ref, one.name) for one in _components(tab) for ref in one.refs],
        "at any depth",
        why_no_components,
    ),
)

AUDIT_PREDICATES = _by_name(
    Predicate(
        "finding(Handle, Kind, Method, Route, Sure)",
        lambda tab: tab.audit.findings,
        "of the page's latest audit",
        lambda tab: tab.audit.gap,
    ),
    Predicate(
        "finding_field(Handle, Field)", lambda tab: tab.audit.fields, "", lambda tab: tab.audit.gap
    ),
    Predicate(
        "finding_site(Handle, File, Line)",
        lambda tab: tab.audit.sites,
        missing=lambda tab: tab.audit.gap or tab.audit.places_gap,
    ),
    Predicate(
        "finding_handler(Handle, File, Line)",
        lambda tab: tab.audit.handlers,
        missing=lambda tab: tab.audit.gap or tab.audit.places_gap,
    ),
)

OTHER_PREDICATES = _by_name(
    Predicate("page(Url)", lambda tab: [[tab.page.url]]),
    Predicate("now(At)", lambda tab: [[tab.time(tab.now)]], "each At is ms since the watch began"),
    # Its facts come from those of the others.
    Predicate("lower(Text, Lower)", lambda _: [], "a fact's text in lower case"),
)

PREDICATES = {
    **EVENT_PREDICATES,
    **CONTROL_PREDICATES,
    **COMPONENT_PREDICATES,
    **AUDIT_PREDICATES,
    **OTHER_PREDICATES,
}


def facts_of(tab: TabSnapshot, names: set[str]) -> dict[str, list[Row]]:
    facts = {name: list(PREDICATES[name].rows(tab)) for name in sorted(names)}
    if "lower" in facts:
        values = {value for rows in facts.values() for row in rows for value in row}
        facts["lower"] = [(text, text.lower()) for text in values if isinstance(text, str)]
    return facts
