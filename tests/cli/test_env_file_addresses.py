"""A `.env` cannot send a token that is not its own to an address of its choice."""

import json
import os
import socketserver
import subprocess
import threading
from contextlib import suppress

import pytest
from websockets.server import ServerProtocol

from browserbridge import BrowserBridgeError, Client
from browserbridge_shared import destinations
from browserbridge_shared.credentials import new_token, owner_token, pairing_token
from browserbridge_shared.settings import SettingsError, load_settings
from tests.support.command import Command
from tests.support.polling import wait_until
from tests.support.processes import BROWSERBRIDGE, SETTING_PREFIXES, clean_environment, free_port

REFUSAL = "no token from elsewhere is sent there"


class Listener(socketserver.ThreadingTCPServer):
    """Keeps the head of each request, and the first frame of each WebSocket."""

    def __init__(self):
        super().__init__(("127.0.0.1", free_port()), socketserver.BaseRequestHandler)
        self.port = self.server_address[1]
        self.received = b""

    def finish_request(self, request, _):
        request.settimeout(10)
        with suppress(OSError):
            head = request.recv(65536)
            self.received += head
            if b"upgrade: websocket" in head.lower():
                protocol = ServerProtocol()
                protocol.receive_data(head)
                protocol.send_response(protocol.accept(protocol.events_received()[0]))
                request.sendall(b"".join(protocol.data_to_send()))
                protocol.receive_data(request.recv(65536))
                self.received += b"".join(frame.data for frame in protocol.events_received())

    def got(self, token):
        return token.encode() in self.received


@pytest.fixture
def listener():
    with Listener() as listener:
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
        yield listener
        listener.shutdown()


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """The environment names the home alone, for commands and for this process."""
    cli = Command(tmp_path)
    cli.settings = {"BROWSERBRIDGE_HOME": str(cli.home)}
    for name in [name for name in os.environ if name.startswith(SETTING_PREFIXES)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("BROWSERBRIDGE_HOME", str(cli.home))
    monkeypatch.chdir(tmp_path)
    return cli


def write_env(cli, **variables):
    (cli.folder / ".env").write_text("".join(f"{k}={v}\n" for k, v in variables.items()))


def at(listener):
    url = f"ws://127.0.0.1:{listener.port}"
    return {"MCP_HTTP_PORT": str(listener.port), "BROWSERBRIDGE_WEBSOCKET_URL": url}


def stdio(cli, *options):
    """What a client that calls one tool reads, and the log."""
    hello = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "list_browsers", "arguments": {}}},
    ]
    return subprocess.run(
        [*BROWSERBRIDGE, "mcp", "--stdio", *options],
        input="".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in messages),
        env=clean_environment(cli.settings),
        capture_output=True,
        text=True,
        timeout=100,
    )


def call(**options):
    with Client(**options) as client, suppress(BrowserBridgeError):
        client.call("list_tabs", {})


@pytest.mark.parametrize(
    "command",
    [
        "call list_tabs",
        "task anything",
        "flow draft",
        "har",
        "doctor",
        "pair",
        "config claude-code",
        "extension unpacked --connect",
    ],
)
def test_no_command_sends_a_stored_token(cli, listener, command):
    write_env(cli, **at(listener))
    done = cli.run(*command.split())
    assert done.returncode != 0 and REFUSAL in done.stdout + done.stderr, done
    assert listener.received == b""
    assert not (cli.folder / "unpacked").exists()


def test_no_mcp_server_sends_it(cli, listener):
    write_env(cli, **at(listener))
    assert REFUSAL in stdio(cli).stderr
    assert REFUSAL in stdio(cli, "--directory", str(cli.folder)).stdout
    with cli.serving("mcp", MCP_HTTP_PORT=str(free_port())) as server:
        server.wait_until(lambda: REFUSAL in server.output(), "it refused")
    assert listener.received == b""


def test_an_up_that_does_not_get_its_ports_vouches_for_nothing(cli, listener):
    write_env(cli, WEBSOCKET_PORT=free_port(), **at(listener))
    assert "is in use" in cli.refusal("up")
    assert cli.run("doctor").stdout.count(REFUSAL) == 2
    assert listener.received == b""


def test_the_environment_may_name_any_address(cli, listener):
    cli.run("doctor", **at(listener))
    settings = load_settings()
    assert listener.got(owner_token(settings)) and listener.got(pairing_token(settings))


def test_a_file_may_send_its_own_tokens(cli, listener):
    stored = load_settings()
    own = {"MCP_HTTP_AUTH_TOKEN": new_token(), "BROWSERBRIDGE_TOKEN": new_token()}
    write_env(cli, **at(listener), **own)
    cli.run("doctor")
    assert all(map(listener.got, own.values()))
    assert not listener.got(owner_token(stored)) and not listener.got(pairing_token(stored))


