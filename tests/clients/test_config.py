import ast
import json
import os
import re
import shlex
import tomllib

import pytest
import yaml
from typer.testing import CliRunner

from browserbridge_cli.client_setups import SETUPS
from browserbridge_cli.errors import CommandError
from browserbridge_cli.main import app
from tests.support.doc_blocks import ROOT
from tests.support.processes import SETTING_PREFIXES
from tests.support.servers import OWNER_TOKEN, PAIRING_TOKEN

URL = "http://127.0.0.1:9123/tools"
VARIABLE = "BROWSERBRIDGE_AGENT_TOKEN"
HANG_UP = {"BrowserBridge-On-Hang-Up": "cancel"}


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith(SETTING_PREFIXES)]:
        monkeypatch.delenv(name)

    def run(client, *options, **more):
        settings = {
            "BROWSERBRIDGE_HOME": str(tmp_path / "home"),
            "BROWSERBRIDGE_TOKEN": PAIRING_TOKEN,
            "MCP_HTTP_AUTH_TOKEN": OWNER_TOKEN,
            "MCP_HTTP_PORT": "9123",
            "MCP_HTTP_PATH": "/tools",
        }
        done = CliRunner().invoke(app, ["config", client, *options], env=settings | more)
        if done.exception:
            assert done.stdout == ""
            raise done.exception
        assert OWNER_TOKEN not in done.output and PAIRING_TOKEN not in done.output
        return done

    return run


def bearer(reference, **more):
    return {"headers": {"Authorization": f"Bearer {reference}", **more}}


@pytest.mark.parametrize(
    ("client", "parse", "place", "entry"),
    [
        ("codex", tomllib.loads, "mcp_servers", {"url": URL, "bearer_token_env_var": VARIABLE}),
        (
            "gemini-cli",
            json.loads,
            "mcpServers",
            {"httpUrl": URL, **bearer(f"${{{VARIABLE}}}", **HANG_UP)},
        ),
        ("cursor", json.loads, "mcpServers", {"url": URL, **bearer(f"${{env:{VARIABLE}}}")}),
        (
            "windsurf",
            json.loads,
            "mcpServers",
            {"serverUrl": URL, **bearer(f"${{env:{VARIABLE}}}")},
        ),
        ("VS Code", json.loads, "servers", {"url": URL, **bearer("${input:browserbridge-token}")}),
        ("opencode", json.loads, "mcp", {"url": URL, **bearer(f"{{env:{VARIABLE}}}", **HANG_UP)}),
        ("hermes", yaml.safe_load, "mcp_servers", {"url": URL, **bearer(f"${{{VARIABLE}}}")}),
        ("openclaw", json.loads, "mcp.servers", {"url": URL, **bearer(f"${{{VARIABLE}}}")}),
    ],
)
def test_standard_output_is_the_clients_file_with_our_settings(config, client, parse, place, entry):
    done = config(client)
    servers = parse(done.stdout)
    for key in place.split("."):
        servers = servers[key]
    assert entry.items() <= servers["browserbridge"].items()
    assert "token create" in done.stderr


def test_claude_code_gets_one_command(config):
    words = shlex.split(config("claude-code").stdout)
    assert words[:3] == ["claude", "mcp", "add"]
    assert words[-3:] == [URL, "--header", f"Authorization: Bearer ${VARIABLE}"]


def test_powershell_gets_its_own_way_to_name_the_variable(config):
    done = config("claude-code", "--shell", "powershell")
    assert done.stdout.endswith(f'"Authorization: Bearer $env:{VARIABLE}"\n')
    assert f"  $env:{VARIABLE} = " in done.stderr and "export" not in done.stderr


@pytest.mark.parametrize("client", ["openai-agents", "pydantic-ai"])
def test_a_library_gets_a_whole_program(config, client):
    program = ast.parse(config(client).stdout)
    assert URL in [node.value for node in ast.walk(program) if isinstance(node, ast.Constant)]


