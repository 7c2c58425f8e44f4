"""Whether the memory of the relay and the MCP server stays flat under calls and reconnects.

python -m bench.soak [--calls N] [--reconnects N]

Calls mix both protocol revisions and both kinds of token. With every reconnect of a browser, under
a new id, an HTTP connection comes and goes too. Half the browsers leave without a goodbye.
"""

import argparse
import asyncio
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bench import calls_load as load
from bench.calls_load import Endpoint
from bench.goals import exit_with_verdict
from bench.rig import machine
from browserbridge_shared.limits import MIB
from tests.support.agent_tokens import create_token
from tests.support.bridge import Bridge

STAGES = 10
# From the end of the first stage, which fills the caches, to the end of the last.
GOAL = 1.05


class Soak:
    def __init__(self, bridge: Bridge) -> None:
        self._bridge = bridge
        arguments = {**load.CLICK, "browserInstanceId": "steady"}
        tokens = [bridge.owner_token, create_token(bridge.environment, "soak")]
        self._endpoints = [Endpoint(bridge.mcp_port, each, "act", arguments) for each in tokens]

    async def stage(self, calls: Iterator[int], reconnects: Iterator[int]) -> None:
        async with asyncio.TaskGroup() as group:
            for endpoint in self._endpoints:
                group.create_task(self._call(endpoint, load.REVISIONS[0], calls))
            for endpoint in self._endpoints * 4:
                group.create_task(self._call(endpoint, load.REVISIONS[1], calls))
                group.create_task(self._reconnect(endpoint, reconnects))

    def memory(self) -> dict[str, float]:
        bridge, name = self._bridge, "process_resident_memory_bytes"
        return {
            "relay": load.metric(bridge.relay_port, bridge.pairing_token, name) / MIB,
            "MCP server": load.metric(bridge.mcp_port, bridge.owner_token, name) / MIB,
        }

    async def _call(self, endpoint: Endpoint, revision: str, numbers: Iterator[int]) -> None:
        async with load.bare_client(endpoint, revision) as call:
            for _ in numbers:
                await call()

    async def _reconnect(self, endpoint: Endpoint, numbers: Iterator[int]) -> None:
        for number in numbers:
            peer = await load.join(self._bridge.relay_url, self._bridge.pairing_token, f"b{number}")
            await peer.expect_quiet()
            async with load.bare_client(endpoint, load.REVISIONS[1]) as call:
                await call()
            if number % 2:
                await peer.socket.close()
            else:
                peer.socket.transport.abort()


async def soak(bridge: Bridge, calls: int, reconnects: int) -> dict[str, float]:
    """Each server's growth."""
    run, samples = Soak(bridge), []
    async with load.instant_browser(bridge.relay_url, bridge.pairing_token, "steady"):
        for stage in range(STAGES):
            # Each reconnect makes one of the calls.
            await run.stage(
                iter(range(stage, calls - reconnects, STAGES)),
                iter(range(reconnects * stage // STAGES, reconnects * (stage + 1) // STAGES)),
            )
            samples.append(run.memory())
            done = load.metric(bridge.mcp_port, bridge.owner_token, "browserbridge_mcp_calls_total")
            memory = ", ".join(f"{name} {mib:.1f} MiB" for name, mib in samples[-1].items())
            so_far = reconnects * (stage + 1) // STAGES
            print(f"{done:9,.0f} calls, {so_far:6,} reconnects: {memory}", flush=True)
    return {name: samples[-1][name] / samples[0][name] for name in samples[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=200_000)
    parser.add_argument("--reconnects", type=int, default=20_000)
    options, started_at = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory() as name, Bridge(Path(name), load.HIGH_RATE_LIMIT) as bridge:
        growth = asyncio.run(soak(bridge, options.calls, options.reconnects))
    for server, ratio in growth.items():
        print(f"{server}: {ratio:.3f} times its memory after the first stage (goal: under {GOAL})")
    print(f"{time.monotonic() - started_at:.0f} s on {machine()}")
    exit_with_verdict({f"flat memory, {server}": ratio < GOAL for server, ratio in growth.items()})


if __name__ == "__main__":
    main()
