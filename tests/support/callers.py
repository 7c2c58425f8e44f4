"""The official MCP client on each transport, with calls that a test can cancel."""

from collections.abc import AsyncIterator, Iterator
from concurrent.futures import Future
from contextlib import asynccontextmanager, contextmanager
from typing import Any, Literal, Protocol

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CallToolResult

from tests.support.agent import CALL_SECONDS
from tests.support.bridge import Bridge
from tests.support.processes import BROWSERBRIDGE, clean_environment

# In a session the client posts `notifications/cancelled`. On revision 2026-07-28 it hangs up.
Way = Literal["session", "2026-07-28", "stdio"]


class Start(Protocol):
    def __call__(self, tool: str, /, **arguments: Any) -> Future[CallToolResult]:
        """Cancelling the future cancels the call."""


@contextmanager
def caller(bridge: Bridge, way: Way) -> Iterator[Start]:
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(_connect(bridge, way)) as client,
    ):
        yield lambda tool, /, **arguments: portal.start_task_soon(client.call_tool, tool, arguments)


@asynccontextmanager
async def _connect(bridge: Bridge, way: Way) -> AsyncIterator[Client]:
    if way == "stdio":
        command, *arguments = [*BROWSERBRIDGE, "mcp", "--stdio"]
        environment = clean_environment(bridge.environment)
        server = StdioServerParameters(command=command, args=arguments, env=environment, cwd="/")
        async with Client(server) as client:
            yield client
        return
    headers = {"Authorization": f"Bearer {bridge.owner_token}"}
    async with httpx2.AsyncClient(headers=headers, timeout=CALL_SECONDS, trust_env=False) as http:
        transport = streamable_http_client(bridge.mcp_url, http_client=http)
        async with Client(transport, mode="legacy" if way == "session" else "auto") as client:
            yield client
