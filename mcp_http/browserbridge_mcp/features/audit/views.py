"""What each phase answers, within a token budget. What does not fit is counted."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from urllib.parse import urlsplit

from browserbridge_mcp.core.results import Json
from browserbridge_mcp.core.text_size import clip, estimate_tokens
from browserbridge_mcp.features.audit.arguments import AuditArguments
from browserbridge_mcp.features.audit.contract.check import Judgement, origin_of
from browserbridge_mcp.features.audit.findings import Assessment, Finding, assess
from browserbridge_mcp.features.audit.record import Audit, StepRecord
from browserbridge_mcp.features.audit.source import Place
from browserbridge_mcp.features.audit.store import StoredAudit
from browserbridge_mcp.features.workspace.workspace import Workspace
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.evidence import SeenRequest
from browserbridge_shared.json_text import dump_json
from browserbridge_shared.request_details import Shape

DEFAULT_TOKENS = 2500

_LINE_CHARS = 300
_MAX_EXAMPLES = 3
_TOKENS_PER_EXAMPLE = 800
_LEAVING = re.compile(r"would go to (https?://[^\s,]+)")
_BROWSERS_HEADER = re.compile(
    r"sec-.*|accept.*|connection|content-(length|type)|cookie|host|origin|priority|referer|user-agent"
)
# Of a report's budget, so that findings cannot crowd out what was not checked.
_GAPS_SHARE = 0.25


def phase_result(
    stored: StoredAudit, arguments: AuditArguments, workspace: Workspace | None, seconds: float
) -> Json:
    """It may read the project's files, for up to `seconds`, and so blocks."""
    audit, max_tokens = stored.audit, arguments.max_tokens or DEFAULT_TOKENS
    if arguments.phase == "discover":
        return _plan_view(audit, max_tokens, arguments.offset)
    if arguments.phase == "execute" and not audit.finished:
        return _progress_view(audit, arguments)
    assessment = assess(stored, workspace, seconds)
    if arguments.phase == "resume":
        return _evidence_view(audit, assessment, arguments.handle or "", max_tokens)
    return _report_view(audit, assessment, max_tokens, arguments.offset)


def _progress_view(audit: Audit, arguments: AuditArguments) -> Json:
    same = arguments.model_dump(by_alias=True, exclude_defaults=True, exclude={"url", "tab_id"})
    return _head(audit) | {
        "unfinished": f"{audit.steps_run} steps are done. Make the call in next to go on.",
        "next": {"tool": "audit", "arguments": same | {"auditId": audit.id}},
    }


def _plan_view(audit: Audit, max_tokens: int, offset: int) -> Json:
    lines = [
        f"{one.id} {one.what}"
        + (f" [{', '.join(one.hazards)}]" if one.hazards else "")
        + (f" (+{one.alike} alike)" if one.alike else "")
        for one in audit.plan
    ]
    data = _with_lines(_head(audit), "gaps", audit.gaps, int(max_tokens * _GAPS_SHARE))
    return _with_page(data, "plan", [clip(line, _LINE_CHARS) for line in lines], max_tokens, offset)


def _report_view(audit: Audit, assessment: Assessment, max_tokens: int, offset: int) -> Json:
    data = _head(audit) | {
        "contract": clip(assessment.contract or "none", _LINE_CHARS),
        "steps": audit.steps_run,
        "checked": assessment.checked,
    }
    if not offset:
        room = _size(data) + int(max_tokens * _GAPS_SHARE)
        data = _with_lines(data, "gaps", _gaps(audit, assessment, max_tokens), room, room)
    findings = [_summary(one) for one in assessment.findings]
    data = _with_page(data, "findings", findings, max_tokens, offset)
    return data if offset else _with_lines(data, "notes", _notes(assessment), max_tokens)


