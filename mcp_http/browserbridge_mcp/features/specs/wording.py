"""The results of specs as lines of text, for a terminal and for a flow's failure."""

from collections import Counter
from collections.abc import Iterable

from browserbridge_mcp.features.specs.spec import Spec, SpecResult
from browserbridge_shared.json_text import dump_json


def summary(results: Iterable[SpecResult]) -> str:
    counts = Counter(result.status for result in results)
    passed, violated, unchecked = counts["passed"], counts["violated"], counts["not_checked"]
    return f"{passed} passed, {violated} violated, {unchecked} not checked"


def explanation(spec: Spec, result: SpecResult) -> list[str]:
    lines = [spec.reason] if result.status == "violated" else []
    lines += [result.detail, *(dump_json(row) for row in result.rows if row)]
    lines += [f"and {result.omitted} more"] if result.omitted else []
    return [line for line in (*lines, spec.stale) if line]
