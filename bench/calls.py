"""MCP calls that reach a scripted browser, against calls to the official SDK's no-op tool.

python -m bench.calls [--seconds S] [--turns N] [--postgresql]

Ours is `act` with one click, through the MCP server and the relay. Client, browser and servers
share the machine. The three take turns, and each figure is the median of its turns.
"""

import argparse
import asyncio
import contextlib
import statistics
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from pathlib import Path

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from rich.console import Console
from rich.table import Table

from bench import calls_load as load
from bench.calls_load import Caller, Endpoint
from bench.goals import exit_with_verdict
from bench.rig import machine
from tests.support.agent_tokens import create_token
from tests.support.bridge import Bridge
from tests.support.extension_build import ROOT
from tests.support.postgres import Postgres
from tests.support.processes import Process, free_port, is_listening

CONNECTIONS = 16
GOAL = 0.5

Connect = Callable[[Endpoint, str], contextlib.AbstractAsyncContextManager[Caller]]


@contextlib.asynccontextmanager
async def official_client(endpoint: Endpoint, revision: str) -> AsyncIterator[Caller]:
    headers = {"Authorization": f"Bearer {endpoint.token}"}
    async with httpx2.AsyncClient(headers=headers, trust_env=False, verify=False) as http:
        url = f"http://127.0.0.1:{endpoint.port}/mcp"
        transport = streamable_http_client(url, http_client=http)
        mode = "legacy" if revision == load.REVISIONS[0] else "auto"
        async with Client(transport, mode=mode, validate_tool_results=False) as client:
            assert client.protocol_version == revision

            async def call() -> None:
                result = await client.call_tool(endpoint.tool, endpoint.arguments)
                assert not result.is_error, result

            yield call


class Contestant:
    """`processes` are the port and metrics token of each server that a call passes."""

    def __init__(self, name: str, endpoint: Endpoint, processes: list[tuple[int, str]]) -> None:
        self.name = name
        self._endpoint = endpoint
        self._processes = processes

    async def turn(self, connect: Connect, revision: str, seconds: float) -> list[float]:
        """Calls a second, and then each process's CPU time for a call, in µs."""
        count = 0

        async def repeat(call: Caller, until: float) -> None:
            nonlocal count
            while time.perf_counter() < until:
                await call()
                count += 1

        async with contextlib.AsyncExitStack() as stack:
            calls = [
                await stack.enter_async_context(connect(self._endpoint, revision))
                for _ in range(CONNECTIONS)
            ]
            await asyncio.gather(*(call() for call in calls))
            cpu_before, started_at = self._cpu_seconds(), time.perf_counter()
            await asyncio.gather(*(repeat(call, started_at + seconds) for call in calls))
            rate = count / (time.perf_counter() - started_at)
            spans = zip(cpu_before, self._cpu_seconds(), strict=True)
            return [rate, *((after - before) / count * 1e6 for before, after in spans)]

    def _cpu_seconds(self) -> list[float]:
        return [load.metric(*each, "process_cpu_seconds_total") for each in self._processes]


async def compare(
    bridge: Bridge, reference_port: int, seconds: float, turns: int
) -> dict[str, bool]:
    """Prints the table, and says of each of our rows whether it met the goal."""
    ours = [(bridge.mcp_port, bridge.owner_token), (bridge.relay_port, bridge.pairing_token)]
    tokens = {"owner": bridge.owner_token, "agent": create_token(bridge.environment, "bench")}
    noop = Endpoint(reference_port, bridge.owner_token, "noop", {})
    contestants = [Contestant("SDK no-op", noop, [(reference_port, "none")])] + [
        Contestant(f"{name} token", Endpoint(bridge.mcp_port, token, "act", load.CLICK), ours)
        for name, token in tokens.items()
    ]
    columns = ["client", "revision", "call", "calls/s", f"ratio (goal {GOAL})"]
    table = Table(*columns, "CPU µs a call: server + relay", title=machine())
    clients: dict[str, Connect] = {"official": official_client, "bare": load.bare_client}
    goals = {}
    async with load.instant_browser(bridge.relay_url, bridge.pairing_token, "instant"):
        for client, connect in clients.items():
            for revision in load.REVISIONS:
                results = [
                    [await each.turn(connect, revision, seconds) for each in contestants]
                    for _ in range(turns)
                ]
                reference_rate = statistics.median(turn[0][0] for turn in results)
                for contestant, own in zip(contestants, zip(*results, strict=True), strict=True):
                    rate, *cpu = map(statistics.median, zip(*own, strict=True))
                    figures = [f"{rate:.0f}", f"{rate / reference_rate:.2f}"]
                    costs = " + ".join(f"{each:.0f}" for each in cpu)
                    table.add_row(client, revision, contestant.name, *figures, costs)
                    if contestant is not contestants[0]:
                        name = f"{client} client, {revision}, {contestant.name}"
                        goals[name] = rate / reference_rate >= GOAL
                table.add_section()
    Console(width=120).print(table)
    return goals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=2, help="of each turn")
    parser.add_argument("--turns", type=int, default=5)
    parser.add_argument("--postgresql", action="store_true", help="as one of several servers")
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        settings = dict(load.HIGH_RATE_LIMIT)
        if options.postgresql:
            settings["BROWSERBRIDGE_DATABASE_URL"] = stack.enter_context(Postgres()).new_database()
        bridge, port = stack.enter_context(Bridge(folder, settings)), free_port()
        command = [sys.executable, "-m", "bench.calls_reference", str(port)]
        reference = Process(command, folder / "reference.log", {"PYTHONPATH": str(ROOT)})
        reference.start()
        stack.callback(reference.stop)
        reference.wait_until(lambda: is_listening(port), "it listened")
        goals = asyncio.run(compare(bridge, port, options.seconds, options.turns))
    exit_with_verdict(goals)


if __name__ == "__main__":
    main()
