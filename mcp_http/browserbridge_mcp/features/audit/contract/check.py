"""Judges requests by the contract, and weighs each fault by what the server answered."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import get_args
from urllib.parse import urlsplit

from browserbridge_mcp.core.results import as_object
from browserbridge_mcp.features.audit.contract.document import Document
from browserbridge_mcp.features.audit.contract.faults import Fault, Sureness, Unreadable
from browserbridge_mcp.features.audit.contract.inputs import MASK, Inputs
from browserbridge_mcp.features.audit.contract.operations import Expectation, expectation_of
from browserbridge_mcp.features.audit.contract.routes import Match, Routes, is_under
from browserbridge_shared.evidence import SeenRequest

# Whether the repository has a handler for a method and a path.
HasHandler = Callable[[str, str], bool]

_CONFIRMING = {
    "missing_auth": (401, 403),
    "wrong_auth": (401, 403),
    "unknown_route": (404, 405),
    "wrong_method": (404, 405),
    "missing_field": (400, 422),
    "wrong_type": (400, 415, 422),
}
_ID = re.compile(rf"(?<=/)(\d+|[\da-f-]{{20,}}|{MASK})(?=/|$)", re.IGNORECASE)


@dataclass
class Judgement:
    request: SeenRequest
    # The route's template, or else the path with `*` for each id.
    route: str
    # The path as the back end sees it.
    path: str
    is_checked: bool = True
    # The contract has a route for its path.
    is_listed: bool = False
    # Of a route that an unknown path resembles.
    meant_path: str | None = None
    faults: list[tuple[Fault, Sureness]] = field(default_factory=list)
    # How it differs from the contract, though the server took it.
    tolerated: str | None = None
    # Why a part of it could not be checked.
    gap: str | None = None

    @property
    def sent_path(self) -> str:
        return _path_of(self.request)


class Contract:
    def __init__(self, document: Document, origin: str | None, has_handler: HasHandler) -> None:
        """`origin` is where the document came from, or else where its API is most likely."""
        self._document, self._origin, self._has_handler = document, origin, has_handler
        self.routes = Routes(document)

    def judge(self, requests: Sequence[SeenRequest]) -> list[Judgement]:
        by_origin = defaultdict(list)
        for request in requests:
            by_origin[origin_of(request.url)].append(request)
        bases = {origin: self._base_on(origin, some) for origin, some in by_origin.items()}
        return [self._judge(one, bases[origin_of(one.url)]) for one in requests]

    def _base_on(self, origin: str, requests: list[SeenRequest]) -> str | None:
        paths = {_path_of(one) for one in requests}
        base = self.routes.base_of(paths, {_path_of(one) for one in requests if _is_served(one)})
        return self.routes.bases[0] if base is None and origin == self._origin else base

    def _judge(self, request: SeenRequest, base: str | None) -> Judgement:
        path = _path_of(request)
        judgement = Judgement(request, _ID.sub("*", path), path)
        if base is None:
            judgement.is_checked = False
            return judgement
        judgement.path = self._behind_proxy(path, base)
        matches = self.routes.matching(path, base)
        if not matches and _is_served(request):
            matches = self.routes.matching(path, base, spans=True)
        try:
            self._judge_by(judgement, matches, base)
        except (Unreadable, RecursionError) as error:
            cause = error if isinstance(error, Unreadable) else "a schema contains itself"
            judgement.is_checked, judgement.gap = False, f"the contract is unusable here: {cause}"
        return judgement

    def _behind_proxy(self, path: str, base: str) -> str:
        is_added = base not in self.routes.bases and is_under(path, base)
        return path.removeprefix(base) if is_added else path

    def _judge_by(self, judgement: Judgement, matches: list[Match], base: str) -> None:
        request = judgement.request
        inputs = Inputs(self._document, request)
        method = "GET" if request.method == "HEAD" else request.method

        def expected(match: Match) -> Expectation:
            listed = method if method in match.route.methods else match.route.methods[0]
            return expectation_of(self._document, match.route.item, listed)

        matches = [match for match in matches if match.route.methods]
        # /orders/archive is not a path of /orders/{id}, if an id is a number.
        fitting = [one for one in matches if not inputs.path_faults(expected(one), one.values)]
        own = [one for one in fitting or matches if method in one.route.methods]
        if not (own or fitting):
            self._judge_unlisted(judgement, base)
            return
        match = (own or fitting)[0]
        judgement.route, judgement.is_listed = base + match.route.template, True
        if own:
            faults = inputs.faults(expected(match), match.values)
            faults += _refused_credentials(request, expected(match), faults)
            if inputs.unseen:
                judgement.gap = f"the browser did not show {' or '.join(inputs.unseen)}"
            elif inputs.has_unjudged_body and not faults:
                judgement.gap = "the contract does not name the body's fields"
        else:
            problem = f"This route takes {', '.join(match.route.methods)}."
            faults = [Fault("wrong_method", problem)]
        operation = match.route.item[(method if own else match.route.methods[0]).lower()]
        stated = as_object(operation).get("x-sure")
        for fault in faults:
            self._weigh(judgement, fault, stated if stated in ("medium", "low") else "high")

    def _judge_unlisted(self, judgement: Judgement, base: str) -> None:
        request, path = judgement.request, _path_of(judgement.request)
        is_near, is_served = self.routes.is_near(path, base), _is_served(request)
        is_refused = request.status in _CONFIRMING["unknown_route"]
        # An app's own routes often resemble those of its API, above all beside a declared base.
        has_typo = is_near or is_refused
        may_be_meant = not is_served and (has_typo or not base)
        nearest = (
            self.routes.nearest(request.method, path, base, has_typo) if may_be_meant else None
        )
        judgement.faults = [(one, "medium") for one in _refused_credentials(request, None, [])]
        # Beside its API, an app has pages, assets and routes of its own.
        if not is_near and not (nearest and request.resource == "fetch"):
            judgement.is_checked = False
            if request.status == 405:
                judgement.faults = [(Fault("wrong_method", "The server refused it."), "medium")]
        elif is_served:
            judgement.tolerated = "the contract has no such route."
        elif self._has_handler(request.method, judgement.path):
            judgement.is_checked, judgement.gap = False, "it has a handler, but is not documented"
        else:
            problem = "No route has this path."
            if nearest:
                problem += f" The nearest is {nearest[0]}."
                judgement.meant_path = self._behind_proxy(nearest[1], base)
            is_ruled_out = is_near and not self._document.content.get("x-incomplete")
            level: Sureness = get_args(Sureness)[2 - is_refused - is_ruled_out]
            judgement.faults = [(Fault("unknown_route", problem), level)]

    def _weigh(self, judgement: Judgement, fault: Fault, stated: Sureness) -> None:
        request = judgement.request
        if request.status in _CONFIRMING[fault.kind]:
            judgement.faults.append((fault, "high"))
        elif fault.is_doubtful:
            return
        elif fault.kind == "missing_auth" and request.details and request.details.bypassed_worker:
            problem = f"{fault.problem} The site's service worker may add it."
            judgement.faults.append((replace(fault, problem=problem), "low"))
        elif not _is_accepted(request):
            # A server may well take a credential that its document does not name.
            level: Sureness = "medium" if fault.kind == "missing_auth" else "high"
            judgement.faults.append((fault, max(level, stated, key=get_args(Sureness).index)))
        elif fault.kind in ("missing_field", "wrong_type"):
            judgement.faults.append((fault, "low"))
        else:
            judgement.tolerated = f"the contract says: {fault.problem}"


def is_api_call(request: SeenRequest) -> bool:
    """A script's request, or a form's write."""
    is_write = request.method not in ("GET", "HEAD")
    is_call = request.resource in ("fetch", "stream") or is_write
    return is_call and request.method != "OPTIONS" and not request.withheld


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def _path_of(request: SeenRequest) -> str:
    return urlsplit(request.url).path


def _is_served(request: SeenRequest) -> bool:
    """A route answered it. A single-page app's server gives its page for any other path."""
    is_page = request.details is not None and request.details.response_type == "text/html"
    is_fallback = is_page and request.status == 200 and request.resource == "fetch"
    # A 5xx may be a proxy's.
    return (request.status or 500) < 500 and request.status not in (404, 405) and not is_fallback


def _is_accepted(request: SeenRequest) -> bool:
    return _is_served(request) and (request.status or 0) < 400


def _refused_credentials(
    request: SeenRequest, expected: Expectation | None, faults: list[Fault]
) -> list[Fault]:
    """Only the server knows whether a credential's value is right."""
    security = expected.security if expected else []
    if any(fault.kind.endswith("_auth") for fault in faults):
        return []
    # With a user's token, a 403 is about their rights. With a key, it is about the key.
    keys = [one for schemes in security for one in schemes if one.type == "apiKey"]
    is_key = len(security) == 1 and any(one.security_scheme_in != "cookie" for one in keys)
    if request.status != 401 and not (request.status == 403 and is_key):
        return []
    if any(security):
        return [Fault("wrong_auth", "The server refused the credential.")]
    # A sign-in form gets a 401 for a wrong password.
    if request.details and request.details.has_body:
        return []
    return [Fault("missing_auth", "The server asks for a credential that the contract omits.")]