def _evidence_view(audit: Audit, assessment: Assessment, handle: str, max_tokens: int) -> Json:
    """A handle names a finding, or else an action."""
    data = _head(audit)
    if finding := next((one for one in assessment.findings if one.handle == handle), None):
        step, request = finding.step, finding.judgement.request
        data["finding"] = _summary(finding)
        lines = [*_path_to(audit, step), *_request_lines(request), *_step_lines(step, request)]
    elif own := next((one for one in audit.steps if one.action_id == handle), None):
        lines = [*_path_to(audit, own), *_step_lines(own, None)]
    else:
        raise BridgeError(
            ErrorCode.INVALID_TOOL_INPUT,
            "This audit has no such handle. Give a finding's from its report, or the id of an "
            "action that it has run.",
        )
    return _with_lines(data, "evidence", lines, max_tokens, 4 * _LINE_CHARS)


def _head(audit: Audit) -> Json:
    tab = {} if audit.tab_id is None else {"tabId": audit.tab_id}
    return {"auditId": audit.id, **tab, "url": clip(audit.url, 200)}


def _summary(finding: Finding) -> Json:
    request = finding.judgement.request
    summary = {
        "handle": finding.handle,
        "kind": finding.kind,
        "request": clip(f"{finding.method} {finding.judgement.route}", _LINE_CHARS),
        "problem": clip(" ".join(fault.problem for fault in finding.faults), _LINE_CHARS),
        "answer": _answer(request),
        "sure": finding.sure,
        "site": _place(finding.site),
        "handler": _place(finding.handler),
    }
    return {name: value for name, value in summary.items() if value}


def _place(place: Place | None) -> str | None:
    return f"{place.file}:{place.line}{'?' * (place.sure == 'low')}" if place else None


def _answer(request: SeenRequest) -> str:
    return "not sent" if request.held else str(request.status or request.error or "pending")


