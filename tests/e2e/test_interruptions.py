"""Restarts, sleep and Stop in the middle of an agent's work."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from tests.extension.own_pages import own_pages, press
from tests.support.agent import Agent
from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import Chromium, unattended
from tests.support.devtools import kill_worker
from tests.support.polling import wait_until
from tests.support.steps import PAY, click, failure, ref_of, step
from tests.support.tabs import Tabs

pytestmark = pytest.mark.chromium_only("needs the service worker and the debugging port")

PARKED = step("wait", "Go on", timeoutMs=100_000)
GO_ON = "document.body.insertAdjacentHTML('beforeend', '<p>Go on')"


@dataclass
class Setup:
    bridge: Bridge
    agent: Agent
    browser: Chromium
    tabs: Tabs


@pytest.fixture(scope="module")
def own(running_site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("interrupted")
    with Bridge(folder) as bridge, bridge.agent() as agent:
        presets = unattended(bridge, running_site.grants)
        with Chromium(folder, presets, running_site.start_url, debugging=True) as browser:
            browser.wait_online(agent)
            yield Setup(bridge, agent, browser, Tabs(agent, running_site, browser))


@pytest.fixture
def meanwhile():
    with ThreadPoolExecutor() as pool:
        yield pool.submit


def restart_worker(own):
    (before,) = own.agent.browsers()
    kill_worker(own.browser)

    def is_back():
        return [
            each for each in own.agent.browsers() if each["connectedAt"] != before["connectedAt"]
        ]

    wait_until(is_back, "the worker to connect again", seconds=60)


def is_held(tab):
    """Under the debugger, a background tab believes that it is on show."""
    return not tab.evaluate("document.hidden")


def test_a_new_worker_keeps_refs_and_keys_and_lets_go_of_tabs(own, site, meanwhile):
    tab, other = (own.tabs.open(site.page(PAY), background=True) for _ in range(2))
    ref = ref_of(tab, "Pay")
    tab.act(click("Pay"), idempotencyKey="done")
    cut = [click("Pay"), PARKED, click("Pay")]
    cut_short = meanwhile(failure, tab, *cut, idempotencyKey="cut")
    site.wait_for("paid", 2)
    assert is_held(other)

    restart_worker(own)
    assert cut_short.result()["code"] == "outcome_unknown"
    wait_until(lambda: not is_held(other), "the debugger to be released")
    tab.evaluate(GO_ON)
    assert tab.act(click("Pay"), idempotencyKey="done")["repeated"]
    assert failure(tab, *cut, idempotencyKey="cut")["code"] == "outcome_unknown"
    assert site.reports("paid") == [True, True]

    assert int(ref_of(other, "Pay")[1:]) > int(ref[1:])
    assert ref_of(tab, "Pay") == ref
    assert own.agent.ok("act", steps=[click(ref=ref)])["tabId"] == tab.id
    assert site.reports("paid") == [True, True, True]


@pytest.mark.slow
def test_a_key_holds_across_a_restart_of_the_mcp_server(own, site, meanwhile):
    tab = own.tabs.open(site.page(PAY))
    steps = [click("Pay"), PARKED]
    with own.bridge.agent() as doomed:
        meanwhile(doomed.call, "act", steps=steps, tabId=tab.id, idempotencyKey="server")
        site.wait_for("paid")
        own.bridge.mcp.kill()
    own.bridge.start()
    wait_until(own.agent.browsers, "the browser to be listed")
    tab.evaluate(GO_ON)
    tab.act(*steps, idempotencyKey="server")
    assert site.reports("paid") == [True]


@pytest.mark.slow
def test_a_frozen_browser_starts_no_step_when_it_wakes(own, site, meanwhile):
    tab = own.tabs.open(site.page(PAY))
    steps = [click("Pay"), PARKED, click("Pay")]
    midway = meanwhile(failure, tab, *steps, idempotencyKey="frozen")
    site.wait_for("paid")
    with own.browser.process.frozen():
        assert failure(tab, click("Pay"))["code"] == "outcome_unknown"
        assert midway.result()["code"] == "outcome_unknown"
    tab.evaluate(GO_ON)
    wait_until(lambda: own.agent.call("list_tabs")["ok"], "the browser to answer")
    assert failure(tab, *steps, idempotencyKey="frozen")["code"] in ("aborted", "outcome_unknown")
    tab.act(step("read"))
    assert site.reports("paid") == [True]


@pytest.mark.slow
def test_long_work_is_still_running_while_an_idle_tab_is_let_go(own, site):
    idle, busy = (own.tabs.open(site.page(PAY), background=True) for _ in range(2))
    assert is_held(idle)
    error = failure(busy, PARKED, click("Pay"))
    assert error["code"] == "still_running"
    wait_until(lambda: not is_held(idle), "the debugger to be released", seconds=40)
    busy.evaluate(GO_ON)
    assert own.agent.ok("get_run", runId=error["runId"])["tabId"] == busy.id
    assert site.reports("paid") == [True]


@pytest.mark.slow
def test_stop_ends_the_batch_and_lets_go_of_the_tab(site, tmp_path, meanwhile):
    url = site.page(PAY)
    with Bridge(tmp_path, WHILE_STARTING) as bridge, bridge.agent() as agent:
        presets = unattended(bridge, site.grants)
        with Chromium(tmp_path, presets, site.start_url, debugging=True) as browser:
            browser.wait_online(agent)
            tab = Tabs(agent, site, browser).open(url, background=True)
            stopped = meanwhile(failure, tab, click("Pay"), PARKED, click("Pay"))
            site.wait_for("paid")
            assert is_held(tab)
            with own_pages(browser) as pages:
                press(pages.popup(), "Stop all agents")
                assert stopped.result()["code"] in ("stopped_by_user", "outcome_unknown")
            tab.evaluate(GO_ON)
            wait_until(lambda: not is_held(tab), "the debugger to be released")
            assert site.reports("paid") == [True]


@pytest.mark.slow
def test_the_browsers_and_the_extensions_own_pages_are_out_of_reach(own, site):
    for url in ("chrome://version", None):
        with own_pages(own.browser) as pages:
            page = pages.open(url) if url else pages.setup()
            page.bring_to_front()
            listed = own.agent.ok("list_tabs")
            assert listed["hidden"] == 1
            assert not any(tab["active"] for tab in listed["tabs"])
            # A new conversation begins in the active tab.
            with Agent(own.bridge.mcp_url, own.bridge.owner_token, "legacy") as newcomer:
                tab_id = newcomer.error("observe")["tabId"]
            for tool, arguments in [
                ("observe", {}),
                ("screenshot", {}),
                ("act", {"steps": [click(x=50, y=50)]}),
                ("act", {"steps": [step("press", key="Enter")]}),
                ("act", {"steps": [step("navigate", url=site.page(PAY))]}),
                ("act", {"steps": [step("close_tab")]}),
            ]:
                error = own.agent.error(tool, tabId=tab_id, **arguments)
                assert error["code"] == "unsupported_page"
            for each in pages.context.pages:
                if not each.url.startswith("http"):
                    each.close()
