"""Which requests a condition may be about, and what is not known of them.

A page has many requests that no spec is about. One that is unfinished, withheld or dropped puts a
spec in doubt only if the conditions on the same `Id` do not rule it out.
"""

from browserbridge_mcp.features.facts.predicates import host_and_path
from browserbridge_mcp.features.facts.uses import Use
from browserbridge_shared.evidence import SeenRequest

BODY_PREDICATES = ("sent", "received", "operation", "empty", "failed_body")

_OF_THE_RESPONSE = ("failed", "duration", "redirected", "empty", "failed_body", "received")
_NEVER_ENDING = ("websocket", "stream", "media")
_ONLY_FETCHED = ("script", "stylesheet", "image", "font", "media")
_INCIDENTAL = ("beacon", "image", "font", "media", "other")


def is_under_way(request: SeenRequest) -> bool:
    is_over = request.duration_ms is not None or request.error is not None
    return not is_over and request.resource not in _NEVER_ENDING


def may_concern(use: Use, request: SeenRequest) -> bool:
    host, path = host_and_path(request.url)
    flags = {
        "incidental": request.incidental or request.resource == "beacon",
        "withheld": request.withheld,
        "pending": is_under_way(request),
    }
    return (
        not any(is_set and use.excludes(flag) for flag, is_set in flags.items())
        and use.allows("request", "Method", request.method)
        and use.allows("resource", "Kind", request.resource)
        and use.allows("host", "Host", host)
        and (bool(request.withheld) or use.allows("request", "Path", path))
    )


def what_is_unknown(use: Use, request: SeenRequest) -> str | None:
    """If the condition needs something of this request that was not seen."""
    name = use.atom.predicate
    if name in BODY_PREDICATES and request.resource not in ("fetch", "document", "beacon"):
        return None
    needs_status = name == "failed" or (name == "request" and use.decides("Status"))
    host, path = host_and_path(request.url)
    if is_under_way(request):
        is_needed = request.status is None and (needs_status or name == "request_id")
        if is_needed or name in _OF_THE_RESPONSE:
            return (
                f"{request.method} {path[:100] or host} has not ended. Check again, or leave "
                "such requests out with !pending(Id)."
            )
    needs_details = (
        name in (*BODY_PREDICATES, "request_id", "redirected")
        or (name == "request" and use.decides("Path"))
        or (name == "url" and use.decides("Url"))
        or (needs_status and request.status is None and request.error is None)
    )
    if request.withheld and needs_details:
        return (
            f"A request to {host[:100]} is withheld. Grant that site, or leave such requests out "
            "with !withheld(Id)."
        )
    if _lacks_body(use, request):
        return (
            f"{request.method} {path[:100]} has no {name} fact, as its body was empty, not read or "
            "not JSON. If the spec is not about it, name the Path that you mean."
        )
    return None


def _lacks_body(use: Use, request: SeenRequest) -> bool:
    status = request.status or 0
    has_data = request.resource == "fetch" and status not in (0, 204) and request.method != "HEAD"
    match use.atom.predicate:
        case "sent":
            is_write = request.method in ("POST", "PUT", "PATCH")
            return is_write and request.sent is None and use.decides("Shape")
        case "received":
            return has_data and request.received is None and use.decides("Shape")
        case "failed_body":
            return status >= 400 and request.snippet is None and use.decides("Text")
    return False


def minds_dropped(use: Use, kind: str) -> bool:
    """`kind` is a key of `Coverage.dropped_until`."""
    group, _, detail = kind.partition(":")
    lowest = _lowest_status(use)
    if lowest >= 400 or use.terms("failed", "Id") or use.terms("failed_body", "Id"):
        return group == "failures" and not (detail.isdecimal() and int(detail) < lowest)
    if detail in _INCIDENTAL and use.excludes("incidental"):
        return False
    if group != "requests" or not use.allows("resource", "Kind", detail):
        return False
    is_write = not use.allows("request", "Method", "GET")
    has_body = any(use.terms(name, "Id") for name in BODY_PREDICATES)
    return not (detail in _ONLY_FETCHED and (is_write or has_body))


def _lowest_status(use: Use) -> float:
    statuses = use.terms("request", "Status")
    floors = [
        atom.terms[1]
        for atom in use.rule.body
        if atom.predicate in ("=", ">", ">=") and atom.terms[0].variables
        if atom.terms[0] in statuses
    ]
    numbers = (float(term.source) for term in (*statuses, *floors) if term.kind == "number")
    return max(numbers, default=0)
