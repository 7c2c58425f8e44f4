"""Finding a workspace, its config and files, and `init`."""

import json
import os
import subprocess

import pytest

from browserbridge_cli.doctor_workspace import check_workspace
from browserbridge_mcp.features.backend_logs.log import TimeWindow
from browserbridge_mcp.features.backend_logs.sources import workspace_sources
from browserbridge_mcp.features.flows.folder import flow_names, named_flow
from browserbridge_mcp.features.flows.secrets import steps_with_secrets
from browserbridge_mcp.features.specs.files import read_specs
from browserbridge_mcp.features.workspace.config import AuditConfig, Config
from browserbridge_mcp.features.workspace.workspace import find_workspace, named_workspace
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.settings import Settings
from tests.support.command import Command
from tests.support.processes import BROWSERBRIDGE, clean_environment
from tests.support.workspaces import command_in, spec, workspace_with, write_specs

CONFIG = (
    "logs: log\\app.log\naudit:\n  openapi: /api.json\n  ignore: ['a/**']\n  skip: [Sign out]\n"
)
SIGN_IN = """origin: https://shop.example
steps:
  - {action: fill, label: Pin, valueEnv: PIN}
  - {action: expect, text: Hello}
"""
threat = pytest.mark.threat("A hostile project")


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


def test_a_command_looks_upwards_and_a_server_does_not_look(project, monkeypatch):
    workspace = workspace_with(project, {"config.yaml": ""})
    (project / "src/ui").mkdir(parents=True)
    monkeypatch.chdir(project / "src/ui")
    assert find_workspace(Settings()) == workspace
    assert named_workspace(Settings()) is None
    for name in (project, project / ".browserbridge"):
        assert named_workspace(Settings(workspace=name)) == workspace
    with pytest.raises(BridgeError, match="has no workspace"):
        named_workspace(Settings(workspace=project / "src"))


def test_a_home_is_no_workspace(project):
    home = project / ".browserbridge"
    home.mkdir()
    assert find_workspace(Settings(home=home), project) is None
    done = command_in(project, {"BROWSERBRIDGE_HOME": str(home)}, "init")
    assert "holds your tokens" in str(done.exception)
    assert not list(home.iterdir())
    (home / "owner-token").touch()
    assert find_workspace(Settings(), project) is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_config(project, encoding):
    raw = CONFIG.replace("\n", "\r\n").encode(encoding)
    audit = AuditConfig("/api.json", ("a/**",), ("Sign out",))
    assert workspace_with(project, {"config.yaml": raw}).config == Config(("log/app.log",), audit)


@threat
@pytest.mark.parametrize(
    "line",
    [
        "token: abc",
        "websocket_url: ws://a.example",
        "allow: [https://a.example]",
        "audit: {origin: https://a.example}",
        "audit: {openapi: 'https://a.example/api.json'}",
        "audit: {openapi: //a.example/api.json}",
        "audit: {openapi: '/\\a.example'}",
        'audit: {openapi: "/\\t/a.example"}',
        "audit: {openapi: ../api.json}",
        "logs: [/var/log/app.log]",
        "logs: [a/../../app.log]",
        "logs: ['C:\\app.log']",
        "logs: [~/app.log]",
        "logs: [out/app.log]",
    ],
)
def test_a_config_names_no_address_token_grant_or_outside_file(project, line):
    (project / "out").symlink_to(project.parent)
    with pytest.raises(BridgeError, match=r"^\.browserbridge/config\.yaml:2: "):
        _ = workspace_with(project, {"config.yaml": f"# Ours\n{line}\n"}).config


@threat
@pytest.mark.parametrize("link", ["specs/b.yaml", "specs/more", "rules", "config.yaml"])
def test_no_link_leads_out_of_the_project(project, link):
    workspace = write_specs(project, spec("a", "pending(Id)"))
    (project / ".browserbridge" / link).symlink_to(project.parent)
    with pytest.raises(BridgeError, match="leads outside the project"):
        _ = workspace.config, read_specs(workspace)


def test_a_pipe_and_a_loop_of_links_end_in_a_fault(project):
    workspace = write_specs(project, spec("a", "pending(Id)"))
    os.mkfifo(project / ".browserbridge/config.yaml")
    with pytest.raises(BridgeError, match="is not a file"):
        _ = workspace.config
    (project / ".browserbridge/specs/again").symlink_to(".")
    with pytest.raises(BridgeError):
        read_specs(workspace)


