"""Only the person, in the extension's own pages, opens a site to agents."""

from pathlib import Path

import pytest
from playwright.sync_api import Page, expect

from tests.extension.own_pages import expect_state, own_pages, press
from tests.extension.probe import ADA, ProbedChromium
from tests.support.agent import Agent
from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.devtools import move_clock
from tests.support.polling import wait_until
from tests.support.site import Site

PAYSLIP = """<title>Payslip</title><p>Net pay 1,234</p>
<button onclick="report('approved', true)">Approve</button>"""

# Runs where a content script runs, and tries what only our own pages may do.
FROM_A_CONTENT_SCRIPT = """async (url) => {
  const [tab] = await chrome.tabs.query({ url });
  const [{ result }] = await chrome.scripting.executeScript({
    target: { tabId: tab.id },
    func: async () => {
      const attempt = async (run) => { try { return await run() ?? null } catch { return null } };
      const grant = { origin: "*", level: "act" };
      return {
        reply: await attempt(() => chrome.runtime.sendMessage({ command: "setGrant", grant })),
        stored: await attempt(() => chrome.storage.local.get()),
        ran: location.href,
      };
    },
  });
  return result;
}"""


def choose(popup: Page, level: str) -> None:
    press(popup, level)
    expect(popup.get_by_role("button", pressed=True)).to_have_text(level)


@pytest.mark.slow
def test_allow_this_site_and_take_it_back(
    bridge: Bridge, agent: Agent, site: Site, tmp_path: Path
) -> None:
    with (
        Chromium(tmp_path, unattended(bridge, {}), debugging=True) as browser,
        own_pages(browser) as pages,
    ):
        browser.wait_online(agent)
        target = {"browserInstanceId": browser.instance_id}
        approve = [{"action": "click", "text": "Approve"}]
        popup = pages.popup(over=pages.open(site.page(PAYSLIP)))
        expect(popup.locator("#site")).to_have_text(site.origin)
        assert agent.error("read_current_page", **target)["code"] == "permission_denied"

        choose(popup, "Read only")
        assert "Net pay 1,234" in agent.text("read_current_page", **target)
        assert agent.error("act", steps=approve, **target)["code"] == "permission_denied"
        assert site.reports("approved") == []

        choose(popup, "Read and act")
        agent.ok("act", steps=approve, **target)
        assert site.reports("approved") == [True]

        choose(popup, "Blocked")
        assert agent.error("read_current_page", **target)["code"] == "permission_denied"

        choose(popup, "Ask before sending")
        expect(pages.setup().get_by_label(f"Access to {site.origin}")).to_have_value("guard")


@pytest.mark.threat("A hostile page")
def test_a_content_script_gets_neither_grants_nor_the_token(
    bridge: Bridge, site: Site, tmp_path: Path
) -> None:
    with (
        Chromium(tmp_path, unattended(bridge, {}), debugging=True) as browser,
        own_pages(browser) as pages,
    ):
        url = pages.open(site.page(PAYSLIP)).url
        setup = pages.setup()
        expect_state(setup, "Connected")
        result = setup.evaluate(FROM_A_CONTENT_SCRIPT, url)
        assert (result["ran"], result.get("reply"), result.get("stored")) == (url, None, None)
        setup.reload()
        expect_state(setup, "Connected")
        expect(setup.get_by_text("No site is allowed yet")).to_be_visible()


@pytest.mark.slow
def test_a_grant_for_one_agent_by_keyboard(bridge: Bridge, tmp_path: Path) -> None:
    mail, owner = "https://mail.example", {"id": "owner"}
    with (
        ProbedChromium(tmp_path, unattended(bridge, {}), debugging=True) as browser,
        own_pages(browser) as pages,
    ):

        def wait_for_level(level: str | None) -> None:
            wait_until(lambda: browser.call("levelFor", owner, mail) == level, f"level {level}")

        def press_keys(keys: str) -> None:
            for key in keys.split():
                setup.keyboard.press(key)

        setup = pages.setup()
        expect_state(setup, "Connected")
        setup.get_by_label("Add a site").fill("mail.example")
        press_keys("Tab ArrowDown Tab Tab ArrowUp Tab Enter")
        wait_for_level("read")
        assert browser.call("levelFor", ADA, mail) is None
        duration = setup.get_by_label(f"How long for {mail}")
        expect(duration).to_have_value("hour")

        setup.get_by_label(f"Access to {mail}").focus()
        press_keys("End")
        wait_for_level("act")
        expect(duration).to_have_value("hour")
        press_keys("Tab End")
        expect(duration).not_to_contain_text("Until")
        move_clock(browser, 2 * 3600)
        wait_for_level("act")
        press_keys("Tab Enter")
        wait_for_level(None)
