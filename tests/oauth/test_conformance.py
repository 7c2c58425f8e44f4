"""The scenarios of MCP's conformance suite that fit any server.

The suite stays at 0.1.13, the last version that runs on Node 20.
"""

import asyncio
import re
from pathlib import Path

import httpx2
from starlette.requests import Request
from starlette.responses import Response

from browserbridge_mcp.server import app as mcp_app
from browserbridge_shared.http_server import HttpServer
from tests.support.agent_tokens import create_token
from tests.support.processes import free_port
from tests.support.servers import LocalServer, local_settings

SUITE = Path(__file__).parent / "node" / "node_modules" / ".bin" / "conformance"
SCENARIOS = [
    "server-initialize",
    "ping",
    "tools-list",
    "resources-list",
    "prompts-list",
    "dns-rebinding-protection",
]


def adding_token(http, target, token):
    """The suite sends no token. Its Host and Origin pass unchanged."""

    async def proxy(scope, receive, send):
        if scope["type"] != "http":
            return
        request = Request(scope, receive)
        headers = [*request.headers.raw, (b"authorization", f"Bearer {token}".encode())]
        forwarded = httpx2.Request(
            request.method, target, headers=headers, content=await request.body()
        )
        answer = await http.send(forwarded)
        await Response(answer.content, answer.status_code, answer.headers)(scope, receive, send)

    return proxy


async def run(scenario, url, folder):
    arguments = ["server", "--url", url, "--scenario", scenario]
    suite = await asyncio.create_subprocess_exec(
        SUITE,
        *arguments,
        cwd=folder,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    try:
        output = (await asyncio.wait_for(suite.communicate(), 120))[0].decode()
    finally:
        if suite.returncode is None:
            suite.kill()
    assert suite.returncode == 0, output
    assert re.search(r"Passed: ([1-9]\d*)/\1, 0 failed", output), output


async def test_the_scenarios_pass(tmp_path):
    assert SUITE.exists(), "Run `scripts/setup --dev`."
    port = free_port()
    origin = f"http://127.0.0.1:{port}"
    # The suite plays a page on the server's own origin, which no default lets in.
    settings = local_settings(tmp_path, mcp_http_allowed_origins=[origin])
    limits = httpx2.Limits(keepalive_expiry=2)
    async with httpx2.AsyncClient(trust_env=False, verify=False, timeout=60, limits=limits) as http:
        proxy = adding_token(http, settings.mcp_url, create_token(settings, "conformance"))
        async with (
            LocalServer(mcp_app.create_server, settings),
            LocalServer(lambda _: HttpServer(proxy, "127.0.0.1", port), settings),
        ):
            for scenario in SCENARIOS:
                await run(scenario, f"{origin}/mcp", tmp_path)
