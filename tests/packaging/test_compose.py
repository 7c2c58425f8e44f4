"""What must stay true of the compose file. scripts/check-image builds and runs the image."""

import subprocess
import sys

import yaml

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
