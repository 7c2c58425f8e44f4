"""Relay processes on loopback, and scripted peers that time calls through them."""

import asyncio
import json
import os
import platform
import statistics
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import httpx2
from prometheus_client.parser import text_string_to_metric_families
from rich.console import Console
from rich.table import Table
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed

from bench.goals import exit_with_verdict
from tests.support.processes import BROWSERBRIDGE, Process, free_port

TOKEN = "bench-7c1e94b0a2d85f36"
CAPABILITIES = ["observe", "act", "screenshot", "tabs", "files", "runs", "origins", "scope"]
REQUEST = {
    "type": "perform_action",
    "agent": {"id": "owner", "name": "owner", "scope": "act"},
    "timeoutMs": 5000,
    "deadline": 1_900_000_000_000,
    "steps": [{"action": "click", "ref": "e12"}],
}
_ROUNDS = 20


class Goal(NamedTuple):
    value: float
    most: float
    unit: str

    @property
    def is_met(self) -> bool:
        return self.value <= self.most

    def __str__(self) -> str:
        verdict = "met" if self.is_met else "MISSED"
        return f"{self.value / self.most:.2f} of {self.most:g}{self.unit}: {verdict}"


Row = tuple[str, str, Goal | None]


class Relay:
    def __init__(self, home: Path, **variables: str) -> None:
        home.mkdir(exist_ok=True)
        port = self.port = free_port()
        self.url = f"ws://127.0.0.1:{port}"
        headers = {"Authorization": f"Bearer {TOKEN}"}
        self.http = httpx2.Client(
            base_url=f"http://127.0.0.1:{port}", headers=headers, trust_env=False, timeout=30
        )
        own = {"BROWSERBRIDGE_HOME": str(home), "BROWSERBRIDGE_PAIRING_TOKEN": TOKEN}
        environment = {**own, "WEBSOCKET_PORT": str(port), **variables}
        self.process = Process([*BROWSERBRIDGE, "relay"], home / "relay.log", environment)

    def is_ready(self) -> bool:
        try:
            return self.http.get("/ready").is_success
        except httpx2.TransportError:
            return False

    def metrics(self) -> dict[str, float]:
        """Those with a reason go by it."""
        return {
            sample.labels.get("reason", sample.name.removeprefix("browserbridge_relay_")): (
                sample.value
            )
            for family in text_string_to_metric_families(self.http.get("/metrics").text)
            for sample in family.samples
            if not sample.name.endswith("_created")
        }

    def cpu_seconds(self) -> float:
        return self.metrics()["process_cpu_seconds_total"]

    def resident_kib(self) -> float:
        return self.metrics()["process_resident_memory_bytes"] / 1024

    async def wait_for(self, name: str, value: int, seconds: float = 90) -> None:
        async with asyncio.timeout(seconds):
            while not self.is_ready() or self.metrics()[name] != value:  # noqa: ASYNC110
                await asyncio.sleep(0.25)


@contextmanager
def running(*relays: Relay) -> Iterator[None]:
    try:
        for relay in relays:
            relay.process.start()
        for relay in relays:
            relay.process.wait_until(relay.is_ready, "the relay was ready")
        yield
    finally:
        for relay in relays:
            relay.process.kill()


def frame(payload: dict[str, Any], **fields: Any) -> str:
    return json.dumps({"type": "message", **fields, "payload": payload}, separators=(",", ":"))


def announcement(browser_id: str) -> dict[str, Any]:
    identity = {"label": f"Laptop {browser_id}", "browserName": "Chrome", "profileName": "Work"}
    payload = {"type": "browser_presence_announce", "browserInstanceId": browser_id, **identity}
    return {**payload, "capabilities": CAPABILITIES}


async def open_socket(url: str) -> ClientConnection:
    return await connect(url, proxy=None, compression=None, ping_interval=None)


async def _join(relay: Relay, role: str) -> ClientConnection:
    socket = await open_socket(relay.url)
    await socket.send(frame({"type": "auth", "role": role, "token": TOKEN}))
    assert "auth_success" in str(await socket.recv())
    return socket


class Line:
    """A caller, and a browser that answers it at once."""

    def __init__(self, caller: ClientConnection, browser: ClientConnection, target: str) -> None:
        self._caller, self._browser = caller, browser
        self._request = frame(REQUEST, id="3f9c2a71d04e.1", target={"browserInstanceId": target})
        self.view = ""
        self._answering = asyncio.create_task(self._answer())

    @classmethod
    async def through(cls, near: Relay, far: Relay, browser_id: str) -> "Line":
        known = int(near.metrics()["known_browsers"])
        caller, browser = await _join(near, "mcp"), await _join(far, "extension")
        await browser.recv()
        await browser.send(frame(announcement(browser_id)))
        await near.wait_for("known_browsers", known + 1)
        return cls(caller, browser, browser_id)

    async def call(self) -> float:
        """Microseconds."""
        started = time.perf_counter()
        await self._caller.send(self._request)
        answer = json.loads(await self._caller.recv())
        taken = time.perf_counter() - started
        assert answer["payload"]["data"]["view"] == self.view, answer
        return taken * 1e6

    async def _answer(self) -> None:
        try:
            async for text in self._browser:
                data = {"tabId": 7, "url": "https://shop.example/cart", "view": self.view}
                answer = {"type": "action_result", "ok": True, "data": data}
                await self._browser.send(frame(answer, id=json.loads(text)["id"]))
        except ConnectionClosed:
            return


async def medians(lines: Sequence[Line], calls: int) -> list[float]:
    """In turns, so that a change in the machine's load hits all alike."""
    samples: list[list[float]] = [[] for _ in lines]
    async with asyncio.timeout(120):
        for _ in range(_ROUNDS):
            for line, taken in zip(lines, samples, strict=True):
                taken += [await line.call() for _ in range(calls // _ROUNDS)]
    return [statistics.median(taken) for taken in samples]


def report_and_exit(title: str, rows: list[Row]) -> NoReturn:
    machine = f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}"
    table = Table("Measure", "Figure", "Goal", title=f"{title} ({machine})")
    for measure, figure, goal in rows:
        table.add_row(measure, figure, str(goal or ""))
    Console(width=110).print(table)
    exit_with_verdict({measure: goal.is_met for measure, _, goal in rows if goal})
