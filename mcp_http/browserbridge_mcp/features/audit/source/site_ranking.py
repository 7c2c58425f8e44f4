"""Chooses, among the request sites of a repository, the one that made a request."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from browserbridge_mcp.features.audit.source import paths
from browserbridge_mcp.features.audit.source.constants import Constants
from browserbridge_mcp.features.audit.source.paths import Place, Sure
from browserbridge_mcp.features.audit.source.repository import Repository
from browserbridge_mcp.features.audit.source.request_sites import Site
from browserbridge_shared.request_details import CallSite

_ORIGIN = re.compile(r"^(?:[\w{}]++:)?//[^/]*+")
_BASE_SEGMENT = re.compile(r"api|rest|v\d++")
_BASE_NAME = re.compile(r"base|prefix|root|api", re.I)
_KIND_SCORE = {"request": 0.0, "call": -1.0, "mention": -4.0}
# Candidates that score within this of each other cannot be told apart.
_TIE = 0.4
_MAX_TIED = 20
_MAX_FRAMES = 30


@dataclass(slots=True)
class _Candidate:
    site: Site
    score: float
    sure: Sure


class SiteIndex:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        # An anchor, a template, whether the code puts something unknown before it, and its site.
        self._templates: list[tuple[str, str, bool, Site]] = []
        self._bases: set[tuple[str, ...]] = set()
        self._by_name: dict[str, list[str]] = {}
        for file in repository.files:
            self._by_name.setdefault(posixpath.basename(file), []).append(file)

    def add_base(self, name: str, values: list[str]) -> None:
        if _BASE_NAME.search(name):
            self._bases.update(tuple(paths.segments(_template(each)[0])) for each in values)

    def add(self, site: Site, constants: Constants) -> None:
        for address in site.addresses:
            for text in constants.expand(address, site.file):
                template, is_open = _template(text)
                fixed = paths.segments(paths.PARAMETER.sub("/", template))
                # What spells out no more than `/api` is the wrapper that all requests share.
                if " " not in template and not all(map(_BASE_SEGMENT.fullmatch, fixed)):
                    self._templates.append((paths.anchor(template), template, is_open, site))

    def find(
        self, method: str, path: str, stack: Sequence[CallSite], field: str | None
    ) -> Place | None:
        requested, text = paths.requested_segments(path), unquote(path)
        frames = [(_frame_path(frame), frame) for frame in stack[:_MAX_FRAMES]]
        candidates = []
        for anchor, template, is_open, site in self._templates:
            if anchor not in text or (site.methods and method not in site.methods):
                continue
            if candidate := self._fit(site, paths.segments(template), is_open, requested):
                # A trailing slash tells two sites apart, and is a common fault.
                candidate.score += 0.5 * (template.endswith("/") == path.endswith("/"))
                _weigh_method(candidate, method)
                _weigh_stack(candidate, frames)
                candidates.append(candidate)
        if not candidates:
            return self._from_stack(frames)
        candidates.sort(key=lambda each: -each.score)
        tied = [each for each in candidates if candidates[0].score - each.score < _TIE]
        # A bundle that is not minified keeps the names of functions.
        functions = [each.function for _, each in frames if len(each.function) > 2]
        for hint in filter(None, [*functions[:3], field]):
            if len(tied) > 1:
                tied = self._nearest_to(hint, tied[:_MAX_TIED])
        best = tied[0]
        if any(each.site.file != best.site.file for each in tied):
            best.sure = "low"
        elif best.sure == "high" and any(each.site.line != best.site.line for each in tied):
            best.sure = "medium"
        return Place(best.site.file, best.site.line, best.sure)

    def _fit(
        self, site: Site, template: list[str], is_open: bool, requested: list[str]
    ) -> _Candidate | None:
        """The template must fit the end of the path. What comes before it is a base URL."""
        split = len(requested) - len(template)
        fixed = paths.fit(template, requested[split:]) if split >= 0 else None
        if not fixed:
            return None
        base = requested[:split]
        sure: Sure = "high"
        if tuple(base) in self._bases or all(map(_BASE_SEGMENT.fullmatch, base)):
            score = 2 * fixed + 1.9 * len(base)
        elif site.kind == "mention" and not is_open:
            return None
        else:
            score, sure = 2 * fixed - 1 + is_open, "medium" if is_open else "low"
        if site.kind == "mention":
            sure = "low"
        return _Candidate(site, score + _KIND_SCORE[site.kind], sure)

    def _nearest_to(self, hint: str, tied: list[_Candidate]) -> list[_Candidate]:
        """Those with a name in their call, or else near it, or else in their file."""
        name = (re.findall(r"[^\W\d]\w*", hint) or [hint])[-1]
        word = re.compile(rf"\b{re.escape(name)}\b")
        ranks = []
        for each in tied:
            lines, site = self._repository.read(each.site.file).split("\n"), each.site
            windows = (lines[max(site.line - n, 0) : site.last_line] for n in (1, 15, len(lines)))
            ranks.append(sum(bool(word.search("\n".join(window))) for window in windows))
        return [each for each, rank in zip(tied, ranks, strict=True) if rank == max(ranks)]

    def _from_stack(self, frames: list[tuple[str, CallSite]]) -> Place | None:
        """No code spells the path out. The innermost file of several is likely the wrapper."""
        places = []
        for path, frame in frames:
            namesakes = self._by_name.get(posixpath.basename(path), [])
            files = [each for each in namesakes if _is_file(path, each)]
            if len(files) == 1:
                places.append(Place(files[0], frame.line, "low"))
        outer = [each for each in places if each.file != places[0].file]
        return next(iter(outer or places), None)


def _template(address: str) -> tuple[str, bool]:
    path = re.split("[?#]", _ORIGIN.sub("", address))[0]
    rest = re.sub(r"^(?:\{\}|\.{1,2}/)++", "", path)
    return re.sub(r"(?<=/):\w++|%[sd]\b", "{}", rest), rest != path


def _weigh_method(candidate: _Candidate, method: str) -> None:
    if candidate.site.methods:
        candidate.score += 2
        return
    # A wrapper that is told no method most often reads.
    candidate.score += 1.75 * (method == "GET")
    if candidate.sure == "high" and (method != "GET" or candidate.site.kind != "request"):
        candidate.sure = "medium"


def _weigh_stack(candidate: _Candidate, frames: list[tuple[str, CallSite]]) -> None:
    site, best = candidate.site, 0.0
    for path, frame in frames:
        if not _is_file(path, site.file):
            continue
        distance = max(site.line - frame.line, frame.line - site.last_line, 0)
        if frame.mapped and distance <= 1:
            best = max(best, 7.0 - distance)
            candidate.sure = "high"
        else:
            # A development server shifts lines, but keeps their order.
            best = max(best, 2.5 + 2 / (1 + distance / 10))
    candidate.score += best
    if best > 2 and candidate.sure != "high":
        candidate.sure = "medium"


def _frame_path(frame: CallSite) -> str:
    path = re.sub(r"^[\w-]++://[^/]*+", "", re.split("[?#]", frame.url)[0]).replace("\\", "/")
    if "node_modules/" in path:
        return ""
    parts = paths.segments(unquote(path).rpartition("/./")[2])
    return "/" + "/".join(each for each in parts if each not in (".", ".."))


def _is_file(frame_path: str, file: str) -> bool:
    """A server's root may lie below the project's, and a source map's path may start above it."""
    return len(frame_path) > 1 and (
        f"/{file}".endswith(frame_path) or frame_path.endswith(f"/{file}")
    )
