"""The engine's process: a job as JSON on standard input, its rows or an error on standard output.

It starts for each query, so it imports nothing heavy.
"""

import json
import math
import sys

import mangle  # type: ignore[import-untyped]

from browserbridge_mcp.features.facts.literals import from_literal, to_literal
from browserbridge_mcp.features.facts.resource_limits import limit_resources


def main() -> None:
    job = json.loads(sys.stdin.buffer.read())
    limit_resources(job["memoryBytes"], job["seconds"])
    facts = "".join(
        f"{predicate}({', '.join(map(to_literal, row))}).\n"
        for predicate, rows in job["facts"].items()
        for row in rows
    )
    try:
        found = mangle.Program(facts + job["source"]).query(job["answer"])
    except MemoryError:
        raise
    # A panic is no `Exception`.
    except BaseException as error:
        json.dump(
            {"error": from_literal(str(error)).replace(job["answer"], "the query")[:300]},
            sys.stdout,
        )
        return
    rows = sorted(([_plain(value) for value in row] for row in found), key=_order)
    named = [dict(zip(job["variables"], row, strict=True)) for row in rows[: job["limit"]]]
    json.dump({"rows": _fitting(named, job["resultBytes"]), "count": len(rows)}, sys.stdout)


def _plain(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return from_literal(str(value))


def _order(row: list[object]) -> list[tuple[int, float, str]]:
    """Numbers by size, then refs by number, then text."""

    def place(value: object) -> tuple[int, float, str]:
        if isinstance(value, int | float):
            return 0, value, ""
        text = str(value)
        return (1, len(text), text) if text[:1] == "e" and text[1:].isdigit() else (2, 0, text)

    return [place(value) for value in row]


def _fitting(rows: list[dict[str, object]], budget: int) -> list[dict[str, object]]:
    for index, row in enumerate(rows):
        text = json.dumps(row, ensure_ascii=False, separators=(",", ":"))
        budget -= len(text.encode(errors="surrogatepass")) + 1
        if budget < 0:
            return rows[:index]
    return rows


if __name__ == "__main__":
    main()
