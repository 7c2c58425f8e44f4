"""Real MCP clients, set up as `browserbridge config` says, do jobs in a real browser."""

import pytest

from tests.support.browser import Chromium
from tests.support.harness import running_harness
from tests.support.processes import run_browserbridge
from tests.support.real_clients.clients import ClaudeCode
from tests.support.real_clients.mock_model import MockModel
from tests.support.real_clients.wire_formats import Call
from tests.support.site import Site

pytestmark = pytest.mark.real_clients


def test_claude_code_clicks(tmp_path):
    def script(url):
        steps = [{"action": "navigate", "url": url}, {"action": "click", "text": "Pay"}]
        result = yield Call("act", {"steps": steps})
        assert '"ok":true' in result, result
        return "Paid."

    with Site() as site, running_harness(Chromium, site, tmp_path) as harness:
        url = site.page("<button onclick=\"report('paid', true)\">Pay</button>")
        token = {"BROWSERBRIDGE_AGENT_TOKEN": harness.bridge.owner_token}
        client = ClaudeCode(tmp_path / "user", token)
        client.shell(
            run_browserbridge(["config", "claude-code"], harness.bridge.environment).stdout
        )
        with MockModel(script(url)) as model:
            assert "Paid." in client.work(model)
        assert site.reports("paid") == [True]
