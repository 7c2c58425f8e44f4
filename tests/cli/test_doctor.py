"""A whole, healthy path is checked with a real browser in tests/e2e."""

import asyncio
import subprocess

import pytest

from browserbridge_cli.unpacked_extension import bundled_build
from tests.support.extension_build import fresh_build
from tests.support.paired_browser import PairedBrowser
from tests.support.polling import wait_until
from tests.support.processes import BROWSERBRIDGE, clean_environment
from tests.support.scripted_browser import ScriptedBrowser, ok


def broken(cli, **settings):
    """What doctor says of each broken hop."""
    done = cli.run("doctor", **settings)
    assert done.returncode == 1, done.stdout + done.stderr
    lines = [line for line in done.stdout.splitlines() if line.startswith("BROKEN")]
    return {line[7:18].strip(): line[18:] for line in lines}


def test_a_bad_setting(cli):
    assert "MCP_HTTP_PORT" in broken(cli, MCP_HTTP_PORT="0")["settings"]


def test_nothing_runs(cli):
    found = broken(cli)
    assert set(found) == {"relay", "MCP server"}
    assert all("browserbridge setup" in remedy for remedy in found.values())


def test_no_browser_and_wrong_tokens(cli):
    wrong = cli.output("token").strip()
    with cli.serving("up"):
        assert set(broken(cli)) == {"browser"}
        assert set(broken(cli, BROWSERBRIDGE_AGENT_TOKEN=wrong)) == {"agent"}
        assert "token show pairing" in broken(cli, BROWSERBRIDGE_PAIRING_TOKEN=wrong)["relay"]
        assert "token show owner" in broken(cli, MCP_HTTP_AUTH_TOKEN=wrong)["MCP server"]


def test_an_mcp_server_with_another_pairing_token(cli):
    wrong = cli.output("token").strip()
    with cli.serving("relay"), cli.serving("mcp", BROWSERBRIDGE_PAIRING_TOKEN=wrong):
        found = broken(cli)
    assert set(found) == {"link"}
    assert "BROWSERBRIDGE_PAIRING_TOKEN" in found["link"]


@pytest.mark.slow
def test_a_stdio_set_up_needs_no_http_server(cli):
    command = [*BROWSERBRIDGE, "mcp", "--stdio"]
    options = {"cwd": cli.folder, "env": clean_environment(cli.settings), "stdin": subprocess.PIPE}
    with cli.serving("relay"), subprocess.Popen(command, **options):
        wait_until(lambda: list(cli.home.glob("*.in-use")), "the client to start", seconds=60)
        assert set(broken(cli)) == {"browser"}
        wrong = cli.output("token").strip()
        assert set(broken(cli, BROWSERBRIDGE_AGENT_TOKEN=wrong)) == {"agent"}


async def test_it_agrees_with_a_real_call_on_where_that_goes(cli):
    fresh_build()

    async def output(*arguments):
        return (await asyncio.to_thread(cli.output, *arguments)).strip()

    async def verdict(**settings):
        """What doctor says of calls, once a real call has had the same outcome."""
        said = await asyncio.to_thread(cli.run, "doctor", **settings)
        called = await asyncio.to_thread(cli.run, "call", "list_tabs", **settings)
        (line,) = [line for line in said.stdout.splitlines() if line[7:].startswith("calls")]
        assert line.startswith("ok") == (called.returncode == 0) == (said.returncode == 0), said
        return line

    with cli.serving("up"):
        url = f"ws://127.0.0.1:{cli.settings['WEBSOCKET_PORT']}"
        paired, plain = PairedBrowser(await output("pair")), ScriptedBrowser("plain")
        for browser in (paired, plain):
            browser.answers("list_tabs", ok(tabs=[]))
        await paired.join()
        await plain.connect(url, await output("token", "show", "pairing"))
        assert "ok     calls      Several browsers are online" in await output("doctor")

        token = await output("token", "create", "narrow", "--browser", paired.id)
        assert f"({paired.id}, encrypted)" in await verdict(BROWSERBRIDGE_AGENT_TOKEN=token)

        await paired.disconnect()
        assert f"go to {paired.id}, and fail" in await verdict(BROWSERBRIDGE_AGENT_TOKEN=token)
        assert "pair revoke" in await verdict()

        await output("pair", "revoke", paired.id)
        assert "go to Label of plain" in await verdict()
        assert f"build unknown, and this install has {bundled_build()}" in await output("doctor")
        await plain.disconnect()
