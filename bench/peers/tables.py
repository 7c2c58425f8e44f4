"""The Markdown tables of docs/development/benchmarks.md."""

from collections.abc import Iterable, Mapping, Sequence

from bench.peers.hard_pages import Verdict
from bench.peers.rows import Row


def markdown(header: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    rule = "|---|" + "--:|" * (len(header) - 1)
    lines = [f"| {' | '.join(cells)} |" for cells in [header, *body]]
    return "\n".join([lines[0], rule, *lines[1:]])


def ratio_text(ratio: float) -> str:
    return f"{ratio:.{3 if ratio < 0.1 else 2}f}×"  # noqa: RUF001


def figures_table(rows: Sequence[Row], names: Sequence[str]) -> str:
    def cell(row: Row, name: str) -> str:
        if name not in row.figures:
            return "failed"
        figure = f"{row.figures[name]:,.0f}"
        figure = f"**{figure}**" if row.figures[name] == min(row.figures.values()) else figure
        return f"{figure} ({row.failures[name]} failed)" if row.failures[name] else figure

    def standing(row: Row) -> list[str]:
        if row.ratio is None:
            return ["", f"{row.goal:g}"]
        return [ratio_text(row.ratio), f"{row.goal:g}, {'met' if row.is_met else 'missed'}"]

    return markdown(
        ["Task", *names, "To the best peer", "Goal"],
        (
            [f"{row.task}, {row.unit}", *(cell(row, name) for name in names), *standing(row)]
            for row in rows
        ),
    )


def false_successes(verdicts: Mapping[str, Mapping[str, Verdict]]) -> dict[str, int]:
    names = next(iter(verdicts.values()), {})
    return {name: sum(by[name] == "false success" for by in verdicts.values()) for name in names}


def verdicts_table(verdicts: Mapping[str, Mapping[str, Verdict]]) -> str:
    counts = false_successes(verdicts)
    body = [
        [page, *(f"**{each}**" if each == "false success" else each for each in by.values())]
        for page, by in verdicts.items()
    ]
    total = ["**False successes**", *(f"**{count}**" for count in counts.values())]
    return markdown(["Page", *counts], [*body, total])


def sizes_table(sizes: Mapping[str, Mapping[str, int]]) -> str:
    views = list(next(iter(sizes.values())))
    totals = {view: sum(page[view] for page in sizes.values()) for view in views}
    pages = {**sizes, "**All**": totals}
    return markdown(
        ["Page", *views], ([name, *(f"{n:,}" for n in by.values())] for name, by in pages.items())
    )


def times_table(title: str, times: Mapping[str, float]) -> str:
    return markdown([title, "ms"], ([what, f"{ms:,.0f}"] for what, ms in times.items()))
