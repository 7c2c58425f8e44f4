"""The audit's test app: its back end refuses each planted fault, and accepts the mended calls."""

import re
from contextlib import ExitStack

import pytest

from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import unattended
from tests.support.contract_app import FAULTS, contract_app
from tests.support.harness import Harness
from tests.support.processes import free_port
from tests.support.steps import click, step
from tests.support.tabs import Tabs

pytestmark = [pytest.mark.chromium_only("it tests the app, not the browser"), pytest.mark.slow]

# Correct calls that the back end refuses.
EXPECTED = {"GET /api/notifications/announcement", "POST /api/members/1/reminders"}


def button(name, **fields):
    return click(role="button", name=name, **fields)


def link(name):
    return click(role="link", name=name)


def fill(**values):
    return step("fill", fields=[[label, value] for label, value in values.items()])


TOUR = [
    [step("fill", label="Find a task", value="page"), button("Search")],
    [link("Members"), button("Show activity", nth=0), button("Send reminder", nth=0)],
    [link("Reports"), click(role="tab", name="Progress"), click(role="tab", name="Workload")],
    [link("Settings"), link("Projects"), link("Website"), button("Mark done")],
    [fill(Title="Proofread", Estimate="2"), button("Add task")],
    [link("Projects"), button("Actions for Website"), click(role="menuitem", name="Archive")],
    [button("Actions for Warehouse"), click(role="menuitem", name="Delete", dialog="accept")],
    [button("New project"), fill(Name="Shop", Owner="a@example.com", Seats="2", Visibility="Team")],
    [button("Create")],
]


@pytest.fixture(scope="module")
def port():
    return free_port()


@pytest.fixture(scope="module")
def harness(browser_type, running_site, port, tmp_path_factory):
    folder = tmp_path_factory.mktemp("planner")
    with ExitStack() as stack:
        bridge = stack.enter_context(Bridge(folder, WHILE_STARTING))
        agent = stack.enter_context(bridge.agent())
        presets = unattended(bridge, running_site.grants | {f"http://127.0.0.1:{port}": "act"})
        browser = browser_type(folder, presets, running_site.start_url)
        stack.enter_context(browser).wait_online(agent)
        yield Harness(bridge, browser, agent, Tabs(agent, running_site, browser))


@pytest.mark.parametrize("faults", [FAULTS, ()], ids=["faulty", "mended"])
def test_only_the_planted_faults_are_refused(tabs, port, tmp_path, faults):
    with contract_app(tmp_path, faults, port=port) as app:
        tab = tabs.open(app.url)
        tab.act(*app.sign_in_steps())
        before = app.state()
        for steps in TOUR:
            result = tab.call("act", steps=steps)
            assert result["ok"] or (faults and result["error"]["code"] == "form_invalid"), result
        after = app.state()
        tab.act(step("navigate", url=app.url), button("Sign out"), step("wait", label="Password"))
        refused = set(re.findall(r'"(\w+ [^? ]+)\S* HTTP/1.1" [45]', app.process.output()))

    planted = {re.sub(r"\{\w+\}", "1", f"{fault.method} {fault.route}") for fault in faults}
    assert refused == planted | EXPECTED
    changed = {table for table in before if before[table] != after[table]}
    assert changed == ({"projects"} if faults else {"projects", "tasks"})
