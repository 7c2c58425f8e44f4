"""A round trip through one relay node and through two, beside a bare `websockets` forwarder's.

python -m bench.relay [--calls N]
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import uvloop

from bench.relay_rig import Goal, Line, Relay, Row, medians, open_socket, report_and_exit, running
from tests.support.nats import Nats
from tests.support.processes import Process, free_port, is_listening

VIEWS = {
    "an action's answer": "e12 button Add [pressed]",
    "a 4 KiB view": 'e12 link "Order 1042, shipped"\n' * 132,
}


async def measure(bare_url: str, single: Relay, near: Relay, far: Relay, calls: int) -> list[Row]:
    lines = [
        Line(await open_socket(bare_url), await open_socket(bare_url), "a"),
        await Line.through(single, single, "a"),
        await Line.through(near, far, "a"),
    ]
    rows: list[Row] = []
    for name, view in VIEWS.items():
        for line in lines:
            line.view = view
        before = [relay.cpu_seconds() for relay in (single, near, far)]
        bare, routed, crossing = await medians(lines, calls)
        one, first, second = (
            (relay.cpu_seconds() - earlier) / calls * 1e6
            for relay, earlier in zip((single, near, far), before, strict=True)
        )
        ratio = routed / bare
        rows += [
            (f"p50, bare forwarder, {name}", f"{bare:.0f} µs", None),
            (f"p50, one node, {name}", f"{routed:.0f} µs ({ratio:.2f}x)", Goal(ratio, 1.5, "x")),
            ("p50, two nodes", f"{crossing:.0f} µs ({crossing / bare:.2f}x)", None),
            ("CPU per call, one node", f"{one:.0f} µs", None),
            ("CPU per call, two nodes, without NATS's", f"{first:.0f} + {second:.0f} µs", None),
        ]
    far.process.kill()
    killed_at = time.monotonic()
    await near.wait_for("known_browsers", 0)
    taken = time.monotonic() - killed_at
    return [*rows, ("A killed node's browser is gone", f"{taken:.1f} s", Goal(taken, 10, " s"))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=10_000)
    calls = parser.parse_args().calls
    with tempfile.TemporaryDirectory() as temporary, Nats() as nats:
        folder, port = Path(temporary), free_port()
        cluster = {
            "BROWSERBRIDGE_NATS_URL": nats.url,
            "BROWSERBRIDGE_RELAY_DATABASE_URL": f"sqlite:///{folder}/shared.sqlite",
        }
        single = Relay(folder / "single")
        near, far = Relay(folder / "near", **cluster), Relay(folder / "far", **cluster)
        command = [sys.executable, "-m", "bench.relay_forwarder", str(port)]
        bare = Process(command, folder / "bare.log", {"PYTHONPATH": str(Path(__file__).parents[1])})
        bare.start()
        try:
            bare.wait_until(lambda: is_listening(port), "the forwarder listened")
            with running(single, near, far):
                rows = uvloop.run(measure(f"ws://127.0.0.1:{port}", single, near, far, calls))
        finally:
            bare.kill()
    report_and_exit("A round trip", rows)


if __name__ == "__main__":
    main()