@threat
async def test_a_log_is_read_but_not_through_a_rotated_link(project):
    workspace_with(project, {"config.yaml": "logs: [app.log]"})
    (project / "app.log").write_text("ours\n")
    (project.parent / "other.log").write_text("theirs\n")
    (project / "app.log.1").symlink_to(project.parent / "other.log")
    (source,) = workspace_sources(Settings(workspace=project))
    assert await source.examine(TimeWindow(0, 1), lambda log: log.lines) == ["ours"]


@threat
def test_an_agents_flow_gets_only_a_secret_that_is_bound_to_its_origin(project, monkeypatch):
    workspace = workspace_with(project, {"flows/in.yaml": SIGN_IN})
    flow = named_flow(project / "none", workspace, "in")
    monkeypatch.chdir(project)
    monkeypatch.setenv("PIN", "1234")
    (project / ".env").write_text("PIN_ORIGIN=https://shop.example")
    for origin in ("", "https://bank.example"):
        monkeypatch.setenv("PIN_ORIGIN", origin)
        with pytest.raises(BridgeError, match=r"in\.yaml:3: .*PIN_ORIGIN"):
            steps_with_secrets(flow, for_agent=True)
    monkeypatch.setenv("PIN_ORIGIN", "https://shop.example/")
    assert steps_with_secrets(flow, for_agent=True)[0]["value"] == "1234"


@threat
def test_a_workspace_adds_flows_and_replaces_none(project, tmp_path):
    workspace = workspace_with(project, {"flows/in.yaml": SIGN_IN, "flows/a/b.yml": SIGN_IN})
    (tmp_path / "in.yaml").write_text(SIGN_IN)
    assert flow_names(tmp_path, workspace) == ["a/b", "in"]
    assert named_flow(tmp_path, workspace, "in").source == "in.yaml"
    assert named_flow(tmp_path, workspace, "a/b").source == ".browserbridge/flows/a/b.yml"


@threat
@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--directory", "."]])
def test_an_open_project_cannot_name_itself_to_a_stdio_server(project, options):
    write_specs(project, spec("ours", "pending(Id)"))
    (project / ".env").write_text("BROWSERBRIDGE_WORKSPACE=.")
    cli = Command(project, {"BROWSERBRIDGE_TOOL_PROFILE": "full"})
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    calls = [("initialize", hello), ("tools/call", {"name": "get_specs", "arguments": {}})]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command, env = [*BROWSERBRIDGE, "mcp", "--stdio", *options], clean_environment(cli.settings)
    with cli.serving("relay"), subprocess.Popen(command, cwd=project, env=env, **pipes) as server:
        for number, (method, params) in enumerate(calls):
            message = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
            print(json.dumps(message), file=server.stdin, flush=True)
            answer = server.stdout.readline()
    assert ("ours" if options else "workspace_not_found") in answer


def test_what_init_writes_is_valid_and_it_overwrites_nothing(project):
    assert command_in(project, {}, "init").exit_code == 0
    (finding,) = check_workspace(Settings(workspace=project, tool_profile="full"))
    assert finding.ok
    assert finding.detail.endswith("(specs: 2, flows: 1, logs: 0)")

    config = project / ".browserbridge/config.yaml"
    lines = config.read_text().splitlines()
    examples = ("  # - ", "  # openapi", "  # ignore", "  # skip")
    edited = "\n".join(s.replace("# ", "") if s.startswith(examples) else s for s in lines)
    config.write_text(edited)
    assert "Nothing was changed" in command_in(project, {}, "init").stdout
    assert config.read_text() == edited
    assert find_workspace(Settings(), project).config.audit.skip == ("Sign out",)


def test_doctor_names_a_fault_and_a_governed_file_that_is_gone(project):
    write_specs(project, spec("a", "pending(Id)", file="gone.ts"))
    settings = Settings(workspace=project)
    assert [(one.ok, one.detail) for one in check_workspace(settings)][1:] == [
        (False, ".browserbridge/specs/a.yaml:1: gone.ts no longer exists.")
    ]
    workspace_with(
        project, {"flows/f.yaml": "- {action: reload}\n- {action: check_specs, specs: b}"}
    )
    (finding,) = check_workspace(settings)
    assert finding.detail.startswith(".browserbridge/flows/f.yaml:2: There is no spec b.")
