import json
import socket
import stat

import httpx2
import pytest

from tests.support.processes import free_port, is_listening


def test_up_makes_its_tokens_once_and_never_prints_them(cli):
    with cli.serving("up") as up:
        stored = {path: path.read_text().strip() for path in cli.home.glob("*-token")}
        assert json.loads(cli.output("call", "list_browsers"))["data"]["browsers"] == []
    assert [stat.S_IMODE(path.stat().st_mode) for path in stored] == [0o600, 0o600]
    for command in (" pair\n", " config claude-code", " token create", " token show pairing"):
        assert command in up.output()
    assert not [token for token in stored.values() if token in up.output()]

    with cli.serving("up"):
        owner = stored[cli.home / "owner-token"]
        cli.output("call", "list_browsers", MCP_HTTP_AUTH_TOKEN=owner)


def test_a_signal_stops_every_server_cleanly(cli):
    ports = [int(value) for name, value in cli.settings.items() if name.endswith("_PORT")]
    with cli.serving("up", "--test-page") as up:
        assert all(map(is_listening, ports))
        assert up.stop() == 0
    assert not any(map(is_listening, ports))
    assert "Traceback" not in up.output()


def test_up_reaches_its_own_relay_whatever_others_are_told(cli):
    outside = f"ws://127.0.0.1:{free_port()}"
    with cli.serving("up", BROWSERBRIDGE_WEBSOCKET_URL=outside) as up:
        cli.output("call", "list_browsers")
    assert outside in up.output()


def test_in_a_container_it_says_how_to_get_things_out(cli):
    with cli.serving("up", container="browserbridge") as up:
        assert "docker compose exec bridge browserbridge token show owner" in up.output()
        assert "docker compose cp bridge:" in up.output()


def test_the_test_page_answers_with_what_it_got_as_text(cli):
    origin = f"http://127.0.0.1:{cli.settings['TEST_PAGE_PORT']}"
    with cli.serving("up", "--test-page"), httpx2.Client(base_url=origin, trust_env=False) as http:
        assert "<form" in http.get("/test.html").text
        receipt = http.post("/submit", data={"name": "<b>é", "password": "hunter2"}).text
        assert http.post("/submit", content=b"x" * 70_000).status_code == 413
    assert "&lt;b&gt;é" in receipt
    assert "hunter2" not in receipt


@pytest.mark.parametrize(
    ("command", "variable"),
    [
        (["relay"], "WEBSOCKET_PORT"),
        (["mcp"], "MCP_HTTP_PORT"),
        (["up", "--test-page"], "TEST_PAGE_PORT"),
    ],
)
def test_a_port_in_use_is_one_line(cli, command, variable):
    with socket.create_server(("127.0.0.1", int(cli.settings[variable]))):
        line = cli.refusal(*command)
    assert "in use" in line
    assert variable in line


@pytest.mark.parametrize(
    ("variable", "value"),
    [("WEBSOCKET_PORT", "eighty"), ("WEBSOCKET_HOST", "192.0.2.1"), ("MCP_HTTP_AUTH_TOKEN", "k3y")],
)
def test_a_bad_setting_is_one_line(cli, variable, value):
    line = cli.refusal("up", **{variable: value})
    assert variable in line
    assert "k3y" not in line
