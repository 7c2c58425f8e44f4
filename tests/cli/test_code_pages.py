"""On Windows, Python would write to a pipe in a code page such as cp1252."""

import asyncio
import json
from asyncio.subprocess import DEVNULL, PIPE

import pytest

from tests.mcp_http.conftest import browser, stack
from tests.support.agent_tokens import create_token
from tests.support.processes import BROWSERBRIDGE, clean_environment
from tests.support.scripted_browser import ok
from tests.support.servers import OWNER_TOKEN

__all__ = ["browser", "stack"]

TEXT = "Crème 日本語 مرحبا 🙂"


async def piped(stack, *arguments, **variables):
    """The bytes of both streams. A fork of the test would keep the test's encoding."""
    settings = stack.server.settings
    environment = {
        "BROWSERBRIDGE_HOME": str(settings.home),
        "MCP_HTTP_AUTH_TOKEN": OWNER_TOKEN,
        "MCP_HTTP_PORT": str(settings.mcp_http_port),
        "PYTHONIOENCODING": "cp1252",
        **variables,
    }
    options = {"env": clean_environment(environment), "cwd": settings.home, "stdin": DEVNULL}
    process = await asyncio.create_subprocess_exec(
        *BROWSERBRIDGE, *arguments, stdout=PIPE, stderr=PIPE, **options
    )
    return await asyncio.wait_for(process.communicate(), 100)


@pytest.mark.parametrize(
    "variables",
    [{}, {"PYTHONIOENCODING": "utf-8", "container": "browserbridge"}],
    ids=["cp1252", "container"],
)
async def test_json_is_the_same_in_every_code_page(stack, browser, variables):
    browser.answers("observe", ok(view=TEXT))
    output, errors = await piped(stack, "call", "observe", **variables)
    assert output.isascii(), errors
    assert json.loads(output)["data"]["view"] == TEXT


async def test_other_text_arrives_whole_as_utf_8(stack):
    create_token(stack.server.settings, "日本語")
    (listing, _), (_, refusal), (help_text, _) = await asyncio.gather(
        piped(stack, "token", "list"), piped(stack, "config", TEXT), piped(stack, "--help")
    )
    assert "日本語" in listing.decode()
    assert TEXT in refusal.decode()
    assert "Usage" in help_text.decode()
