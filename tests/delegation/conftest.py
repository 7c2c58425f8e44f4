"""A module's tests share a relay and a server. Each has its own agent, browser and model."""

import secrets

import pytest
import pytest_asyncio

from browserbridge_mcp.features.delegation import browser_session, endpoint
from browserbridge_relay import app as relay_app
from tests.support.agent_tokens import create_token
from tests.support.scripted_browser import ScriptedBrowser
from tests.support.scripted_model import ScriptedModel, running_node
from tests.support.servers import PAIRING_TOKEN, LocalServer, local_settings


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shared_node(tmp_path_factory):
    settings = local_settings(tmp_path_factory.mktemp("home"))
    async with LocalServer(relay_app.create_server, settings), running_node(settings) as node:
        yield node


@pytest.fixture
def node(shared_node, browser):
    shared_node.token = create_token(shared_node.settings, secrets.token_hex(4))
    return shared_node


@pytest_asyncio.fixture(loop_scope="module")
async def browser(shared_node):
    browser = ScriptedBrowser("a")
    await browser.connect(shared_node.settings.websocket_url, PAIRING_TOKEN)
    yield browser
    await browser.disconnect()


@pytest.fixture
def model(httpx_mock, monkeypatch):
    monkeypatch.setattr(endpoint, "RETRY_SECONDS", (0, 0))
    monkeypatch.setattr(browser_session, "RETRY_SECONDS", (0,))
    return ScriptedModel(httpx_mock)
