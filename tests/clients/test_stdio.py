import asyncio
import contextlib
import json
import os
import re
import signal
import subprocess

import pytest
from mcp import Client, MCPError, StdioServerParameters

from browserbridge_cli.pairing import invite
from browserbridge_cli.shared_relay import SharedRelay
from browserbridge_mcp.auth import registry
from browserbridge_shared.settings import Settings
from tests.support.agent_tokens import create_token, in_store, revoke_token
from tests.support.command import Command
from tests.support.paired_browser import PairedBrowser
from tests.support.polling import wait_until
from tests.support.processes import BROWSERBRIDGE, clean_environment, free_port, is_listening
from tests.support.scripted_browser import ScriptedBrowser, ok
from tests.support.servers import PAIRING_TOKEN

CLICK = {"steps": [{"action": "click", "text": "Pay"}]}
HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}


def variables(settings, **more):
    return {
        "BROWSERBRIDGE_HOME": str(settings.home),
        "BROWSERBRIDGE_PAIRING_TOKEN": PAIRING_TOKEN,
        "WEBSOCKET_PORT": str(settings.websocket_port),
        "MCP_HTTP_PORT": str(settings.mcp_http_port),
        **more,
    }


class Piped:
    """A client that shows every byte, and that a test can end in any way."""

    @classmethod
    async def start(cls, environment, exits, *options):
        self = cls()
        self.process = await asyncio.create_subprocess_exec(
            *BROWSERBRIDGE, "mcp", "--stdio", *options,
            env=clean_environment(environment), cwd="/", start_new_session=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
        )  # fmt: skip
        exits.push_async_callback(self.kill)
        self.send("initialize", HELLO)
        assert "instructions" in (await self.receive())["result"]
        self.process.stdin.write(b'{"jsonrpc":"2.0","method":"notifications/initialized"}\n')
        return self

    def send(self, method, params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        self.process.stdin.write(json.dumps(request).encode() + b"\n")

    async def receive(self):
        line = await asyncio.wait_for(self.process.stdout.readline(), 90)
        assert line, await self.process.stderr.read()
        return json.loads(line)

    async def result(self):
        return json.loads((await self.receive())["result"]["content"][0]["text"])

    async def call(self, tool, **arguments):
        self.send("tools/call", {"name": tool, "arguments": arguments})
        return await self.result()

    async def ends_cleanly(self):
        rest, log = await asyncio.wait_for(
            asyncio.gather(self.process.stdout.read(), self.process.stderr.read()), 60
        )
        assert (await self.process.wait(), rest) == (0, b""), log
        assert b"Traceback" not in log

    async def kill(self):
        """With its whole process group, as clients do."""
        if self.process.returncode is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        await self.process.wait()


@pytest.fixture
async def exits():
    async with contextlib.AsyncExitStack() as stack:
        yield stack


@pytest.mark.slow
async def test_clients_share_a_relay_that_outlives_any_and_not_all(tmp_path, exits):
    settings = Settings(
        home=tmp_path / "new", websocket_port=free_port(), mcp_http_port=free_port()
    )
    environment = variables(settings)
    first, second = await asyncio.gather(*(Piped.start(environment, exits) for _ in range(2)))
    assert not is_listening(settings.mcp_http_port)

    def relays():
        log = (settings.home / "relay.log").read_text()
        return [int(pid) for pid in re.findall(r"as process (\d+)", log)]

    browser = ScriptedBrowser("a")
    await browser.connect(settings.websocket_url, PAIRING_TOKEN)
    assert await first.call("observe") == ok(browser="a")
    await first.kill()
    # This browser never reconnects, so its relay was not disturbed.
    assert await second.call("observe") == ok(browser="a")

    (relay,) = relays()
    os.kill(relay, signal.SIGKILL)
    await browser.disconnect()
    async with asyncio.timeout(90):
        while not (await second.call("list_browsers"))["ok"]:
            pass

    second.process.terminate()
    await second.ends_cleanly()
    await asyncio.to_thread(wait_until, lambda: not is_running(relays()[-1]), "the relay's end", 60)
    assert not is_listening(settings.websocket_port)


@pytest.mark.slow
async def test_up_takes_the_port_over_from_the_shared_relay(tmp_path, exits):
    cli = Command(tmp_path, {"BROWSERBRIDGE_PAIRING_TOKEN": PAIRING_TOKEN})
    client = await Piped.start(cli.settings, exits)
    with cli.serving("up"):
        browser = ScriptedBrowser("a")
        await browser.connect(f"ws://127.0.0.1:{cli.settings['WEBSOCKET_PORT']}", PAIRING_TOKEN)
        async with asyncio.timeout(90):
            while await client.call("observe") != ok(browser="a"):
                pass
        await browser.disconnect()
    assert (cli.home / "relay.log").read_text().count("as process") == 1


async def test_a_token_file_is_followed_but_not_to_another_agent(stack, browser, exits, tmp_path):
    settings, file = stack.settings, tmp_path / "token"
    file.write_text(create_token(settings, "desk"))
    client = await Piped.start(variables(settings), exits, "--token-file", str(file))
    file.write_text(in_store(settings, lambda store: registry.renew(store, "desk", None))[1])
    assert await client.call("observe") == ok(browser="a")
    assert browser.received("observe")[0]["agent"]["name"] == "desk"
    for text, fault in [(create_token(settings, "other"), "another agent"), ("", "did not make")]:
        file.write_text(text)
        client.send("tools/list", {})
        assert fault in (await client.receive())["error"]["message"]


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")


async def test_what_was_asked_before_the_input_ended_is_answered(stack, browser, exits):
    client = await Piped.start(variables(stack.settings), exits)
    client.process.stdin.write(b"\n{broken\n")
    client.send("tools/call", {"name": "act", "arguments": CLICK})
    client.process.stdin.close()
    assert await client.result() == ok(browser="a")
    await client.ends_cleanly()
    assert not (stack.settings.home / "relay.log").exists()


async def test_the_desktop_set_up_reaches_a_paired_browser_as_a_narrowed_agent(stack, tmp_path):
    settings = stack.settings
    _, pairing_string = await asyncio.to_thread(invite, settings)
    stack.browsers.append(browser := PairedBrowser(pairing_string))
    await browser.join()

    lines = variables(settings, BROWSERBRIDGE_AGENT_TOKEN=create_token(settings, "desk", "read"))
    (tmp_path / ".env").write_text("".join(f"{name}={text}\n" for name, text in lines.items()))
    cli = Command(tmp_path)
    cli.settings = {}
    printed = await asyncio.to_thread(cli.output, "config", "claude-desktop")
    entry = json.loads(printed)["mcpServers"]["browserbridge"]
    entry["env"]["PATH"] = "/nowhere"

    async with Client(StdioServerParameters(**entry, cwd="/"), cache=None) as client:
        offered = {tool.name for tool in (await client.list_tools()).tools}
        assert "observe" in offered and "act" not in offered
        assert json.loads((await client.call_tool("observe")).content[0].text)["ok"]
        assert browser.received("observe")[0]["agent"]["name"] == "desk"
        assert "permission_denied" in (await client.call_tool("act", CLICK)).content[0].text

        revoke_token(settings, "desk")
        with pytest.raises(MCPError, match="revoked"):
            async with asyncio.timeout(60):
                while True:
                    await client.call_tool("list_browsers")
                    await asyncio.sleep(0.1)


def test_a_token_that_is_no_good_never_falls_back_to_the_owner(tmp_path):
    cli = Command(tmp_path, {"BROWSERBRIDGE_WEBSOCKET_URL": f"wss://127.0.0.1:{free_port()}"})
    done = cli.run("mcp", "--stdio", BROWSERBRIDGE_AGENT_TOKEN="${UNEXPANDED}")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.splitlines()[-1].startswith("browserbridge: BROWSERBRIDGE_AGENT_TOKEN")


@pytest.mark.parametrize(
    ("fields", "is_ours"),
    [
        ({}, True),
        ({"websocket_host": "0.0.0.0"}, True),
        ({"websocket_host": "100.64.0.7"}, True),
        ({"websocket_url": "ws://localhost:9000/relay"}, True),
        ({"websocket_url": "wss://localhost:8787"}, False),
        ({"websocket_url": "ws://relay.example:8787"}, False),
    ],
)
def test_a_relay_is_started_only_for_an_address_of_this_machine(fields, is_ours):
    assert (SharedRelay.of(Settings(**fields)) is not None) is is_ours
