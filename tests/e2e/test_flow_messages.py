"""A replayed flow tells what the page said that it had not said in the recording."""

import pytest
import yaml

from tests.support.agent import Agent
from tests.support.agent_tokens import create_token
from tests.support.flows import flow_command, write_flow
from tests.support.site import Reply
from tests.support.steps import click, step

pytestmark = pytest.mark.chromium_only("the command and the server do not depend on the browser")

PAGE = """<h1>Konto</h1><p id=note></p><button
    onclick="fetch('/save').then((answer) => answer.text()).then((text) => note.append(text))"
    >Senden</button><button onclick="report('deleted')">Alle entfernen</button>"""


@pytest.mark.slow
def test_a_draft_lists_the_messages_and_a_replay_notes_another(site, tabs, bridge, tmp_path):
    token = create_token(bridge.environment, "drafter of messages")
    site.route("/save", Reply("Gespeichert: #1"))
    tab = tabs.open(site.page(PAGE))
    with Agent(bridge.mcp_url, token) as agent:
        agent.ok("act", tabId=tab.id, steps=[click("Senden"), step("expect", text="Konto")])
    path = tmp_path / "draft.yaml"
    flow_command(bridge, "draft", "-o", path, BROWSERBRIDGE_AGENT_TOKEN=token)
    assert yaml.safe_load(path.read_text())["messages"] == ["Gespeichert: #1"]
    assert flow_command(bridge, "run", path, "--tab", tab.id).stdout.endswith("0 failed\n")

    site.route("/save", Reply("Nicht gespeichert"))
    told = flow_command(bridge, "run", path, "--tab", tab.id).stdout
    assert 'note  the page said "Nicht gespeichert"' in told
    assert told.endswith("(1 passed with notes)\n")


def test_a_partial_name_fails_with_the_whole_one(site, tabs, bridge, tmp_path):
    tab = tabs.open(site.page(PAGE))
    steps = [click("entfernen") | {"timeoutMs": 0}, step("expect", text="Konto")]
    flow = write_flow(tmp_path / "old.yaml", site.origin, *steps)
    done = flow_command(bridge, "run", flow, "--tab", tab.id)
    assert (done.exit_code, site.reports("deleted")) == (1, [])
    (cause,) = [line for line in done.stdout.splitlines() if "old.yaml:3: target_not_found" in line]
    assert "Alle entfernen" in cause and "whole name" in cause
