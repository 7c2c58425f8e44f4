"""The Markdown tables of docs/development/benchmarks.md."""

from collections.abc import Iterable, Mapping, Sequence

from bench.peers.entrants import OURS
from bench.peers.hard_pages import Verdict
from bench.peers.jobs.run import Outcome, Outcomes
from bench.peers.rows import JOBS, Row, done_by_all


def markdown(header: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    rule = "|---|" + "--:|" * (len(header) - 1)
    lines = [f"| {' | '.join(cells)} |" for cells in [header, *body]]
    return "\n".join([lines[0], rule, *lines[1:]])


def ratio_text(ratio: float) -> str:
    return f"{ratio:.{3 if ratio < 0.1 else 2}f}×"  # noqa: RUF001


def figures_table(rows: Sequence[Row]) -> str:
    """The rows with a goal, and then the others in a table of their own."""

    def figure(row: Row, name: str | None) -> str:
        if name not in row.figures:
            return "failed" if name else ""
        # Of the jobs, those that failed have a table of their own.
        failed = row.failures.get(name) if row.task != JOBS else 0
        return f"{row.figures[name]:,.0f}" + (f" ({failed} failed)" if failed else "")

    def cells(row: Row) -> list[str]:
        peer = [row.best_peer or "", figure(row, row.best_peer)]
        ratio = "" if row.ratio is None else ratio_text(row.ratio)
        return [f"{row.task}, {row.unit}", figure(row, OURS), *peer, ratio]

    def goal(row: Row) -> str:
        bound = f"{row.limit:,}" if row.limit else f"{row.goal:g}×"  # noqa: RUF001
        if row.is_met and not row.limit and row.ratio is None:
            return bound
        return f"{bound}, {'met' if row.is_met else 'missed'}"

    header = ["Work", "Ours", "Best peer", "Its figure", "Ratio"]
    with_goal = [[*cells(row), goal(row)] for row in rows if row.goal or row.limit]
    others = [cells(row) for row in rows if not (row.goal or row.limit)]
    both = [([*header, "Goal"], with_goal), (header, others)]
    return "\n\n".join(markdown(*table) for table in both if table[1])


def jobs_table(outcomes: Outcomes) -> str:
    def cell(tries: Sequence[Outcome]) -> str:
        if failed := [each for each in tries if not each.is_done]:
            return failed[0].verdict.lower()
        return f"{sum(each.calls for each in tries)} / {sum(each.tokens for each in tries):,}"

    names, counted = list(next(iter(outcomes.values()))), done_by_all(outcomes)
    body = [[job, *(cell([each]) for each in by.values())] for job, by in outcomes.items()]
    totals = [cell([by[name] for by in counted]) for name in names]
    total = [f"**The {len(counted)} that all did**", *totals]
    return markdown(["Calls / tokens", *names], [*body, total])


def false_successes(verdicts: Mapping[str, Mapping[str, Verdict]]) -> dict[str, int]:
    names = next(iter(verdicts.values()), {})
    return {name: sum(by[name] == "false success" for by in verdicts.values()) for name in names}


def verdicts_table(verdicts: Mapping[str, Mapping[str, Verdict]]) -> str:
    counts = false_successes(verdicts)
    header = ["Tool", f"False successes on {len(verdicts)} pages"]
    return markdown(header, ([name, str(count)] for name, count in counts.items()))


def sizes_table(sizes: Mapping[str, Mapping[str, int]]) -> str:
    views = list(next(iter(sizes.values())))
    totals = {view: sum(page[view] for page in sizes.values()) for view in views}
    pages = {**sizes, "**All**": totals}
    return markdown(
        ["Page", *views], ([name, *(f"{n:,}" for n in by.values())] for name, by in pages.items())
    )
