"""What the person lowers or blocks stays so, and their grants do not pass to another bridge."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playwright.sync_api import Page, expect

from tests.extension.own_pages import expect_state, own_pages, press
from tests.extension.test_grants import choose
from tests.extension.test_screens import audit_tab
from tests.support.agent import Agent, Json
from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import Chromium, unattended
from tests.support.devtools import kill_worker, move_clock
from tests.support.pairing import run_pair
from tests.support.polling import wait_until
from tests.support.prompt import Person
from tests.support.site import Site
from tests.support.steps import PAY, click, step

pytestmark = pytest.mark.slow

BANK = "https://bank.example"


def pay(agent: Agent) -> Json:
    return agent.call("act", steps=[click("Pay")])


def overview(page: Page) -> Json:
    reply: Json = page.evaluate("chrome.runtime.sendMessage({ command: 'overview' })")
    return dict(reply["overview"])


def test_the_popup_lowers_every_agent_and_a_block_returns(
    bridge: Bridge, agent: Agent, site: Site, tmp_path: Path
) -> None:
    presets = unattended(bridge, {}).model_copy(
        update={"no_prompt": None, "allow_scripts": [site.origin]}
    )
    url = site.page(PAY)
    with Chromium(tmp_path, presets, url, debugging=True) as browser, ThreadPoolExecutor() as pool:
        browser.wait_online(agent)
        site.find_page(url)
        first = pool.submit(pay, agent)
        Person(browser).allow("always", "act")
        first.result()
        site.wait_for("paid")

        with own_pages(browser) as pages:
            popup = pages.popup(over=pages.context.pages[0])
            expect(popup.locator("#access")).to_contain_text("Apart from the exceptions")
            choose(popup, "Read only")
            expect(popup.locator("#access")).to_have_text("Agents can read, but not click or type.")
            assert pay(agent)["error"]["code"] == "permission_denied"
            assert len(site.reports("paid")) == 1
            assert overview(popup)["scriptGrants"] == []

            choose(popup, "Blocked")
            choose(popup, "Read only")
            popup.get_by_label("How long").select_option("hour")
            expect(popup.locator("#afterwards")).to_contain_text("Blocked")
            agent.ok("observe")

        browser.restart()
        browser.wait_online(agent)
        wait_until(lambda: agent.call("observe")["ok"], "the page to be read")
        move_clock(browser, 3601)
        # The jump looks like sleep, so the link is made anew.
        wait_until(lambda: "is closed to you" in agent.text("observe"), "the block", 60)


def test_grants_wait_under_another_bridge(
    bridge: Bridge, agent: Agent, site: Site, tmp_path: Path
) -> None:
    grants = {site.origin: "act", site.other_origin: "read", BANK: "deny"}
    presets = unattended(bridge, grants).model_copy(update={"allow_scripts": [site.origin]})
    with (
        Bridge(tmp_path / "other", WHILE_STARTING) as other,
        other.agent() as stranger,
        Chromium(tmp_path, presets, debugging=True) as browser,
        own_pages(browser) as pages,
    ):
        browser.wait_online(agent)
        shop, setup = pages.open(site.page(PAY)), pages.setup()
        expect_state(setup, "Connected")
        waiting = setup.locator("#waiting-list > li")

        def save(url: str, token: str) -> None:
            relay = {"url": url, "token": token, "label": presets.label}
            setup.evaluate("(relay) => chrome.runtime.sendMessage({command:'save', relay})", relay)

        save(other.relay_url, other.pairing_token)
        expect(waiting).to_have_count(3)
        save(bridge.relay_url, bridge.pairing_token)
        expect(setup.locator("#waiting")).to_be_hidden()

        setup.locator("#connection").evaluate("(details) => details.open = true")
        setup.get_by_label("Pairing string").fill(run_pair(other))
        press(setup, "Pair")
        expect(setup.locator("#encrypted")).to_be_visible()
        expect(waiting).to_have_count(3)
        expect(setup.locator("#sites .site")).to_have_text([BANK])
        audit_tab(browser, setup, "grants wait")

        kill_worker(browser)
        popup = pages.popup(over=shop)
        expect(popup.locator("#waiting-list > li")).to_have_count(3)
        wait_until(lambda: "confirm the list" in str(pay(stranger)), "the refusal", 60)
        assert site.reports("paid") == []

        popup.get_by_role("button", name=f"Discard {site.origin}, Run scripts").click()
        expect(waiting).to_have_count(2)
        press(popup, "Confirm all")
        expect(popup.locator("#waiting")).to_be_hidden()
        assert pay(stranger)["ok"]
        assert site.reports("paid") == [True]
        assert overview(popup)["scriptGrants"] == []

        popup.evaluate("chrome.runtime.sendMessage({ command: 'unpair' })")
        save(bridge.relay_url, bridge.pairing_token)
        press(popup, "Discard all")
        expect(popup.locator("#waiting")).to_be_hidden()
        assert [grant["origin"] for grant in overview(popup)["grants"]] == [BANK]


def test_the_popup_closes_an_agents_own_tabs(
    bridge: Bridge, agent: Agent, site: Site, tmp_path: Path
) -> None:
    mine, theirs = site.page("<h1>Mine</h1>"), site.page("<h1>Theirs</h1>")
    with Chromium(tmp_path, unattended(bridge, site.grants), mine, debugging=True) as browser:
        browser.wait_online(agent)
        steps = [step("open_tab", url=theirs)] * 2
        agent.ok("act", steps=steps, browserInstanceId=browser.instance_id)
        with own_pages(browser) as pages:
            popup = pages.popup()
            expect(popup.get_by_text("2 tabs of its own")).to_be_visible()
            audit_tab(browser, popup, "own tabs")
            popup.get_by_role("button", name="Close its tabs").click()
            expect(popup.locator("#own-tabs > li")).to_have_count(0)
            wait_until(lambda: [page.url for page in site.open_pages()] == [mine], "them to close")
