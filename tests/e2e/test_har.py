"""A tab's recording as a HAR file, for a person and for an agent."""

import json
from urllib.parse import urlsplit

import httpx2
import pytest

from browserbridge_mcp.features.audit.har_export import export_har
from tests.support.agent import Agent
from tests.support.agent_tokens import create_token
from tests.support.command import Command
from tests.support.har import entries_of
from tests.support.polling import wait_until
from tests.support.second_server import second_server
from tests.support.site import Reply
from tests.support.steps import click, step

PAGE = """<script>const save = (path) => fetch(path + '?by=planted-name', {method: 'POST',
  headers: {Authorization: 'Bearer planted-token', 'Content-Type': 'application/json'},
  body: JSON.stringify({note: 'planted note', lines: [{count: 2}]})})</script>
  <button onclick="save('/orders')">Save</button><button onclick="save('/drafts')">Keep</button>"""


@pytest.fixture
def page(site):
    """Without a WebSocket, which would rule out a dry run."""
    site.has_channel = False
    site.route("/orders", Reply('{"detail": "No stock for planted-token"}', 409))
    yield site.route("/app", Reply(PAGE, headers={"Set-Cookie": "sid=planted-1; Max-Age=60"}))
    site.has_channel = True


def by_path(text):
    assert "planted" not in text
    return {urlsplit(each["request"]["url"]).path: each for each in entries_of(json.loads(text))}


def test_an_agent_gets_a_file_id(page, tabs, bridge):
    tab = tabs.open(page, background=True)
    tab.act(click("Save"))
    tab.act(click("Keep"), dryRun=True)
    with second_server(bridge) as server:
        data = server.run(lambda browser: export_har(browser.call, browser, tab.id))
    url = bridge.mcp_url.replace("/mcp", f"/files/{data['fileId']}")
    headers = {"Authorization": f"Bearer {bridge.owner_token}"}
    entries = by_path(httpx2.get(url, headers=headers, trust_env=False).text)
    assert list(entries) == ["/app", "/orders", "/drafts"] and data["requests"] == 3
    request, response = entries["/orders"]["request"], entries["/orders"]["response"]
    assert {"name": "authorization", "value": "Bearer <redacted>"} in request["headers"]
    assert {"name": "sid", "value": "<redacted>"} in request["cookies"]
    assert request["queryString"] == [{"name": "by", "value": "<string>"}]
    sent = json.loads(request["postData"]["text"])
    assert sent == {"note": "<string>", "lines": [{"count": "<integer>"}]}
    assert response["status"] == 409 and "No stock for …" in response["content"]["text"]
    assert [path for path, each in entries.items() if each.get("_held")] == ["/drafts"]
    assert entries["/drafts"]["request"]["postData"] == request["postData"]


def test_the_command_exports_an_agents_recording_for_the_owner_alone(page, tabs, bridge, tmp_path):
    token = create_token(bridge.environment, "exporter")
    with Agent(bridge.mcp_url, token) as agent:
        opened = agent.ok("act", steps=[step("open_tab", url=page), click("Save")])
    command, tab = Command(tmp_path, bridge.environment), str(opened["tabId"])
    command.output("har", "--agent", "exporter", "--tab", tab, "-o", "out.har")
    assert list(by_path((tmp_path / "out.har").read_text())) == ["/app", "/orders"]
    start_tab = str(tabs.start_tab_id)
    assert "holds no requests" in command.refusal("har", "--agent", "exporter", "--tab", start_tab)
    # That has not changed the agent's current tab.
    assert list(by_path(command.output("har", "--agent", "exporter"))) == ["/app", "/orders"]
    assert "give --agent NAME" in command.refusal("har", "--tab", tab)
    assert "owner's token" in command.refusal(
        "har", "--agent", "owner", BROWSERBRIDGE_AGENT_TOKEN=token
    )


def test_it_holds_a_beacon_that_is_sent_as_the_page_loads(site, tabs, bridge, agent, tmp_path):
    site.route("/note", Reply("", 500))
    url = site.page("<h1>Hello</h1><script>navigator.sendBeacon('/note')</script>")
    opened = agent.ok("act", steps=[step("open_tab", url=url)])
    command = Command(tmp_path, bridge.environment)

    def status():
        entry = by_path(command.output("har", "--tab", str(opened["tabId"]))).get("/note")
        return entry and entry["response"]["status"]

    assert wait_until(status, "the beacon's answer") == 500
