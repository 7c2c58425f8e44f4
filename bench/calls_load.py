"""Load for an MCP server: a client and a browser that take little of the machine themselves."""

import asyncio
import contextlib
import json
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass

import httpx2
from prometheus_client.parser import text_string_to_metric_families

from tests.support.wire_peer import Json, WirePeer

REVISIONS = ["2025-11-25", "2026-07-28"]
# The limit is checked as ever, and never met.
HIGH_RATE_LIMIT = {"BROWSERBRIDGE_CALLS_PER_MINUTE": "100000000"}
CLICK = {"steps": [{"action": "click", "text": "Pay"}]}

# Makes one call, and fails unless it succeeded.
Caller = Callable[[], Awaitable[None]]


@dataclass(frozen=True)
class Endpoint:
    port: int
    token: str
    tool: str
    arguments: Json


@contextlib.asynccontextmanager
async def bare_client(endpoint: Endpoint, revision: str) -> AsyncIterator[Caller]:
    """One kept connection, and the same bytes for every call."""
    params: Json = {"name": endpoint.tool, "arguments": endpoint.arguments}
    if revision != REVISIONS[0]:
        params["_meta"] = {
            "io.modelcontextprotocol/protocolVersion": revision,
            "io.modelcontextprotocol/clientCapabilities": {},
        }
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    lines = [
        "POST /mcp HTTP/1.1",
        "Host: 127.0.0.1",
        f"Authorization: Bearer {endpoint.token}",
        "Accept: application/json, text/event-stream",
        "Content-Type: application/json",
        f"Content-Length: {len(body)}",
        f"MCP-Protocol-Version: {revision}",
        "Mcp-Method: tools/call",
        f"Mcp-Name: {endpoint.tool}",
    ]
    request = "\r\n".join([*lines, "", body]).encode()
    reader, writer = await asyncio.open_connection("127.0.0.1", endpoint.port)

    async def call() -> None:
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        (length,) = re.findall(rb"content-length: (\d+)", head)
        answer = await reader.readexactly(int(length))
        assert rb"{\"ok\":true" in answer, answer

    with contextlib.closing(writer):
        yield call


async def join(url: str, token: str, browser_id: str) -> WirePeer:
    peer = await WirePeer.open(url)
    await peer.authenticate("extension", token)
    await peer.receive()
    await peer.send({"type": "browser_presence_announce", "browserInstanceId": browser_id})
    return peer


@contextlib.asynccontextmanager
async def instant_browser(url: str, token: str, browser_id: str) -> AsyncIterator[None]:
    """Answers every request as a click that worked."""
    peer = await join(url, token, browser_id)
    await peer.expect_quiet()
    data = {"tabId": 1, "url": "https://shop.example/", "effects": {}, "delta": "+ Paid"}

    async def serve() -> None:
        async for text in peer.socket:
            answer = {"type": "action_result", "ok": True, "data": data}
            await peer.send({**answer, "now": int(time.time() * 1000)}, json.loads(text)["id"])

    async def keep_alive() -> None:
        while True:
            await asyncio.sleep(20)
            await peer.send({"type": "extension_keepalive"})

    async with peer.socket, asyncio.TaskGroup() as group:
        tasks = [group.create_task(serve()), group.create_task(keep_alive())]
        yield
        for task in tasks:
            task.cancel()


def metric(port: int, token: str, name: str) -> float:
    """The sum over its labels."""
    response = httpx2.get(
        f"http://127.0.0.1:{port}/metrics",
        headers={"Authorization": f"Bearer {token}"},
        trust_env=False,
        verify=False,
        timeout=30,
    )
    families = text_string_to_metric_families(response.raise_for_status().text)
    values = [each.value for family in families for each in family.samples if each.name == name]
    assert values, f"There is no metric {name}."
    return sum(values)
