"""Whether a request carried the credentials that its operation asks for."""

import re

from openapi_pydantic import SecurityScheme

from browserbridge_mcp.features.audit.contract.faults import Fault
from browserbridge_shared.request_details import RequestDetails

_MAX_NAMED = 3


class NotSeen(Exception):
    """The browser did not show the part of the request that a credential would be in."""


def credential_faults(security: list[list[SecurityScheme]], sent: RequestDetails) -> list[Fault]:
    """Nothing if any one alternative is met, and else the faults of the nearest."""
    attempts, is_unsure = [], False
    for schemes in security:
        try:
            attempts.append([fault for one in schemes if (fault := scheme_fault(one, sent))])
        except NotSeen:
            is_unsure = True
    if not security or [] in attempts:
        return []
    if is_unsure:
        raise NotSeen
    # What was sent wrongly shows which alternative the page meant.
    nearest = min(attempts, key=lambda faults: (faults[0].kind != "wrong_auth", len(faults)))
    if len(attempts) > 1 and nearest[0].kind == "missing_auth":
        names = [" and ".join(map(describe, schemes)) for schemes in security]
        more = f", or one of {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
        problem = f"Needs {' or '.join(names[:_MAX_NAMED])}{more}."
        return [Fault("missing_auth", problem, nearest[0].field)]
    return nearest


def describe(scheme: SecurityScheme) -> str:
    if scheme.type == "apiKey":
        place = {"query": "query parameter", "cookie": "cookie"}
        return f"the {place.get(scheme.security_scheme_in or '', 'header')} {scheme.name}"
    return f"Authorization: {_http_scheme(scheme).capitalize()}"


def scheme_fault(scheme: SecurityScheme, sent: RequestDetails) -> Fault | None:
    if scheme.type == "apiKey":
        return _key_fault(scheme, sent)
    if scheme.type == "mutualTLS" or sent.headers is None:
        raise NotSeen
    needs, field = f"Needs {describe(scheme)}", "authorization"
    header = next((one for one in sent.headers if one.name == field), None)
    if header is None:
        return Fault("missing_auth", f"{needs}.", field)
    if header.scheme != _http_scheme(scheme):
        given = f"the scheme {header.scheme.capitalize()}" if header.scheme else "no scheme"
        return Fault("wrong_auth", f"{needs}, but has {given}.", field)
    return Fault("wrong_auth", f"{needs}, but its token is unset.", field) if header.blank else None


def _key_fault(scheme: SecurityScheme, sent: RequestDetails) -> Fault | None:
    place, name = scheme.security_scheme_in or "header", scheme.name or ""
    # For each name, whether its value is blank.
    places = {
        "header": sent.headers and {one.name: one.blank for one in sent.headers},
        "query": sent.query and {key: one.empty for key, one in sent.query.fields.items()},
        "cookie": sent.cookies and dict.fromkeys(sent.cookies, False),
    }
    found, needs = places.get(place), f"Needs {describe(scheme)}"
    key = name.lower() if place == "header" else name
    if found and key in found:
        return (
            Fault("wrong_auth", f"{needs}, but its value is unset.", name) if found[key] else None
        )
    if found is None or (place == "query" and sent.query and sent.query.partial):
        raise NotSeen
    for other, names in places.items():
        for given in names or ():
            if _plain(given) == _plain(name):
                return Fault("wrong_auth", f"{needs}, but has {given} in the {other}.", name)
    return Fault("missing_auth", f"{needs}.", name)


def _http_scheme(scheme: SecurityScheme) -> str:
    """OAuth and OpenID Connect send bearer tokens."""
    return (scheme.scheme or "bearer").lower()


def _plain(name: str) -> str:
    return re.sub(r"^x[-_]|[-_]", "", name.lower())
