"""What must stay true of the compose file. scripts/check-image builds and runs the image."""

import re
import subprocess
import sys
import tomllib

import yaml

from browserbridge_mcp.server.readiness import NOTICE_SECONDS
from browserbridge_shared import limits
from browserbridge_shared.settings import Settings, variable_name
from tests.support.command import Command
from tests.support.extension_build import ROOT

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def test_plain_up_runs_one_service_and_needs_no_env_file():
    assert [name for name, service in SERVICES.items() if "profiles" not in service] == ["bridge"]
    assert SERVICES["bridge"]["env_file"] == [{"path": ".env", "required": False}]


def test_ports_are_published_on_loopback_alone():
    ports = [port for service in SERVICES.values() for port in service.get("ports", [])]
    assert ports
    assert all(port.startswith("127.0.0.1:") for port in ports)


def test_the_tokens_are_in_a_volume():
    bridge = SERVICES["bridge"]
    assert f"data:{bridge['environment']['BROWSERBRIDGE_HOME']}" in bridge["volumes"]


def test_every_server_has_time_to_drain():
    servers = [service for service in SERVICES.values() if "build" in service]
    minutes = {int(service["stop_grace_period"].removesuffix("m")) for service in servers}
    assert min(minutes) * 60 > NOTICE_SECONDS + 2 * limits.CALL_SECONDS


def test_the_image_has_every_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    copied = re.findall(r"^COPY (\S+) \1$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    assert sorted(copied) == sorted(package.rpartition("/")[0] for package in packages)


def test_the_clusters_settings_are_valid_and_its_proxy_knows_every_node():
    fields = {variable_name(field): field for field in Settings.model_fields}
    proxy = SERVICES["proxy"]["environment"]
    for command, upstreams in [("relay", proxy["RELAYS"]), ("mcp", proxy["MCP_SERVERS"])]:
        nodes = []
        for name, service in SERVICES.items():
            if service.get("command") == [command]:
                given = {
                    variable: re.sub(r"\$\{\w+:-(.*?)\}", r"\1", text)
                    for variable, text in service["environment"].items()
                }
                settings = Settings(**{fields[key]: text for key, text in given.items() if text})
                port = settings.websocket_port if command == "relay" else settings.mcp_http_port
                nodes.append(f"{name}:{port}")
        assert upstreams.split() == nodes


def test_a_relay_gets_no_secret_of_the_mcp_servers_and_only_relays_reach_nats():
    assert "env_file" not in SERVICES["relay-1"]
    assert "MCP" not in str(SERVICES["relay-1"]["environment"])
    on_the_bus = [name for name in SERVICES if "bus" in SERVICES[name].get("networks", [])]
    assert on_the_bus == ["relay-1", "relay-2", "nats"]


def test_the_health_check_needs_both_servers(tmp_path):
    cli = Command(tmp_path)
    _, _, *arguments = SERVICES["bridge"]["healthcheck"]["test"]
    # ${NAME:-default}
    arguments = [cli.settings.get(text[2:].partition(":")[0], text) for text in arguments]

    def is_healthy():
        return subprocess.run([sys.executable, *arguments], timeout=60).returncode == 0

    with cli.serving("relay"):
        assert not is_healthy()
        # A server behind a proxy may allow no local Host at all.
        with cli.serving("mcp", MCP_HTTP_ALLOWED_HOSTS="bridge.example"):
            assert is_healthy()
