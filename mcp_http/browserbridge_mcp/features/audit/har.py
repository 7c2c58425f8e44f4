"""Recorded requests as a HAR 1.2 file, with a placeholder wherever a value was."""

import json
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from browserbridge_shared.evidence import SeenRequest
from browserbridge_shared.request_details import Header, RequestDetails, Shape

Json = dict[str, Any]

REDACTED = "<redacted>"

_UNKNOWN_SIZE = -1
_FORM_TYPES = ("application/x-www-form-urlencoded", "multipart/form-data")
_ABOUT = (
    "Redacted: values are placeholders. Sizes, HTTP versions and response headers were not "
    "recorded. Each request's whole time is under wait."
)


def har_of(requests: Sequence[SeenRequest], page_url: str, notes: Sequence[str] = ()) -> Json:
    """`notes` say what the recording lacks."""
    pages: list[Json] = []
    entries = []
    ordered = sorted(requests, key=lambda request: request.at)
    has_loads = any(map(_loads_page, ordered))
    for request in ordered:
        if _loads_page(request):
            pages.append(_page(len(pages), request.redirected_to or request.url, request.at))
        elif not pages:
            # Its load was not recorded, so its address is known only if the tab still shows it.
            pages.append(_page(0, "" if has_loads else page_url, request.at))
        entries.append({"pageref": pages[-1]["id"], **_entry(request)})
    log = {
        "version": "1.2",
        "creator": {"name": "BrowserBridge", "version": version("browserbridge")},
        "pages": pages,
        "entries": entries,
        "comment": " ".join([_ABOUT, *notes]),
    }
    return {"log": log}


def _loads_page(request: SeenRequest) -> bool:
    return request.resource == "document" and not request.held


def _page(index: int, url: str, at: int) -> Json:
    return {
        "id": f"page_{index + 1}",
        "title": _without_values(url),
        "startedDateTime": _date(at),
        "pageTimings": {},
    }


def _entry(request: SeenRequest) -> Json:
    details = request.details or RequestDetails()
    milliseconds = request.duration_ms or 0
    extras = {
        "_held": request.held,
        "_operation": request.operation,
        "_stack": [site.to_wire() for site in details.stack],
        "comment": _fate(request),
    }
    return {
        "startedDateTime": _date(request.at),
        "time": milliseconds,
        "request": _request(request, details),
        "response": _response(request, details),
        "cache": {},
        "timings": {"send": 0, "wait": milliseconds, "receive": 0},
        "_resourceType": request.resource,
        **_present(extras),
    }


def _fate(request: SeenRequest) -> str:
    fates = {
        "A dry run held this request, so it was never sent.": request.held,
        "Its site has no grant, so little more than the origin is known.": request.withheld,
        "It had not ended.": request.duration_ms is None and not request.held,
        "It was redirected, and the response is the last one.": request.redirected_to,
    }
    return " ".join(fate for fate, applies in fates.items() if applies)


def _request(request: SeenRequest, details: RequestDetails) -> Json:
    headers = [_pair(each.name, _header_value(each, details)) for each in details.headers or []]
    extras = {"postData": _post_data(details), "comment": _gaps(details)}
    return {
        "method": request.method,
        "url": _without_values(request.url),
        "httpVersion": "",
        "cookies": [_pair(name, REDACTED) for name in details.cookies or []],
        "headers": headers,
        "queryString": _parameters(details.query),
        "headersSize": _UNKNOWN_SIZE,
        "bodySize": 0 if details.has_body is False else _UNKNOWN_SIZE,
        **_present(extras),
    }


def _header_value(header: Header, details: RequestDetails) -> str:
    if header.name == "content-type" and details.content_type:
        return details.content_type
    scheme = header.scheme.title() if header.scheme not in (None, "other") else ""
    return f"{scheme} {'<blank>' if header.blank else REDACTED}".lstrip()


def _gaps(details: RequestDetails) -> str:
    parts = {
        "headers": details.headers,
        "cookies": details.cookies,
        "query": details.query,
        "body": False if details.has_body is False else details.body,
    }
    unseen = ", ".join(name for name, part in parts.items() if part is None)
    is_partial = details.partial or _is_partial(details.query) or _is_partial(details.body)
    gaps = {
        f"Not recorded: {unseen}.": unseen,
        "Some names or items are left out.": is_partial,
        "The site's service worker might have added headers.": details.bypassed_worker,
        "The body is not valid JSON.": details.invalid_json,
    }
    return " ".join(gap for gap, applies in gaps.items() if applies)


def _is_partial(shape: Shape | None) -> bool:
    if shape is None:
        return False
    return shape.partial or any(map(_is_partial, [*shape.fields.values(), *shape.items]))


def _post_data(details: RequestDetails) -> Json | None:
    if not details.has_body:
        return None
    mime_type, body = details.content_type or "", details.body
    if body and body.type == "object" and mime_type in _FORM_TYPES:
        return {"mimeType": mime_type, "params": _parameters(body)}
    text = json.dumps(_example(body), ensure_ascii=False) if body else REDACTED
    return {"mimeType": mime_type, "text": text}


def _parameters(shape: Shape | None) -> list[Json]:
    fields = shape.fields if shape else {}
    return [
        _pair(name, f"<{value.type}>")
        for name, field in fields.items()
        for value in field.items or [field]
    ]


def _example(shape: Shape) -> Any:
    if shape.type == "object":
        return {name: _example(field) for name, field in shape.fields.items()}
    if shape.type == "array":
        return [_example(item) for item in shape.items]
    return None if shape.type == "null" else f"<{shape.type}>"


def _response(request: SeenRequest, details: RequestDetails) -> Json:
    if request.snippet:
        body = {"text": request.snippet, "comment": "Only its beginning, redacted."}
    else:
        shape = f" Its shape: {request.received}" if request.received else ""
        body = {"comment": f"Not recorded.{shape}"}
    extras = {
        "_error": None if request.held else request.error,
        "_requestId": request.request_id,
        "comment": None if request.status else "No response was seen.",
    }
    return {
        "status": request.status or 0,
        "statusText": "",
        "httpVersion": "",
        "cookies": [],
        "headers": [],
        "content": {"size": 0, "mimeType": details.response_type or "x-unknown", **body},
        "redirectURL": _without_values(request.redirected_to or ""),
        "headersSize": _UNKNOWN_SIZE,
        "bodySize": _UNKNOWN_SIZE,
        **_present(extras),
    }


def _without_values(url: str) -> str:
    """A file is passed on to others, so it loses also the values that an agent may see."""
    address, mark, query = url.partition("?")
    names = [pair.partition("=")[0] for pair in query.split("&") if "=" in pair]
    redacted = address + mark + "&".join(f"{name}={REDACTED}" for name in names)
    # A URI has no stray percent sign, and no character such as the mask.
    return quote(re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", redacted), safe="%/:?#@!$&'()*+,;=[]")


def _pair(name: str, value: str) -> Json:
    return {"name": name, "value": value}


def _present(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value}


def _date(epoch_ms: int) -> str:
    return datetime.fromtimestamp(epoch_ms / 1000, UTC).isoformat(timespec="milliseconds")
