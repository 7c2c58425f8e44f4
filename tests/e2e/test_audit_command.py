"""`browserbridge audit`, as a process."""

import signal

import pytest

from tests.support.polling import wait_until
from tests.support.processes import BROWSERBRIDGE, Process
from tests.support.site import Reply

PAGE = """<button onclick="fetch('/slow')">First</button>
  <button onclick="fetch('/later')">Second</button>"""


@pytest.mark.chromium_only("an audit needs the debugger")
def test_ctrl_c_stops_the_audit_in_the_browser(agent, bridge, site, tabs, tmp_path):
    site.route("/slow", Reply(delay=10))
    tab = tabs.open(site.page(PAGE))
    command = [*BROWSERBRIDGE, "audit", "--tab", str(tab.id)]
    audit = Process(command, tmp_path / "audit.log", bridge.environment)
    audit.start()
    try:
        audit.wait_until(lambda: site.visits("/slow"), "the first step")
    finally:
        audit.stop(signal.SIGINT)

    wait_until(lambda: len(agent.ok("list_tabs")["tabs"]) == 2, "the audit's tab to close")
    assert site.visits("/later") == []
    assert "To go on, use --id" in audit.output()
