"""`browserbridge audit`, as a process."""

import json
import signal

import pytest

from tests.support.polling import wait_until
from tests.support.processes import BROWSERBRIDGE, Process, run_browserbridge
from tests.support.site import Reply

JSON = {"Content-Type": "application/json"}
TOKEN = "q7Lw2xVd9KpT4mZs8RbN3cYh"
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


@pytest.mark.chromium_only("an audit needs the debugger")
def test_an_address_is_audited_without_a_lasting_tab(agent, bridge, site, tabs, tmp_path):
    document = {"openapi": "3.0.0", "paths": {"/api/seen": {"put": {}}}}
    site.route("/openapi.json", Reply(json.dumps(document), headers=JSON))
    page = """<h1>Inbox</h1><script>localStorage.seen = 1;
        fetch('/api/seen', {method: 'POST'})</script>"""
    # Results mask the query, and the page needs it.
    path = site.route("/inbox", lambda visit: Reply(page * (visit.query == {"token": TOKEN})))
    own = tabs.open(site.page("<h1>Another page</h1>"))

    done = run_browserbridge(["audit", "--url", f"{path}?token={TOKEN}"], bridge.environment)

    assert done.returncode == 1, done.stdout + done.stderr
    assert "wrong_method: POST /api/seen" in done.stdout and TOKEN not in done.stdout
    assert len(agent.ok("list_tabs")["tabs"]) == 2
    assert (site.posts(), own.evaluate("localStorage.seen")) == ([], None)
    assert agent.ok("observe")["tabId"] == own.id
    found = tabs.open(path).ok("query_facts", query="finding(_, Kind, _, _, _)")
    assert found["rows"] == [{"Kind": "wrong_method"}]
