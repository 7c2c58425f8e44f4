"""Puts what the browser saw after an action into that action's step."""

from itertools import count

from browserbridge_mcp.features.audit.explore.plan import add_gap, view_of
from browserbridge_mcp.features.audit.record import Audit, StepRecord
from browserbridge_shared.errors import ErrorCode
from browserbridge_shared.evidence import Evidence, SeenRequest
from browserbridge_shared.survey import Stopped, Survey

_MAX_REQUESTS = 60
_MAX_REPEATS = 3
_MAX_LINES = 10
_READS = ("GET", "HEAD", "OPTIONS")
_OWN_FAILURES = ("BLOCKED_BY_CLIENT", "ABORTED")
_WORDING = {
    "page": "would go to {}",
    "new tab": "would go to {}, in a new tab",
    "download": "would download {}",
    "other app": "would open an app for {}",
    "addition": "would add data to {}",
    "change": "would change {}",
    "removal": "would remove data from {}",
    "message": "would send a message by {}",
}


class StepWriter:
    """For one tab, within which a request keeps its id."""

    def __init__(self, audit: Audit) -> None:
        self._audit = audit
        # Whether a request followed the last gesture of the latest step.
        self.has_sent = False
        known = [request.id for step in audit.steps for request in step.requests]
        self._ids = count(max(known, default=0) + 1)
        # Those that were under way, with where they are kept. The browser tells of them again.
        self._unfinished: dict[int, tuple[StepRecord, int] | None] = {}

    def fill(self, step: StepRecord | None, page: Survey) -> None:
        """Without a step, the page has only repeated what the record has."""
        evidence = page.evidence or Evidence()
        for limit in (*page.limits, *evidence.limits):
            add_gap(self._audit, limit)
        new = [self._take(request, step) for request in evidence.requests]
        if step is None:
            return
        requests = [request for request in new if request]
        _mark_refused(step, page.stopped)
        # Filling in a field may fetch its suggestions.
        last = max((at.at for at in evidence.actions), default=0)
        self.has_sent = any(at.at >= last and _is_call(at) for at in requests)
        if len(step.requests) >= _MAX_REQUESTS:
            add_gap(self._audit, f"A step keeps only its first {_MAX_REQUESTS} requests.")
        if evidence.pending:
            step.pending = evidence.pending[0]
        is_dry = "writes" not in step.allowed
        messages = [at for at in page.stopped if at.kind == "message"]
        if messages and is_dry:
            gap = "What the page sends by a socket, or to other tabs and shared workers, is muted."
            add_gap(self._audit, gap)
        step.stopped += [
            _WORDING[at.kind].format(at.what) for at in page.stopped if is_dry or at not in messages
        ]
        step.wrote |= not is_dry and (_has_written(requests) or bool(messages))
        # The text of another view is no answer.
        if view_of(page.url) != view_of(step.url):
            evidence = evidence.model_copy(update={"messages": []})
        _add_texts(step, evidence, _first_stop(requests, page.stopped))

    def _take(self, seen: SeenRequest, step: StepRecord | None) -> SeenRequest | None:
        """Gives it if it is new."""
        if seen.id in self._unfinished:
            if place := self._unfinished[seen.id]:
                owner, index = place
                owner.requests[index] = _as_kept(seen, owner, owner.requests[index].id)
            return None
        if seen.duration_ms is None:
            self._unfinished[seen.id] = None
        if step is None:
            return None
        request = _as_kept(seen, step, next(self._ids))
        if _is_worth_keeping(request, step.requests) and len(step.requests) < _MAX_REQUESTS:
            if seen.duration_ms is None:
                self._unfinished[seen.id] = (step, len(step.requests))
            step.requests.append(request)
        return request


def _has_written(requests: list[SeenRequest]) -> bool:
    return any(request.method not in _READS and not request.held for request in requests)


def _as_kept(seen: SeenRequest, step: StepRecord, request_id: int) -> SeenRequest:
    """A request that we stopped has not failed."""
    is_dry_write = "writes" not in step.allowed and seen.method not in _READS
    was_stopped = is_dry_write and any(name in (seen.error or "") for name in _OWN_FAILURES)
    held = {"held": True, "error": None, "status": None} if seen.held or was_stopped else {}
    return seen.model_copy(update={"id": request_id, **held})


def _mark_refused(step: StepRecord, stopped: list[Stopped]) -> None:
    """The browser refuses a visit by a redirect, which can end on its error page."""
    refused = {at.what for at in stopped if at.kind == "page"}
    for request in step.requests if refused else []:
        if request.resource in ("document", "frame"):
            request.error = None
            request.held = request.held or request.url in refused or None
    if refused and step.outcome == ErrorCode.NAVIGATION_FAILED:
        step.outcome, step.reason = "ok", None


def _is_call(request: SeenRequest) -> bool:
    calls = ("fetch", "document", "frame", "stream", "beacon")
    return request.resource in calls or bool(request.held)


def _is_worth_keeping(request: SeenRequest, kept: list[SeenRequest]) -> bool:
    same = (request.method, request.url, request.status, request.body_id)
    if sum((at.method, at.url, at.status, at.body_id) == same for at in kept) >= _MAX_REPEATS:
        return False
    if _is_call(request):
        return True
    return (request.status or 0) >= 400 or (bool(request.error) and not request.incidental)


def _first_stop(requests: list[SeenRequest], stopped: list[Stopped]) -> float:
    """When the page first saw something fail because of us."""
    times = [request.at for request in requests if request.held]
    times += [at.at for at in stopped if at.kind in ("page", "new tab", "download")]
    return min(times, default=float("inf"))


def _add_texts(step: StepRecord, evidence: Evidence, first_stop: float) -> None:
    errors = [
        (at.at, f"{at.text} at {at.file}:{at.line}" if at.file else at.text)
        for at in evidence.console
        if at.level in ("error", "exception")
    ]
    messages = [(at.at, at.text) for at in (*evidence.toasts, *evidence.messages)]
    messages += [(at.at, f"{at.kind}: {at.message} ({at.answer})") for at in evidence.dialogs]
    asked = {at.at for at in evidence.dialogs if at.kind != "alert"}
    for lines, texts in ((step.errors, errors), (step.messages, messages)):
        for time, text in texts:
            into = step.after_stop if time >= first_stop and time not in asked else lines
            if text not in into and len(into) < _MAX_LINES:
                into.append(text)