def _gaps(audit: Audit, assessment: Assessment, max_tokens: int) -> Iterable[str]:
    some = partial(_some, most=max(_MAX_EXAMPLES, max_tokens // _TOKENS_PER_EXAMPLE))
    if not audit.finished:
        yield "The plan has not been run to its end. execute goes on with it."
    withheld = {origin_of(one.url) for one in audit.requests if one.withheld and not one.incidental}
    if withheld:
        yield f"Requests to {some(sorted(withheld))} cannot be seen without a grant."
    if assessment.contract is None:
        yield "No API document or routes were found, so only statuses were judged. Give openapi."
    elif audit.steps and not assessment.checked:
        yield "No request belongs to the contract, so nothing was checked."
    if assessment.findings and not assessment.has_sources:
        yield "Files and lines need a workspace."
    yield from audit.gaps
    stopped = (line for step in audit.steps for line in step.stopped)
    if pages := [urlsplit(match[1]).path for line in stopped if (match := _LEAVING.match(line))]:
        yield f"Other pages were not opened: {some(pages)}. Audit them, or allow navigation."
    yield from assessment.gaps
    judgements = [one for _, one in assessment.judged]
    for cause in dict.fromkeys(one.gap for one in judgements if one.gap):
        names = some(_name(one) for one in judgements if one.gap == cause)
        yield f"Not fully checked, as {cause}: {names}."
    outside = [one for one in judgements if not (one.is_checked or one.gap or one.faults)]
    if outside and assessment.contract:
        yield f"Outside the contract, and not checked: {some(map(_name, outside))}."
    failed = [step for step in audit.steps if step.outcome not in ("ok", "skipped")]
    if failed:
        yield f"Steps that failed: {some(f'{one.action_id} {one.what}' for one in failed)}."


def _notes(assessment: Assessment) -> Iterable[str]:
    """What is no fault of the front end by the contract, but worth a look."""
    notes = {}
    for step, one in assessment.judged:
        if one.tolerated:
            notes[_name(one)] = f"was served, though {one.tolerated}"
        elif not one.faults and not one.request.held and _has_failed(one.request):
            notes[_name(one)] = f"got {_answer(one.request)} in step {step.action_id}"
    return [f"{name} {note}" for name, note in notes.items()]


def _has_failed(request: SeenRequest) -> bool:
    return (request.status or 0) >= 400


def _name(judgement: Judgement) -> str:
    return f"{judgement.request.method} {judgement.route}"


def _some(names: Iterable[str], most: int) -> str:
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - most
    shown = ", ".join(clip(name, 60) for name in distinct[:most])
    return f"{shown} and {more} more" if more > 0 else shown


def _path_to(audit: Audit, step: StepRecord) -> list[str]:
    plan = {one.id: one for one in audit.plan}
    lines, action = [], plan.get(step.action_id)
    while action and (action := plan.pop(action.after or "", None)):
        lines.append(f"after {action.id}: {action.what}")
    outcome = f"{step.outcome} ({step.reason})" if step.reason else step.outcome
    return [*reversed(lines), f"step {step.action_id}: {step.what} at {step.url} → {outcome}"]


def _request_lines(request: SeenRequest) -> Iterable[str]:
    yield f"request: {request.method} {request.url} → {_answer(request)}"
    if sent := request.details:
        if sent.headers is not None:
            own = (one for one in sent.headers if not _BROWSERS_HEADER.fullmatch(one.name))
            names = [" ".join(filter(None, (one.name, one.scheme))) for one in own]
            yield f"the page's headers: {', '.join(names) or 'none'}"
        if sent.cookies is not None:
            yield f"cookies: {', '.join(sent.cookies) or 'none'}"
        if sent.body:
            yield f"body, {sent.content_type}: {_spelt(sent.body)}"
    if request.snippet:
        yield f"response: {request.snippet}"
    for frame in request.details.stack[:_MAX_EXAMPLES] if request.details else []:
        yield f"called from {frame.url}:{frame.line} {frame.function}"


def _step_lines(step: StepRecord, shown: SeenRequest | None) -> Iterable[str]:
    yield from (f"message: {text}" for text in step.messages)
    yield from (f"error: {text}" for text in step.errors)
    if step.pending:
        yield f"still at work: {step.pending}"
    yield from (f"stopped: {text}" for text in step.stopped)
    yield from (f"after the audit stopped something: {text}" for text in step.after_stop)
    for one in step.requests:
        if one is not shown and not one.incidental:
            yield f"{'also ' if shown else ''}{one.method} {one.url} → {_answer(one)}"


def _spelt(shape: Shape) -> str:
    more = ["…"] if shape.partial else []
    if shape.type == "object":
        fields = [f"{name}: {_spelt(value)}" for name, value in shape.fields.items()]
        return f"{{{', '.join(fields + more)}}}"
    if shape.type == "array":
        return f"[{' | '.join([*map(_spelt, shape.items), *more])}]"
    return shape.type


def _size(value: object) -> int:
    return estimate_tokens(dump_json(value))


def _fitting(data: Json, entries: Sequence[object], max_tokens: int) -> int:
    # Some room stays for the field's name and the count of the rest.
    used = _size(data) + 20
    for count, entry in enumerate(entries):
        if (used := used + _size(entry) + 1) > max_tokens:
            return count
    return len(entries)


def _with_page(data: Json, name: str, entries: Sequence[object], budget: int, offset: int) -> Json:
    """A page has one entry at least, so that paging always gets on."""
    end = offset + max(1, _fitting(data, entries[offset:], budget))
    rest = {"omitted": len(entries) - end, "nextOffset": end} if end < len(entries) else {}
    return data | {name: list(entries[offset:end])} | rest


def _with_lines(
    data: Json, name: str, given: Iterable[str], budget: int, characters: int = _LINE_CHARS
) -> Json:
    lines = list(dict.fromkeys(clip(line, characters) for line in given))
    count = _fitting(data, lines, budget)
    rest = [f"… {len(lines) - count} more: raise maxTokens"] if count < len(lines) else []
    return data | {name: lines[:count] + rest} if lines else data
