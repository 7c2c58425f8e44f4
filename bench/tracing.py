"""The time and memory of tracing a repository of 25,000 files, beside one of 2,500.

python -m bench.tracing [--repeats N] [--seed N]
"""

import argparse
import gc
import multiprocessing
import os
import platform
import random
import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from bench.goals import exit_with_verdict
from bench.tracing_repository import Planted, write_repository
from browserbridge_mcp.features.audit.source import scan
from browserbridge_shared.limits import MIB

SIZES = (2500, 25_000)
LOOKUPS = 200
SECONDS_GOAL = 15
MEMORY_GOAL = 200
# How much more a file of the large repository may cost than one of the small, for noise.
GROWTH_GOAL = 1.25


@dataclass(frozen=True)
class Measure:
    scan_seconds: float
    lookup_seconds: float
    start_mib: float
    peak_mib: float
    found: int
    gaps: list[str]


def _peak_mib() -> float:
    """Linux's own figure, since `ru_maxrss` starts from that of the parent process."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def measure(root: Path, planted: list[Planted]) -> Measure:
    # As every `browserbridge` process has it.
    gc.set_threshold(10_000)
    start_mib, started = _peak_mib(), time.perf_counter()
    sources = scan(root)
    sources.as_openapi()
    scanned, found = time.perf_counter(), 0
    for each in planted:
        places = (
            sources.request_site(each.method, each.path),
            sources.handler(each.method, each.path),
        )
        found += [(p.file, p.line) for p in places if p] == [each.request, each.handler]
    lookups = time.perf_counter() - scanned
    return Measure(scanned - started, lookups, start_mib, _peak_mib(), found, sources.gaps)


def _row(size: int, repeats: int, seed: int) -> tuple[float, float, bool]:
    """Prints a row. Returns the seconds, the peak memory and whether all was read and found."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        planted = random.Random(seed).sample(write_repository(root, size, seed), LOOKUPS)
        sizes = [each.stat().st_size for each in root.rglob("*") if each.is_file()]
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            runs = [pool.apply(measure, (root, planted)) for _ in range(repeats)]
    seconds = statistics.median(each.scan_seconds for each in runs)
    lookup = statistics.median(each.lookup_seconds for each in runs) / LOOKUPS
    peak, found = max(each.peak_mib for each in runs), min(each.found for each in runs)
    print(
        f"| {len(sizes):,} | {sum(sizes) / MIB:.0f} MiB | {seconds:.2f} s | {lookup * 1000:.1f} ms "
        f"| {runs[0].start_mib:.0f} MiB | {peak:.0f} MiB | {found} of {LOOKUPS} |"
    )
    gaps = {gap for each in runs for gap in each.gaps}
    for gap in gaps:
        print(gap)
    return seconds, peak, found == LOOKUPS and not gaps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| Files | Size | Scan | One lookup | Memory before | Peak memory | Found |")
    print("|--:|--:|--:|--:|--:|--:|--:|")
    small, large = (_row(size, arguments.repeats, arguments.seed) for size in SIZES)
    exit_with_verdict(
        {
            "every file read, and every site and handler found": small[2] and large[2],
            "time": large[0] <= SECONDS_GOAL,
            "time for each file": large[0] / SIZES[1] <= GROWTH_GOAL * small[0] / SIZES[0],
            "memory": large[1] <= MEMORY_GOAL,
        }
    )


if __name__ == "__main__":
    main()
