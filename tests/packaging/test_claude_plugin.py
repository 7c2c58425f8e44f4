import json
import tomllib

import pytest

from tests.support.extension_build import ROOT
from tests.support.real_clients.clients import ClaudeCode
from tests.support.real_clients.mock_model import MockModel

PLUGIN = ROOT / "skills"


def test_the_plugin_has_the_version_of_the_project():
    """Claude Code updates a plugin only when this changes."""
    manifest = json.loads((PLUGIN / ".claude-plugin" / "plugin.json").read_text())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert manifest["version"] == project["version"]


@pytest.mark.real_clients
def test_claude_code_installs_the_skill_and_no_server(tmp_path):
    def script():
        yield from ()
        return "Done."

    claude = ClaudeCode(tmp_path)
    for folder in (ROOT, PLUGIN):
        claude.shell(f"claude plugin validate --strict '{folder}'")
    claude.shell(f"claude plugin marketplace add '{ROOT}'")
    claude.shell("claude plugin install browserbridge@browserbridge")

    with MockModel(script()) as model:
        claude.work(model)
    assert "browserbridge:browserbridge: Work in the" in json.dumps(model.requests[0])
    # The entry is that of `browserbridge setup`, and the plugin must not add a second.
    assert "No MCP servers configured" in claude.shell("claude mcp list")
    # A clone holds .venv and perhaps a .env, and none of that may be copied.
    copied = {path.name for path in (tmp_path / ".claude" / "plugins").rglob("*")}
    assert "pyproject.toml" not in copied
