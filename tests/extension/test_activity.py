"""The person sees what agents do, and what they did."""

import json
from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.extension.own_pages import expect_state, own_pages, press
from tests.extension.probe import ADA, ProbedChromium
from tests.support.agent import Agent
from tests.support.bridge import Bridge
from tests.support.browser import unattended
from tests.support.devtools import kill_worker
from tests.support.harness import EVERY_TOOL
from tests.support.polling import wait_until
from tests.support.receipt import STORED_STEPS
from tests.support.site import Site


@pytest.fixture(scope="module")
def bridge(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Bridge]:
    with Bridge(tmp_path_factory.mktemp("bridge"), EVERY_TOOL) as bridge:
        yield bridge


@pytest.mark.slow
def test_work_shows_on_the_badge_and_in_the_popup(
    bridge: Bridge, site: Site, tmp_path: Path
) -> None:
    with (
        ProbedChromium(tmp_path, unattended(bridge, {}), debugging=True) as browser,
        own_pages(browser) as pages,
    ):
        page = pages.open(site.page("<title>Inbox</title>"))
        popup = pages.popup()
        expect_state(popup, "Connected")
        (tab,) = popup.evaluate("(url) => chrome.tabs.query({ url })", page.url)

        def wait_for_badges(*texts: str) -> None:
            read = (
                "(tabId) => Promise.all([{}, { tabId }].map((t) => chrome.action.getBadgeText(t)))"
            )
            wait_until(lambda: popup.evaluate(read, tab["id"]) == list(texts), f"badges {texts}")

        browser.evaluate(f"globalThis.done = probe.markWorking({json.dumps(ADA)}, {tab['id']})")
        expect(popup.locator("#working")).to_contain_text("“Mail helper” is working")
        expect(popup.locator("#working")).to_contain_text("Inbox")
        wait_for_badges("►", "▼")
        page.goto(site.page("<title>Sent</title>"))
        wait_for_badges("►", "▼")

        browser.evaluate("done()")
        wait_for_badges("ON", "ON")
        expect(popup.locator("#working")).to_be_hidden()


@pytest.mark.slow
def test_the_log_is_bounded_kept_exported_and_cleared(
    bridge: Bridge, agent: Agent, site: Site, tmp_path: Path
) -> None:
    presets = unattended(bridge, {site.origin: "act"})
    with ProbedChromium(tmp_path, presets, debugging=True) as browser, own_pages(browser) as pages:
        browser.wait_online(agent)
        browser.evaluate("""for (let n = 0; n < 6000; n++)
          probe.logRequest({ agent: { id: "busy" }, action: String(n), outcome: "ok" })""")
        pages.open(site.page("<label>Salary <input></label>"))
        for _ in range(2):
            agent.ok("query_facts", query="toast(_, T)", browserInstanceId=browser.instance_id)
        steps = [{"action": "fill", "label": "Salary", "value": "typed-marker"}]
        agent.ok("act", steps=steps, browserInstanceId=browser.instance_id)
        panel = pages.open(f"{pages.origin}/receipt.html")
        filled = panel.locator(".step", has_text="Salary")
        expect(filled).to_contain_text("typed-marker")
        wait_until(lambda: "typed-marker" in str(panel.evaluate(STORED_STEPS)), "the step's saving")

        kill_worker(browser)
        panel.reload()
        expect(filled).to_contain_text("typed-marker")
        with panel.expect_download() as download:
            press(panel, "Export")
        text = download.value.path().read_text()
        assert "typed-marker" not in text and "Salary" not in text
        log = json.loads(text)
        (real,) = [entry for entry in log if entry["action"] == "fill"]
        assert real["agent"]["id"] == "owner"
        assert (real["origin"], real["outcome"]) == (site.origin, "ok")
        assert [entry["action"] for entry in log].count("query facts") == 1
        assert 4750 < len(log) <= 5000
        older = [int(entry["action"]) for entry in log if entry["agent"]["id"] == "busy"]
        assert older == list(range(5999, 5999 - len(older), -1))

        setup = pages.setup()
        press(setup, "Clear")
        expect(setup.get_by_text("No entries.")).to_be_visible()
        expect(panel.locator("#empty")).to_be_visible()
        assert panel.evaluate(STORED_STEPS) == []
        assert '"busy"' not in json.dumps(setup.evaluate("chrome.storage.local.get()"))
