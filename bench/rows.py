"""Whether one step reads every row of an AG Grid, and at what cost. Run `python -m bench.rows`.

Other numbers of rows can be given as arguments.
"""

import csv
import io
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from bench.goals import exit_with_verdict
from bench.rig import OFFLINE, machine
from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.grids import ag_grid, orders, read_all
from tests.support.site import Site
from tests.support.steps import step
from tests.support.tabs import Tabs
from tests.support.tokens import count_tokens

SIZES = (5000, 50_000)
TOKEN_GOAL = 1.3
# How much more a row of the largest grid may cost than one of the smallest, for noise.
GROWTH_GOAL = 1.25
SAMPLE_SECONDS = 0.5


@dataclass(frozen=True)
class Measure:
    rows: int
    is_exact: bool
    tokens: int
    csv_tokens: int
    calls: int
    seconds: float
    added_mib: float


def resident_mib(profile: Path) -> float:
    """Of the processes that run this browser's pages and its extension."""
    kib = 0
    for process in Path("/proc").glob("[0-9]*"):
        # A process may end at any moment, and one that has ended reports no memory.
        with suppress(OSError, IndexError):
            command = (process / "cmdline").read_bytes()
            if bytes(profile) in command and b"--type=renderer" in command:
                kib += int((process / "status").read_text().split("RssAnon:")[1].split()[0])
    return kib / 1024


@contextmanager
def sampling_memory(profile: Path) -> Iterator[list[float]]:
    samples, done = [resident_mib(profile)], threading.Event()
    if not samples[0]:
        raise RuntimeError("The browser's processes were not found in /proc.")

    def sample() -> None:
        while not done.wait(SAMPLE_SECONDS):
            samples.append(resident_mib(profile))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield samples
    finally:
        done.set()
        sampler.join()


def measure(count: int) -> Measure:
    """In a background tab of a new browser, with the default budget for each result."""
    table = orders(count)
    with tempfile.TemporaryDirectory() as folder, Site() as site, Bridge(Path(folder)) as bridge:
        presets = unattended(bridge, site.grants)
        browser = Chromium(Path(folder, "browser"), presets, site.start_url, flags=[OFFLINE])
        with browser, bridge.agent() as agent:
            browser.wait_online(agent)
            tab = Tabs(agent, site, browser).open(site.page(ag_grid(table)), background=True)
            tab.act(step("wait", table[1][0]))
            with sampling_memory(browser.profile) as memory:
                read = read_all(agent, tab)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(table)
    print(read.summary, file=sys.stderr)
    return Measure(
        rows=count,
        is_exact=read.rows == table and "read to the end" in read.summary,
        tokens=sum(map(count_tokens, read.results)),
        # The tokenizer refuses a text this long, and joins nothing across these lines.
        csv_tokens=sum(map(count_tokens, text.getvalue().splitlines(keepends=True))),
        calls=len(read.results),
        seconds=read.seconds,
        added_mib=max(memory) - memory[0],
    )


def main() -> None:
    print(f"{machine()}\n")
    print("| Rows | Exact | Tokens | Of the CSV's | Calls | Step, s | Peak memory added, MiB |")
    print("|---|---|---|---|---|---|---|")
    goals, measures = {}, []
    for count in sorted(map(int, sys.argv[1:])) or SIZES:
        measures.append(one := measure(count))
        ratio = one.tokens / one.csv_tokens
        print(
            f"| {count:,} | {'yes' if one.is_exact else 'no'} | {one.tokens:,} | {ratio:.2f} "
            f"| {one.calls:,} | {one.seconds:.1f} | {one.added_mib:.0f} |",
            flush=True,
        )
        goals[f"{count} exact rows"] = one.is_exact
        goals[f"tokens for {count} rows"] = ratio <= TOKEN_GOAL
    small, large = measures[0], measures[-1]
    allowed = large.rows / small.rows * GROWTH_GOAL
    goals["time grows no faster than the rows"] = large.seconds <= small.seconds * allowed
    goals["memory grows no faster than the rows"] = large.added_mib <= small.added_mib * allowed
    exit_with_verdict(goals)


if __name__ == "__main__":
    main()
