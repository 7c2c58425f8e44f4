"""Chooses the route that serves a request, and finds the function behind it."""

import posixpath
import re
from urllib.parse import unquote

from browserbridge_mcp.features.audit.source import paths
from browserbridge_mcp.features.audit.source.paths import UNKNOWN, Place, Sure
from browserbridge_mcp.features.audit.source.repository import Repository
from browserbridge_mcp.features.audit.source.routes.table import Endpoint, Target

_MAX_TARGET_FILES = 300
_DEFINITIONS = {
    ".go": r"^func (?:\([^()]*+\) )?{}[(\[]",
    ".rb": r"^[ \t]*+def {}\b",
}
_SCRIPT_DEFINITION = (
    r"function\*? {0}\b|(?:const|let|var) {0}\b(?! = require)|exports\.{0} ?="
    r"|^[ \t]++(?:(?:public|static|async) )*+{0} ?(?:\([^()]*+\)[^;\n]*+(?<=\{{)"
    r"|[:=] ?(?:async|\(|f))"
)


class HandlerIndex:
    def __init__(self, repository: Repository, endpoints: list[Endpoint]) -> None:
        self._repository = repository
        self._endpoints = [(paths.anchor(each.path), each) for each in endpoints]
        self._packages: dict[str, list[str]] = {}
        for file in repository.files:
            if file.endswith(".go"):
                self._packages.setdefault(posixpath.dirname(file), []).append(file)

    def find(self, method: str, path: str) -> Place | None:
        requested, text = paths.requested_segments(path), unquote(path)
        fits = []
        for anchor, endpoint in self._endpoints:
            if anchor in text and (fit := _fit(endpoint, requested)):
                methods = endpoint.route.methods
                allows = not methods or method in methods or (method == "HEAD" and "GET" in methods)
                # A catch-all that serves the app's pages does not hide a wrong method.
                is_specific = "{*" not in endpoint.path.replace(UNKNOWN, "")
                same_end = endpoint.path.endswith("/") == path.endswith("/")
                rank = (is_specific, fit[1] != "low", allows, fit[0], bool(methods), same_end)
                fits.append((rank, fit[1], endpoint.route))
        if not fits:
            return None
        rank, sure, route = max(fits, key=lambda each: each[0])
        if any(each[0] == rank and each[2].file != route.file for each in fits):
            sure = "medium" if sure == "high" else "low"
        found = self._definition(route.target) if route.target else None
        return Place(*(found or (route.file, route.line)), sure)

    def _definition(self, target: Target) -> tuple[str, int] | None:
        files = [target.location] if target.location in self._repository.files else []
        if target.location.endswith("/"):
            # The longest end of the import path that is a folder here.
            parts = paths.segments(target.location)
            ends = ("/".join(parts[start:]) for start in range(len(parts) + 1))
            files = next((self._packages[each] for each in ends if each in self._packages), [])
        found = []
        for file in files[:_MAX_TARGET_FILES]:
            pattern = _DEFINITIONS.get(posixpath.splitext(file)[1], _SCRIPT_DEFINITION)
            text = self._repository.read(file)
            if target.name in text:
                expression = re.compile(pattern.format(re.escape(target.name)))
                lines = enumerate(text.split("\n"), 1)
                found += [(file, n) for n, line in lines if expression.search(line[:300])][:1]
        return found[0] if len(found) == 1 else None


def _fit(endpoint: Endpoint, requested: list[str]) -> tuple[float, Sure] | None:
    template = paths.segments(endpoint.path)
    score = paths.fit(template, requested)
    if score is not None:
        # A route that spells out nothing of the path fits too much to be believed.
        is_vague = score < 0 or (score == 0 and endpoint.sure != "high")
        return None if is_vague else (score, endpoint.sure)
    # The router may be mounted where the code does not show, or a proxy may strip a prefix.
    extra = len(requested) - len(template)
    is_proxied = extra == 1 and requested[0] == "api"
    if extra > 0 and (endpoint.sure != "high" or is_proxied):
        score = paths.fit(template, requested[extra:])
        if score and score > 0:
            return score, "medium" if is_proxied or score >= 2 else "low"
    return None
