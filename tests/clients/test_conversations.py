"""Which conversation the browser is told of, for each way in."""

import asyncio
import logging
import subprocess

import pytest

from browserbridge import AsyncClient, Client
from tests.clients.test_stdio import HELLO, Piped, exits, variables
from tests.support.processes import BROWSERBRIDGE, clean_environment
from tests.support.servers import OWNER_TOKEN

__all__ = ["exits"]

OBSERVE = {"jsonrpc": "2.0", "id": 1, "method": "observe"}
ACCEPT = {"Accept": "application/json, text/event-stream"}


def conversations(browser):
    return [request["agent"].get("conversation") for request in browser.requests]


async def test_each_mcp_session_is_one_and_outlives_a_restart(stack, browser, caplog):
    async with stack.client("legacy") as one, stack.client("legacy") as two:
        await one.call_tool("observe", {})
        await two.call_tool("observe", {})
        await stack.server.restart()
        await one.read_resource("browser://page/current")
    first, second, third = conversations(browser)
    assert first and second and first != second and third == first
    warnings = [r for r in caplog.records if r.levelno >= logging.WARNING]
    assert not [record.getMessage() for record in warnings if record.name.startswith("mcp.")]


async def test_only_initialize_hands_out_a_session(stack):
    async def session_from(method, params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        response = await stack.http.post("/mcp", json=message, headers=ACCEPT)
        assert response.status_code == 200
        return response.headers.get("mcp-session-id")

    session = await session_from("initialize", HELLO)
    assert session
    assert await session_from("tools/call", {"name": "initialize"}) is None
    for method in ("GET", "DELETE"):
        headers = ACCEPT | {"Mcp-Session-Id": session}
        assert (await stack.http.request(method, "/mcp", headers=headers)).status_code == 405


async def test_callers_that_cannot_be_told_apart_have_none(stack, browser):
    await stack.call("observe")
    await stack.http.post("/rpc", json=OBSERVE)
    environment = clean_environment(variables(stack.settings, MCP_HTTP_AUTH_TOKEN=OWNER_TOKEN))
    command = await asyncio.create_subprocess_exec(
        *BROWSERBRIDGE, "call", "observe", env=environment, cwd="/", stdout=subprocess.DEVNULL
    )
    assert await asyncio.wait_for(command.wait(), 60) == 0
    assert conversations(browser) == [None, None, None]


async def test_a_header_names_one(stack, browser):
    await stack.http.post("/rpc", json=OBSERVE, headers={"BrowserBridge-Conversation": "payroll"})
    for header in ("BrowserBridge-Conversation", "Mcp-Session-Id"):
        for name in ("two words", "x" * 201):
            refusal = await stack.http.post("/rpc", json=OBSERVE, headers={header: name})
            assert refusal.status_code == 400
            assert header.lower() in refusal.json()["error"]["message"].lower()
    assert conversations(browser) == ["payroll"]


async def test_each_python_client_is_one(stack, browser):
    server = (stack.settings.mcp_url, OWNER_TOKEN)
    with Client(*server) as client:
        await asyncio.to_thread(client.observe)
        await asyncio.to_thread(client.observe)
    for conversation in (True, "payroll", False):
        async with AsyncClient(*server, conversation=conversation) as other:
            await other.observe()
    first, again, second, *rest = conversations(browser)
    assert first and second and first == again != second
    assert rest == ["payroll", None]
    with pytest.raises(ValueError, match="conversation"):
        Client(*server, conversation="two words")


async def test_each_stdio_process_is_one(stack, browser, exits):
    one, two = await asyncio.gather(
        *(Piped.start(variables(stack.settings), exits) for _ in range(2))
    )
    for process in (one, two, one):
        await process.call("observe")
    first, second, third = conversations(browser)
    assert first and second and first != second and third == first
