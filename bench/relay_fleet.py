"""One node with a fleet of idle browsers: their cost, a call among them, and a restart.

The idle ones are paired, so that each connection takes a lookup in the store. A second node
only hears of them, which shows what a browser costs every other node of a cluster.

python -m bench.relay_fleet [--browsers N] [--calls N]
"""

import argparse
import asyncio
import sys
import tempfile
import time
from pathlib import Path

import uvloop
from sqlalchemy import insert

from bench.relay_idlers import paired_id, paired_token
from bench.relay_rig import TOKEN, Goal, Line, Relay, Row, medians, report_and_exit, running
from browserbridge_relay.authentication import space_name
from browserbridge_relay.store import open_store, pairings
from browserbridge_shared import limits
from browserbridge_shared.credentials import secret_hash
from browserbridge_shared.settings import Settings
from tests.support.nats import Nats
from tests.support.processes import Process

FEW = 10


async def store_pairings(database_url: str, count: int) -> None:
    rows = [
        {
            "space": space_name(TOKEN),
            "browser_id": paired_id(number),
            "token_hash": secret_hash(paired_token(number)),
        }
        for number in range(count)
    ]
    store = open_store(Settings(relay_database_url=database_url))
    await store.write("pairings", lambda connection: connection.execute(insert(pairings), rows))
    store.close()


def idlers(relay: Relay, count: int) -> Process:
    command = [sys.executable, "-m", "bench.relay_idlers", str(relay.port), str(count)]
    root = {"PYTHONPATH": str(Path(__file__).parents[1])}
    return Process(command, relay.process.log.with_name("idlers.log"), root)


async def cost_of_idling(full: Relay, other: Relay, fleet: Process, count: int) -> list[Row]:
    nodes = (full, other)
    empty = [node.resident_kib() for node in nodes]
    fleet.start()
    await other.wait_for("known_browsers", count)
    before = [node.cpu_seconds() for node in nodes]
    await asyncio.sleep(limits.KEEPALIVE_SECONDS)
    rows = []
    for node, place, kib, cpu in zip(nodes, ("its", "another"), empty, before, strict=True):
        share = (node.cpu_seconds() - cpu) / limits.KEEPALIVE_SECONDS
        each = (node.resident_kib() - kib) / count
        goal = Goal(each, 40, " KiB") if node is full else None
        rows += [
            (f"Memory per browser on {place} node", f"{each:.1f} KiB", goal),
            (f"CPU of {place} node, all idle", f"{share:.1%} of a core", None),
        ]
    assert full.metrics()["browsers"] == count
    return [("Memory of an empty node", f"{empty[0] / 1024:.0f} MiB", None), *rows]


async def calls_among(small: Relay, full: Relay, calls: int) -> list[Row]:
    await small.wait_for("browsers", FEW - 1)
    lines = [await Line.through(relay, relay, "busy") for relay in (small, full)]
    few, many = await medians(lines, calls)
    return [
        (f"p50 of a call, {FEW} online", f"{few:.0f} µs", None),
        ("p50, all online", f"{many:.0f} µs ({many / few:.2f}x)", Goal(many / few, 1.2, "x")),
    ]


async def restart(full: Relay, count: int) -> Row:
    started = time.monotonic()
    full.process.stop()
    full.process.start()
    await full.wait_for("browsers", count, seconds=120)
    taken = time.monotonic() - started
    return ("From SIGTERM until all are back", f"{taken:.1f} s", Goal(taken, 60, " s"))


async def measure(folder: Path, buses: list[Nats], count: int, calls: int) -> list[Row]:
    database_url = f"sqlite:///{folder}/shared.sqlite"
    await store_pairings(database_url, count)
    small, full, other = (
        Relay(
            folder / name,
            BROWSERBRIDGE_RELAY_DATABASE_URL=database_url,
            BROWSERBRIDGE_NATS_URL=nats.url,
        )
        for name, nats in [("small", buses[0]), ("full", buses[1]), ("other", buses[1])]
    )
    few, fleet = idlers(small, FEW - 1), idlers(full, count)
    try:
        with running(small, full, other):
            few.start()
            return [
                *await cost_of_idling(full, other, fleet, count),
                *await calls_among(small, full, calls),
                await restart(full, count),
            ]
    finally:
        few.kill()
        fleet.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--browsers", type=int, default=10_000)
    parser.add_argument("--calls", type=int, default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Nats() as one, Nats() as two:
        rows = uvloop.run(measure(Path(folder), [one, two], options.browsers, options.calls))
    report_and_exit(f"{options.browsers:,} idle browsers", rows)


if __name__ == "__main__":
    main()
