"""Measures BrowserBridge beside its peers. Prints Markdown tables, and writes JSON and a chart."""

import argparse
import json
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path

from bench.goals import exit_with_verdict
from bench.peers import tables, tasks
from bench.peers.chart import chart
from bench.peers.entrants import OURS, SETTINGS, our_entrant, peer_entrant
from bench.peers.hard_pages import verdicts
from bench.peers.hops import hop_tables
from bench.peers.jobs.run import chosen_jobs, play_jobs
from bench.peers.pages import pages_to_read
from bench.peers.rows import job_rows, rows_of, scale_rows
from bench.peers.scale import look_times
from bench.peers.sizes import view_sizes
from bench.rig import machine, running_rig

HERE = Path(__file__).parent
TASKS = {
    "tools": tasks.tool_lists,
    "looks": tasks.looks,
    "clicks": tasks.clicks,
    "form": tasks.forms,
    "table": tasks.table,
}
PARTS = [*TASKS, "hard", "sizes", "hops", "scale", "jobs"]
STARTED = time.monotonic()


def note(text: str) -> None:
    print(f"{time.monotonic() - STARTED:4.0f} s  {text}", file=sys.stderr, flush=True)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    add = parser.add_argument
    add("folder", nargs="?", type=Path, help="saved .html pages; without it, generated ones")
    add("--only", nargs="+", choices=PARTS, default=PARTS, help="run these parts alone")
    names = [setting.name for setting in SETTINGS]
    add("--peers", nargs="*", choices=names, default=names, metavar="NAME", help=f"of {names}")
    add("--job", nargs="+", default=["*"], metavar="PATTERN", help="of the jobs, these alone")
    add("--quick", action="store_true", help="a quarter of the rounds")
    add("--out", type=Path, default=HERE / "results", help="for results.json and chart.svg")
    add("--show", action="store_true", help="print each call and the start of its result")
    given = parser.parse_args()
    if given.folder and not any(given.folder.glob("*.html")):
        parser.error(f"{given.folder} holds no .html file")
    if not chosen_jobs(given.job):
        parser.error("--job matches none of the jobs in bench/peers/jobs/chosen.py")
    return given


def main() -> None:
    given = arguments()
    given.out.mkdir(parents=True, exist_ok=True)
    parts = [part for part in PARTS if part in given.only]
    pages = pages_to_read(given.folder)
    # Closed rather than exited, or each MCP session would wrap a failure in a group of its own.
    with closing(ExitStack()) as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        note("Starting BrowserBridge")
        rig = stack.enter_context(running_rig())
        entrants = [our_entrant(rig)]
        for number, setting in enumerate(SETTINGS):
            if setting.name in given.peers and set(parts) & {*TASKS, "hard"}:
                note(f"Starting {setting.name}")
                peer = peer_entrant(setting, rig.site, folder / str(number))
                entrants.append(stack.enter_context(peer))
        course = tasks.Course(rig.site, entrants, pages, note, given.show, given.quick)

        def begins(part: str) -> bool:
            if part in parts:
                note(f"Part {parts.index(part) + 1} of {len(parts)}: {part}")
            return part in parts

        for part, task in TASKS.items():
            if begins(part):
                task(course)
        judged = verdicts(course) if begins("hard") else {}
        sizes = view_sizes(rig, pages) if begins("sizes") else {}
        hops = hop_tables(rig.site, folder / "hops") if begins("hops") else ""
        scale = look_times(rig) if begins("scale") else {}
    jobs = play_jobs(given.job, given.peers, note, given.show) if begins("jobs") else {}

    rows = [*rows_of(course.samples), *scale_rows(scale), *job_rows(jobs)]
    printed = [
        machine(),
        rows and tables.figures_table(rows),
        jobs and tables.jobs_table(jobs),
        judged and tables.verdicts_table(judged),
        sizes and tables.sizes_table(sizes),
        hops,
    ]
    print(*filter(None, printed), sep="\n\n")
    results = {
        "machine": machine(),
        "peers": json.loads((HERE / "package.json").read_text())["dependencies"],
        "rows": [asdict(row) | {"ratio": row.ratio} for row in rows],
        "jobs": jobs,
        "hardPages": judged,
        "sizes": sizes,
        "hops": hops,
        "scale": scale,
        "samples": course.samples,
    }
    (given.out / "results.json").write_text(json.dumps(results, indent=1, default=asdict))
    (given.out / "chart.svg").write_text(chart(rows, tables.false_successes(judged), machine()))
    note(f"Wrote results.json and chart.svg to {given.out}")
    goals = {f"{row.task}, {row.unit}": row.is_met for row in rows}
    exit_with_verdict(goals | {"no false success": not tables.false_successes(judged).get(OURS)})


if __name__ == "__main__":
    main()
