"""A whole, healthy path is checked with a real browser in tests/e2e."""

import subprocess

import pytest

from tests.support.polling import wait_until
from tests.support.processes import BROWSERBRIDGE, clean_environment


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
