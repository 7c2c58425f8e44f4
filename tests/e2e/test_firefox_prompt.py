"""The prompt in Firefox, found on the screen and clicked with the pointer, as a person would."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import unattended
from tests.support.closed_sites import form
from tests.support.firefox import Firefox
from tests.support.keyboard_prompt import KeyboardPrompt, allow_button
from tests.support.polling import wait_until
from tests.support.steps import PAY, click

pytestmark = pytest.mark.slow


def answer(browser, call, button):
    KeyboardPrompt(browser.display, browser.hands).click(button, call.done)
    wait_until(lambda: not allow_button(browser.display), "the prompt to close")
    return call.result()


def test_nothing_happens_until_the_person_allows_it(site, tmp_path):
    acting = site.other_origin
    sent = site.url("/sent", site.ungranted_origin)
    url = site.page(PAY)
    with (
        Bridge(tmp_path, WHILE_STARTING) as bridge,
        bridge.agent() as agent,
        ThreadPoolExecutor() as pool,
    ):
        presets = unattended(bridge, {site.origin: "confirm", acting: "act"})
        presets.no_prompt = None
        with Firefox(tmp_path, presets, url).with_window_manager() as browser:
            hands = browser.hands
            prompt = KeyboardPrompt(browser.display, hands)
            browser.wait_online(agent)
            wait_until(lambda: agent.call("observe")["ok"], "the page to be read", seconds=40)

            call = pool.submit(agent.call, "act", steps=[click("Pay")])
            prompt.go_to()
            denied = answer(browser, call, "Deny")
            assert denied["error"]["code"] == "approval_denied"

            call = pool.submit(agent.call, "act", steps=[click("Pay")])
            prompt.go_to()
            wait_until(lambda: allow_button(browser.display), "the prompt", seconds=30)
            assert site.reports("paid") == []
            assert answer(browser, call, "Allow")["ok"]
            assert len(site.reports("paid")) == 1

            # A form to a site with no grant waits too.
            agent.ok("act", steps=[{"action": "open_tab", "url": site.page(form(sent), acting)}])
            call = pool.submit(agent.call, "act", steps=[click("Go")])
            prompt.go_to()
            assert site.posts("/sent") == []
            assert answer(browser, call, "Allow")["ok"]
            assert [visit.form for visit in site.posts("/sent")] == [{"a": ["1"]}]