IN_CONTAINER = {"container": "browserbridge", "MCP_HTTP_HOST": "0.0.0.0"}


def test_in_a_container_the_lines_are_for_its_host(config):
    done = config("claude-code", **IN_CONTAINER)
    assert f'"{URL}"' in done.stdout
    assert "$(docker compose exec -T bridge browserbridge token create claude-code)" in done.stderr
    assert "--shell powershell" in done.stderr


def test_in_a_container_a_desktop_app_starts_the_server_through_docker(config):
    project = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["name"]
    entry = json.loads(config("claude-desktop", **IN_CONTAINER).stdout)["mcpServers"]
    command = f"exec -i -e {VARIABLE} {project}-bridge-1 browserbridge mcp --stdio"
    assert entry["browserbridge"] == {"command": "docker", "args": command.split(), "env": {}}


async def test_a_client_in_a_container_is_told_what_makes_the_server_answer(config, stack):
    async def status():
        headers = {"Host": "host.docker.internal:9123"}
        request = {"jsonrpc": "2.0", "id": 1, "method": "list_browsers"}
        return (await stack.http.post("/rpc", json=request, headers=headers)).status_code

    option = ("--url", "http://host.docker.internal:9123/tools/")
    done = config("gemini-cli", *option)
    assert '"http://host.docker.internal:9123/tools"' in done.stdout
    assert "listens on loopback alone" in done.stderr
    (hosts,) = re.findall(r"MCP_HTTP_ALLOWED_HOSTS=(\S+)", done.stderr)
    assert await status() == 403
    await stack.server.restart(mcp_http_allowed_hosts=hosts.split(","))
    assert await status() == 200
    assert "refuses" not in config("gemini-cli", *option, MCP_HTTP_ALLOWED_HOSTS=hosts).stderr


@pytest.mark.parametrize(
    ("client", "url", "words"),
    [
        ("codex", "bridge:8788", "a scheme, a host and a port"),
        ("claude-code", 'http://bridge/"$(id)', "a scheme, a host and a port"),
        ("claude-desktop", "http://bridge:8788", "starts the server itself"),
    ],
)
def test_an_address_that_cannot_be_used_is_refused(config, client, url, words):
    with pytest.raises(CommandError, match=words):
        config(client, "--url", url)


@pytest.mark.parametrize("client", ["claude.ai", "claude-ai", "chatgpt"])
def test_an_oauth_client_needs_the_public_url(config, client):
    with pytest.raises(CommandError, match="BROWSERBRIDGE_PUBLIC_URL"):
        config(client)
    done = config(client, BROWSERBRIDGE_PUBLIC_URL="https://bridge.example")
    assert done.stdout == "https://bridge.example/tools\n"
    assert "cannot reach" in config(client, BROWSERBRIDGE_PUBLIC_URL="http://localhost").stderr


def test_a_desktop_app_gets_this_shells_settings_but_not_its_secrets(config, tmp_path):
    (tmp_path / ".env").touch()
    done = config("claude-desktop", WEBSOCKET_PORT="9124")
    entry = json.loads(done.stdout)["mcpServers"]["browserbridge"]
    assert os.path.isabs(entry["command"])
    assert entry["args"][-2:] == ["--directory", str(tmp_path)]
    assert entry["env"] == {
        "WEBSOCKET_PORT": "9124",
        "BROWSERBRIDGE_PAIRING_TOKEN": "<your value>",
        "BROWSERBRIDGE_HOME": str(tmp_path / "home"),
    }
    assert "Fill in BROWSERBRIDGE_PAIRING_TOKEN" in done.stderr


def test_an_unknown_client_lists_the_known(config):
    with pytest.raises(CommandError, match=", ".join(SETUPS)):
        config("netscape")


def test_the_docs_name_every_client():
    page = (ROOT / "docs/clients.md").read_text("utf-8")
    for name in SETUPS:
        assert f"| `{name}` |" in page