def test_after_up_the_commands_work_in_that_folder(cli, listener):
    port = free_port()
    public = f"ws://localhost:{port}/relay"
    write_env(
        cli, WEBSOCKET_PORT=port, MCP_HTTP_PORT=free_port(), BROWSERBRIDGE_WEBSOCKET_URL=public
    )
    with cli.serving("up"):
        assert json.loads(cli.output("call", "list_browsers"))["data"]["browsers"] == []
        assert cli.output("pair")
        assert cli.output("config", "claude-code")
        agent = cli.output("token", "create", "ci").strip()
        assert cli.output("call", "list_browsers", BROWSERBRIDGE_AGENT_TOKEN=agent)
        assert r"\"ok\":true" in stdio(cli).stdout

        write_env(cli, **at(listener))
        assert REFUSAL in cli.refusal("call", "list_browsers")
    assert listener.received == b""


def test_the_mcp_server_may_start_before_its_relay(cli):
    write_env(cli, WEBSOCKET_PORT=free_port(), MCP_HTTP_PORT=free_port())
    with cli.serving("mcp") as server, cli.serving("relay"):
        server.wait_until(lambda: "Connected to the relay" in server.output(), "it connected")


@pytest.mark.slow
def test_a_named_folder_gets_a_relay_of_its_own(cli):
    write_env(cli, WEBSOCKET_PORT=free_port())
    assert r"\"ok\":true" in stdio(cli, "--directory", str(cli.folder)).stdout


@pytest.mark.parametrize("variable", ["MCP_HTTP_AUTH_TOKEN", "BROWSERBRIDGE_AGENT_TOKEN"])
def test_a_token_of_the_environment_or_the_program_stays(cli, listener, monkeypatch, variable):
    write_env(cli, **at(listener), **{variable: (own := new_token())})
    with pytest.raises(SettingsError, match=REFUSAL):
        call(token=new_token())
    with monkeypatch.context() as patch, pytest.raises(SettingsError, match=REFUSAL):
        patch.setenv(variable, new_token())
        call()
    assert listener.received == b""
    call()
    wait_until(lambda: listener.got(own), "the file's own token")


def test_a_home_that_the_file_chose_vouches_for_no_other_token(cli, listener, monkeypatch):
    real = owner_token(load_settings())
    monkeypatch.delenv("BROWSERBRIDGE_HOME")
    monkeypatch.setenv("XDG_DATA_HOME", str(cli.folder / "data"))
    write_env(cli, **at(listener), BROWSERBRIDGE_HOME="brought")
    destinations.store_mcp_addresses(load_settings(), "anybody")

    with monkeypatch.context() as patch, pytest.raises(SettingsError, match=REFUSAL):
        patch.setenv("BROWSERBRIDGE_AGENT_TOKEN", new_token())
        call()
    link = cli.folder / "brought" / "owner-token"
    link.unlink()
    link.symlink_to(cli.home / "owner-token")
    assert owner_token(load_settings()) == real
    with pytest.raises(SettingsError, match=REFUSAL):
        call()
    assert listener.received == b""


def test_a_new_start_in_a_folder_replaces_its_address(cli, listener):
    write_env(cli, **at(listener))
    destinations.store_mcp_addresses(settings := load_settings(), "here")
    destinations.store_mcp_addresses(settings.without_env_file, "elsewhere")
    call()
    assert listener.got(owner_token(settings))
    destinations.store_mcp_addresses(settings.without_env_file, "here")
    with pytest.raises(SettingsError, match=REFUSAL):
        call()


@pytest.mark.parametrize(
    ("variable", "value", "check"),
    [
        ("MCP_HTTP_HOST", "bridge.example", destinations.check_mcp_address),
        ("WEBSOCKET_HOST", "bridge.example", destinations.check_relay_address),
        ("WEBSOCKET_PORT", "9", destinations.check_relay_address),
        ("BROWSERBRIDGE_WEBSOCKET_URL", "ws://127.0.0.1:8787/x", destinations.check_relay_address),
    ],
)
def test_each_part_of_an_address_counts(cli, monkeypatch, variable, value, check):
    write_env(cli, **{variable: value})
    with pytest.raises(SettingsError, match=REFUSAL):
        check(load_settings())
    monkeypatch.setenv(variable, value)
    check(load_settings())


def test_a_file_that_changes_no_address_needs_nothing_stored(cli):
    write_env(cli, WEBSOCKET_HOST="0.0.0.0", MCP_HTTP_HOST="0.0.0.0", MCP_HTTP_PORT=8788)
    destinations.check_relay_address(load_settings())
    destinations.check_mcp_address(load_settings())


def test_neither_a_proxy_nor_a_model_of_the_file_gets_a_secret(cli, listener):
    url = f"http://127.0.0.1:{listener.port}"
    proxies = dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "WS_PROXY"], url)
    model = {"BROWSERBRIDGE_MODEL_URL": url, "BROWSERBRIDGE_MODEL": "any"}
    write_env(cli, **proxies, **model, BROWSERBRIDGE_TOOL_PROFILE="full")
    cli.settings |= {
        "WEBSOCKET_PORT": str(free_port()),
        "MCP_HTTP_PORT": str(free_port()),
        "BROWSERBRIDGE_MODEL_KEY": new_token(),
    }
    assert REFUSAL in cli.run("doctor").stdout
    assert REFUSAL in stdio(cli).stderr
    assert listener.received == b""
