import contextlib
import json

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from browserbridge_mcp.server import app as mcp_app
from browserbridge_relay import app as relay_app
from tests.support.agent import has_failed, text_of
from tests.support.scripted_browser import ScriptedBrowser
from tests.support.servers import OWNER_TOKEN, PAIRING_TOKEN, LocalServer, local_settings

BEARER = {"Authorization": f"Bearer {OWNER_TOKEN}"}


class Stack:
    """A relay, an MCP server, scripted browsers, and the official client."""

    def __init__(self, settings, http, client_http):
        self.settings = settings
        self.relay = LocalServer(relay_app.create_server, settings)
        self.server = LocalServer(mcp_app.create_server, settings)
        self.http = http
        self._client_http = client_http
        self.browsers = []

    async def add_browser(self, browser_id, **options):
        self.browsers.append(browser := ScriptedBrowser(browser_id, **options))
        await browser.connect(self.settings.websocket_url, PAIRING_TOKEN)
        return browser

    def use_token(self, token):
        for http in (self.http, self._client_http):
            http.headers["Authorization"] = f"Bearer {token}"

    def client(self, mode="auto"):
        transport = streamable_http_client(self.settings.mcp_url, http_client=self._client_http)
        return Client(transport, mode=mode)

    async def call(self, tool, **arguments):
        async with self.client() as client:
            result = await client.call_tool(tool, arguments)
        assert len(result.content) == 1
        body = json.loads(text_of(result))
        assert result.is_error is has_failed(body)
        assert result.structured_content is None
        return body

    async def error(self, tool, **arguments):
        return (await self.call(tool, **arguments))["error"]


@pytest.fixture
async def stack(tmp_path):
    settings = local_settings(tmp_path)
    # Plain HTTP needs no certificates, and loading them is slow.
    options = {"headers": BEARER, "trust_env": False, "verify": False, "timeout": 60}
    base_url = settings.mcp_url.removesuffix("/mcp")
    async with contextlib.AsyncExitStack() as exits:
        http = await exits.enter_async_context(httpx2.AsyncClient(base_url=base_url, **options))
        client_http = await exits.enter_async_context(httpx2.AsyncClient(**options))
        stack = Stack(settings, http, client_http)
        await exits.enter_async_context(stack.relay)
        await exits.enter_async_context(stack.server)
        yield stack
        for browser in stack.browsers:
            await browser.disconnect()


@pytest.fixture
async def browser(stack):
    return await stack.add_browser("a")
