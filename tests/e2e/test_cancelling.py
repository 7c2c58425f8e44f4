"""A cancelled call clicks no further, and its run can be asked for."""

import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from json import dumps

import httpx2
import pytest

from browserbridge import BrowserBridgeError, Client
from tests.support.agent import Agent
from tests.support.agent_tokens import create_token
from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import unattended
from tests.support.callers import caller
from tests.support.polling import wait_until
from tests.support.processes import BROWSERBRIDGE, clean_environment
from tests.support.steps import click, step
from tests.support.tabs import Tabs

PAGE = "".join(
    f"<button onclick=\"report('{name}', 1); this.after('.')\">{name}</button>"
    for name in ("Begin", "Save")
)
PARKED = step("wait", "Go on", timeoutMs=60_000)
GO_ON = "document.body.insertAdjacentHTML('beforeend', '<p>Go on')"
STEPS = [click("Begin"), PARKED, click("Save")]
SERVER_ONLY = pytest.mark.chromium_only("The browser's part is the same as in other tests")


def runs_in(agent, tab):
    return [run for run in agent.ok("get_run")["runs"] if run.get("tabId") == tab.id]


def running_at(agent, tab, index):
    def found():
        return [r for r in runs_in(agent, tab) if (r["state"], r["step"]) == ("running", index)]

    return wait_until(found, f"a run at step {index}", seconds=60)[0]


@pytest.mark.parametrize("way", ["session", "2026-07-28", "stdio"])
def test_a_cancel_ends_the_batch_and_a_retry_learns_how_far_it_came(tabs, site, agent, bridge, way):
    tab = tabs.open(site.page(PAGE))
    arguments = {"tabId": tab.id, "steps": STEPS, "idempotencyKey": f"cancelled-{way}"}
    with caller(bridge, way) as start:
        call = start("act", **arguments)
        run = running_at(agent, tab, 1)
        call.cancel()
        assert agent.error("get_run", runId=run["runId"])["code"] == "aborted"
        # The client can go on.
        assert not start("list_tabs").result().is_error
    tab.evaluate(GO_ON)
    retry = agent.call("act", **arguments)
    assert (retry["error"]["code"], retry["error"]["step"]) == ("aborted", 1)
    assert "Step 0 ran. Steps 1 to 2 did not run." in retry["error"]["message"]
    assert retry["data"]["repeated"]
    assert (site.reports("Begin"), site.reports("Save")) == ([1], [])


@pytest.mark.slow
def test_a_retry_starts_anew_only_a_batch_that_was_not_under_way(tabs, site, agent, bridge):
    tab = tabs.open(site.page(PAGE))
    pausing = {"steps": [step("wait", timeoutMs=40_000), click("Save")], "idempotencyKey": "paused"}
    queued = {"steps": [click("Begin")], "idempotencyKey": "queued"}
    with caller(bridge, "session") as start:
        first = start("act", tabId=tab.id, **pausing)

        def in_the_way():
            return tab.call("screenshot").get("error", {}).get("runId")

        first_id = wait_until(in_the_way, "the batch to hold the tab", seconds=60)
        second = start("act", tabId=tab.id, **queued)
        (second_id,) = wait_until(
            lambda: [r["runId"] for r in runs_in(agent, tab) if r["actions"] == "click Begin"],
            "the second batch",
        )
        for call, run_id in ((second, second_id), (first, first_id)):
            call.cancel()
            assert agent.error("get_run", runId=run_id)["code"] == "aborted"
    assert site.reports("Begin") == []
    assert "Steps 0 to 1 did not run." in tab.error("act", **pausing)["message"]
    tab.ok("act", **queued)
    assert (site.reports("Begin"), site.reports("Save")) == ([1], [])


@pytest.mark.slow
@SERVER_ONLY
def test_ctrl_c_ends_the_batch_of_the_call_command(tabs, site, agent, bridge):
    tab = tabs.open(site.page(PAGE))
    command = [*BROWSERBRIDGE, "call", "act", dumps({"tabId": tab.id, "steps": STEPS})]
    with subprocess.Popen(command, env=clean_environment(bridge.environment), cwd="/") as process:
        try:
            run = running_at(agent, tab, 1)
        finally:
            process.send_signal(signal.SIGINT)
    assert agent.error("get_run", runId=run["runId"])["code"] == "aborted"
    assert site.reports("Save") == []


@SERVER_ONLY
def test_a_library_call_that_lost_its_answer_names_its_run(tabs, site, agent, bridge):
    tab = tabs.open(site.page(PAGE))
    with Client(bridge.mcp_url, bridge.owner_token) as client:
        client._http.timeout = httpx2.Timeout(5, read=0.5)
        with pytest.raises(BrowserBridgeError, match="outcome_unknown") as lost:
            client.act(STEPS, tab_id=tab.id)
    assert running_at(agent, tab, 1)["runId"] == lost.value.run_id
    tab.evaluate(GO_ON)
    assert agent.ok("get_run", runId=lost.value.run_id)["tabId"] == tab.id
    assert site.reports("Save") == [1]


@pytest.mark.slow
def test_a_run_is_listed_and_named_as_in_the_way_to_its_own_agent_alone(tabs, site, agent, bridge):
    tab, before = tabs.open(site.page(PAGE + "<input aria-label=Note>")), time.time()
    steps = [step("fill", label="Note", value="PRIVATE"), *STEPS[1:]]
    token = create_token(bridge.environment, f"other-{time.time_ns()}")
    with ThreadPoolExecutor() as pool, Agent(bridge.mcp_url, token) as other:
        call = pool.submit(tab.error, "act", steps=steps)
        run = running_at(agent, tab, 1)
        foreign = pool.submit(other.error, "screenshot", tabId=tab.id)
        own = tab.error("screenshot")
        assert (own["code"], own["runId"]) == ("browser_busy", run["runId"])
        assert foreign.result()["code"] == "browser_busy" and "runId" not in foreign.result()
        assert other.ok("get_run")["runs"] == []
        assert other.error("abort_run", runId=run["runId"])["code"] == "run_not_found"
        assert agent.ok("abort_run", runId=own["runId"])["state"] == "aborted"
        assert call.result()["code"] == "aborted"
    ended = runs_in(agent, tab)[-1]
    assert before - 1 < datetime.fromisoformat(ended.pop("startedAt")).timestamp() < time.time()
    assert ended == {
        "runId": run["runId"],
        "state": "failed",
        "code": "aborted",
        "tabId": tab.id,
        "step": 1,
        "steps": 3,
        "actions": "fill Note, wait Go on, click Save",
    }


@pytest.mark.slow
@SERVER_ONLY
def test_get_run_gives_the_outcome_whose_answer_the_relay_lost(tmp_path, site, browser_type):
    with (
        Bridge(tmp_path, WHILE_STARTING) as bridge,
        bridge.agent() as agent,
        browser_type(tmp_path, unattended(bridge, site.grants), site.start_url) as browser,
        ThreadPoolExecutor() as pool,
    ):
        browser.wait_online(agent)
        tab = Tabs(agent, site, browser).open(site.page(PAGE))
        call = pool.submit(tab.error, "act", steps=STEPS)
        site.wait_for("Begin")
        bridge.relay.kill()
        lost = call.result()
        assert lost["code"] == "outcome_unknown"
        tab.evaluate(GO_ON)
        site.wait_for("Save")
        bridge.start()
        browser.wait_online(agent)
        assert agent.ok("get_run", runId=lost["runId"])["tabId"] == tab.id
