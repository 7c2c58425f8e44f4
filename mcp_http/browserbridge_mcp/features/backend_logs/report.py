"""What the logs say about a request, as a few lines of evidence within a budget."""

import asyncio
from functools import partial

from browserbridge_mcp.features.backend_logs.log import LogUnavailable, TimeWindow
from browserbridge_mcp.features.backend_logs.match import Match, MatchKind
from browserbridge_mcp.features.backend_logs.matching import find
from browserbridge_mcp.features.backend_logs.sources import Source
from browserbridge_mcp.features.redaction.log_lines import redact
from browserbridge_shared.evidence import SeenRequest
from browserbridge_shared.json_text import dump_json

_UNAVAILABLE_BYTES = 110
_MAX_LINE_BYTES = 300
_MIN_LINE_BYTES = 50


def window_of(request: SeenRequest, clock_offset_ms: int, now: float) -> TimeWindow:
    start = (request.at - clock_offset_ms) / 1000
    if request.duration_ms is not None:
        end = start + request.duration_ms / 1000
    else:
        end = start if request.error else now
    return TimeWindow(start, end)


async def backend_lines(
    sources: list[Source], request: SeenRequest, window: TimeWindow, budget: int
) -> list[str]:
    """Gives lines of evidence that take at most `budget` bytes as a JSON list."""
    matches: list[tuple[str, Match]] = []
    unavailable: list[str] = []

    async def search(source: Source) -> Match | LogUnavailable | None:
        try:
            return await source.examine(window, partial(find, request=request, window=window))
        except LogUnavailable as reason:
            return reason

    for source, found in zip(sources, await asyncio.gather(*map(search, sources)), strict=True):
        if isinstance(found, Match):
            matches.append((source.name, found))
        elif found:
            unavailable.append(f"{source.name} ({found})")

    gaps = [f"backend log unavailable: {', '.join(unavailable)}"] if unavailable else []
    gaps = _fit(gaps, min(budget, _UNAVAILABLE_BYTES) if matches else budget)
    lines = _describe(matches)
    if not matches and len(unavailable) < len(sources):
        surely = "surely " if request.beside_others else ""
        lines = [f"backend log: no line {surely}matches this request"]
    return _fit(lines, budget - sum(map(_cost, gaps))) + gaps


def _describe(matches: list[tuple[str, Match]]) -> list[str]:
    """Lists the causes, most reliable first, and then the best line that names the request."""
    ranked = sorted(
        matches, key=lambda pair: (not pair[1].cause, list(MatchKind).index(pair[1].kind))
    )
    lines = [
        f"backend {name}, {match.kind}: {redact(match.cause or match.line)}"
        for name, match in ranked
    ]
    for name, match in ranked[:1]:
        if match.cause and match.cause not in match.line and not match.line.startswith("{"):
            lines.append(f"backend {name}: {redact(match.line)}")
        elif match.is_tangled:
            lines.append(f"backend {name}: requests failed together, so no cause is sure")
    return lines


def _fit(lines: list[str], budget: int) -> list[str]:
    fitted = []
    for line in lines:
        most = min(budget, _MAX_LINE_BYTES)
        if _cost(line) > most:
            if most < _MIN_LINE_BYTES:
                break
            line = line[:most]
            while _cost(f"{line}…") > most:
                line = line[:-1]
            line += "…"
        fitted.append(line)
        budget -= _cost(line)
    return fitted


def _cost(line: str) -> int:
    return len(dump_json(line).encode()) + 1
