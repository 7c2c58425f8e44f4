"""Finds the routes of a document that a path belongs to."""

import re
from collections import Counter
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from urllib.parse import unquote

from browserbridge_mcp.core.results import Json, as_object
from browserbridge_mcp.features.audit.contract.document import Document
from browserbridge_mcp.features.audit.contract.faults import Unreadable
from browserbridge_mcp.features.audit.contract.operations import as_list

_METHODS = ("get", "post", "put", "patch", "delete", "head", "options", "query")
_MIN_SIMILARITY = 0.75
_PREFIX = re.compile(r"^((api|rest|v\d+)/)+")
_PARAMETER = re.compile(r"\{([^{}]*)\}")
# OpenAPI cannot say that a parameter holds slashes, so only its name shows it.
_HOLDS_SLASHES = re.compile(r"\{[^{}]*(path|file|\*|\+)[^{}]*\}", re.IGNORECASE)


@dataclass(frozen=True)
class Route:
    template: str
    item: Json
    segments: list[str]

    @property
    def methods(self) -> list[str]:
        return [method.upper() for method in _METHODS if method in self.item]

    @property
    def specificity(self) -> list[int]:
        """A literal segment goes before a parameter, from the left."""
        return [len(_PARAMETER.sub("", one)) + ("{" not in one) for one in self.segments]

    def values_in(self, segments: list[str], spans: bool) -> dict[str, str] | None:
        """The text of each parameter that is a whole segment, or None for another route's path."""
        count = len(self.segments)
        if count > 1 and len(segments) > count and self._may_span(spans):
            segments = [*segments[: count - 1], "/".join(segments[count - 1 :])]
        if len(segments) != count or not all(map(_fits, self.segments, segments)):
            return None
        pairs = zip(self.segments, segments, strict=True)
        return {name[1:-1]: text for name, text in pairs if _PARAMETER.fullmatch(name)}

    def similarity(self, segments: list[str]) -> float:
        """From 0 to 1. Values do not count, nor a prefix that is missing, doubled or another."""
        own = ["*" if "{" in one else one for one in self.segments]
        # Parameters are paired from the end.
        pairs = zip_longest(reversed(segments), reversed(own))
        given = ["*" if mine == "*" else text for text, mine in pairs if text is not None][::-1]
        path, template = (_PREFIX.sub("", "/".join([*one, ""])) for one in (given, own))
        return SequenceMatcher(None, path, template).ratio()

    def _may_span(self, spans: bool) -> bool:
        return bool((_PARAMETER if spans else _HOLDS_SLASHES).fullmatch(self.segments[-1]))


@dataclass(frozen=True)
class Match:
    route: Route
    values: dict[str, str]


class Routes:
    def __init__(self, document: Document) -> None:
        self.unreadable: list[str] = []
        self._routes: list[Route] = []
        for template, item in as_object(document.content.get("paths")).items():
            try:
                if template.startswith("/"):
                    segments = segments_of(template.partition("?")[0].partition("#")[0])
                    self._routes.append(Route(template, document.follow(item), segments))
            except Unreadable as error:
                self.unreadable.append(f"{template} was left out of the contract: {error}.")
        self._routes.sort(key=lambda route: route.specificity, reverse=True)
        self.bases = _declared_bases(document.content)
        self._first_segments = Counter(one.segments[0] for one in self._routes if one.segments)

    def __len__(self) -> int:
        return len(self._routes)

    def matching(self, path: str, base: str, spans: bool = False) -> list[Match]:
        """The most specific first. With `spans`, any last parameter may hold slashes."""
        if not is_under(path, base):
            return []
        segments = segments_of(path.removeprefix(base))
        found = ((route, route.values_in(segments, spans)) for route in self._routes)
        return [Match(route, values) for route, values in found if values is not None]

    def nearest(self, method: str, path: str, base: str, has_typo: bool) -> tuple[str, str] | None:
        """The template that a path most likely means, and a path of that template.

        Without `has_typo`, only its prefix may differ.
        """
        given = segments_of(path.removeprefix(base))
        routes = [one for one in self._routes if method in one.methods and any(one.specificity)]
        best = max(routes, key=lambda route: route.similarity(given), default=None)
        if best is None or best.similarity(given) < (_MIN_SIMILARITY if has_typo else 1):
            return None
        return base + best.template, base + _PARAMETER.sub("1", best.template)

    def is_near(self, path: str, base: str) -> bool:
        """Whether a path lies where the API is, even if no route has it."""
        if base:
            return is_under(path, base)
        segments = segments_of(path) or [""]
        # Without a prefix that most routes share, the API is everywhere but at the files.
        has_prefix = 2 * max(self._first_segments.values(), default=1) > len(self)
        return segments[0] in self._first_segments or not (has_prefix or "." in segments[-1])

    def base_of(self, paths: set[str], served: set[str]) -> str | None:
        """Where the API is on an origin, if it is there.

        A proxy may have put it under a prefix. Only the `served` paths can show that, as any other
        may be the very fault, and most of those under it must then be the API's.
        """

        def score(base: str, among: set[str]) -> int:
            matches = (match for path in among for match in self.matching(path, base)[:1])
            return sum(any(match.route.specificity) for match in matches)

        prefixes = {"/".join(path.split("/")[:depth]) for path in served for depth in (2, 3)}
        guesses = [
            guess
            for guess in sorted(prefix + base for prefix in prefixes for base in self.bases)
            if 2 * score(guess, served) > sum(is_under(path, guess) for path in served)
        ]
        # The first wins a tie.
        best = max([*self.bases, *guesses], key=lambda base: score(base, paths))
        return best if score(best, paths) else None


def segments_of(path: str) -> list[str]:
    return [unquote(segment) for segment in path.removesuffix("/").split("/")[1:]]


def is_under(path: str, base: str) -> bool:
    return path == base or path.startswith(f"{base}/")


def _fits(template: str, text: str) -> bool:
    """Without a regular expression, which a template with many parameters could make slow."""
    first, *literals = _PARAMETER.split(template)[::2]
    if not literals:
        return text == first
    at = len(first)
    for literal in literals[:-1]:
        if (found := text.find(literal, at + 1)) < 0:
            return False
        at = found + len(literal)
    last = literals[-1]
    return text.startswith(first) and text.endswith(last) and at < len(text) - len(last)


def _declared_bases(content: Json) -> list[str]:
    urls = [str(content.get("basePath") or "")] if "swagger" in content else []
    for server in map(as_object, as_list(content.get("servers"))):
        url = str(server.get("url") or "")
        for name, variable in as_object(server.get("variables")).items():
            url = url.replace(f"{{{name}}}", str(as_object(variable).get("default", "")))
        urls.append(url)
    paths = (re.sub(r"^[^/]*//[^/]*", "", url).strip("/.") for url in urls or [""])
    return list(dict.fromkeys(f"/{path}" if path else "" for path in paths))
