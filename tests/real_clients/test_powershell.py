"""The lines that `browserbridge config` prints for PowerShell, run by PowerShell."""

import re
import shlex

import pytest

from tests.support.bridge import Bridge
from tests.support.processes import run_browserbridge
from tests.support.real_clients.clients import POWERSHELL, ClaudeCode
from tests.support.real_clients.mock_model import MockModel
from tests.support.real_clients.wire_formats import Call


@pytest.mark.real_clients("powershell")
def test_claude_code_is_set_up_with_a_token_that_works(tmp_path):
    def script():
        return (yield Call("list_browsers", {}))

    with Bridge(tmp_path) as bridge:
        arguments = ["config", "claude-code", "--shell", "powershell"]
        printed = run_browserbridge(arguments, bridge.environment)
        (set_variable,) = re.findall(r"\$env:.*", printed.stderr)
        lines = tmp_path / "lines.ps1"
        lines.write_text(f"{set_variable}\n{printed.stdout}")
        home = tmp_path / "user"
        ClaudeCode(home, bridge.environment).shell(shlex.join([str(POWERSHELL), str(lines)]))
        # In a later terminal, which does not have the variable.
        with MockModel(script()) as model:
            ClaudeCode(home).work(model)
    assert '{"ok":true,"data":{"browsers":[]' in model.answer
