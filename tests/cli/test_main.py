import subprocess
import sys
import tomllib

from tests.support.extension_build import ROOT


def test_version_is_the_projects(cli):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert cli.output("--version") == f"browserbridge {version}\n"


def test_help_lists_every_command(cli):
    text = cli.output("--help")
    for command in ["up", "relay", "mcp", "token", "extension", "call", "demo", "doctor"]:
        assert f" {command} " in text


def test_no_server_library_loads_before_a_command_needs_it():
    code = "import sys, browserbridge_cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, timeout=60).split()
    assert not {"fastapi", "mcp", "pydantic", "uvicorn"} & set(loaded)
