"""The results of specs as lines of text, for a terminal and for a flow's failure."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from browserbridge_mcp.features.facts.predicates import TabSnapshot
from browserbridge_mcp.features.specs.spec import Spec, SpecResult
from browserbridge_shared.json_text import dump_json

_MAX_REFS = 20


def summary(results: Iterable[SpecResult], only_here: bool = False) -> str:
    counts = Counter("left" if only_here and one.is_elsewhere else one.status for one in results)
    passed, violated, unchecked = counts["passed"], counts["violated"], counts["not_checked"]
    left_out = f", {counts['left']} left out as about other pages" if counts["left"] else ""
    return f"{passed} passed, {violated} violated, {unchecked} not checked{left_out}"


def described_refs(rows: list[dict[str, Any]], tab: TabSnapshot) -> dict[str, str]:
    parts = {part.ref: part for part in tab.elements}

    def describe(ref: str) -> str:
        around = (parts[one] for one in (ref, parts[ref].container) if one in parts)
        return " in ".join(f"{part.role} {dump_json(part.name[:60])}" for part in around)

    values = (value for row in rows for value in row.values() if isinstance(value, str))
    refs = list(dict.fromkeys(value for value in values if value in parts))
    return {ref: describe(ref) for ref in refs[:_MAX_REFS]}


def explanation(spec: Spec, result: SpecResult) -> list[str]:
    lines = [spec.reason] if result.status == "violated" else []
    lines += [result.detail, *(dump_json(row) for row in result.rows if row)]
    lines += [f"and {result.omitted} more"] if result.omitted else []
    lines += [f"{ref} is {what}" for ref, what in result.refs.items()]
    return [line for line in (*lines, spec.stale) if line]
