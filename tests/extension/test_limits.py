"""What stands above every grant: Stop, the read-only switch and the enterprise policy."""

import os
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.extension.managed import ManagedChromium
from tests.extension.own_pages import expect_state, own_pages
from tests.extension.probe import ADA, ProbedChromium, question
from tests.support.agent import Agent
from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.devtools import kill_worker
from tests.support.polling import wait_until
from tests.support.prompt import Person
from tests.support.site import Site

WIKI, PAYROLL, BANK, NEWS = (f"https://{n}.example" for n in ("wiki", "payroll", "bank", "news"))


@pytest.mark.slow
def test_the_shortcut_stops_agents_until_resume(
    bridge: Bridge, agent: Agent, tmp_path: Path
) -> None:
    with Chromium(tmp_path, unattended(bridge, {}), debugging=True) as browser:

        def outcome() -> str:
            result = agent.call("list_tabs", browserInstanceId=browser.instance_id)
            return "ok" if result["ok"] else result["error"]["code"]

        def is_stopped_by_keys() -> bool:
            # The window may not be on the screen yet.
            keys = ["xdotool", "mousemove", "600", "500", "click", "1", "key", "alt+shift+s"]
            subprocess.run(
                keys, env=os.environ | {"DISPLAY": browser.display}, check=True, timeout=15
            )
            return outcome() == "stopped_by_user"

        browser.wait_online(agent)
        assert outcome() == "ok"
        wait_until(is_stopped_by_keys, "the shortcut to stop agents")

        with own_pages(browser) as pages:
            popup = pages.popup()
            expect_state(popup, "Agents are stopped")
            kill_worker(browser)
            popup.reload()
            expect_state(popup, "Agents are stopped")
            assert popup.evaluate("chrome.action.getBadgeText({})") == "■"
        browser.restart()
        wait_until(lambda: outcome() == "stopped_by_user", "it to come back stopped", seconds=60)

        Person(browser).resume()
        assert outcome() == "ok"


@pytest.mark.slow
def test_the_switches(bridge: Bridge, agent: Agent, site: Site, tmp_path: Path) -> None:
    presets = unattended(bridge, {site.origin: "act"}).model_copy(update={"no_prompt": False})
    with ProbedChromium(tmp_path, presets, debugging=True) as browser, own_pages(browser) as pages:
        browser.wait_online(agent)
        target = {"browserInstanceId": browser.instance_id}
        pages.open(site.page("""<button onclick="report('paid', true)">Pay</button>"""))
        (tab,) = agent.ok("list_tabs", **target)["tabs"]
        pay = {"steps": [{"action": "click", "text": "Pay"}], "tabId": tab["tabId"], **target}
        setup = pages.setup()
        expect_state(setup, "Connected")

        waiting = browser.ask(question("access", NEWS))
        setup.get_by_label("Read-only mode").check()
        assert browser.outcome(waiting) == "denied"
        assert "Pay" in agent.text("observe", tabId=tab["tabId"], **target)
        assert agent.error("act", **pay)["code"] == "permission_denied"
        assert site.reports("paid") == []

        setup.get_by_label("Read-only mode").uncheck()
        expect(setup.locator("#explanation")).not_to_contain_text("Read-only")
        agent.ok("act", **pay)
        assert site.wait_for("paid")

        assert browser.call("mayUsePrivateWindows") is False
        setup.get_by_label("Let agents use private windows").check()
        expect(setup.get_by_text("Your browser must allow it too")).to_be_visible()
        assert browser.call("mayUsePrivateWindows") is True


@pytest.mark.slow
def test_a_managed_policy_gives_caps_and_locks(bridge: Bridge, tmp_path: Path) -> None:
    policy = {
        "grants": [{"origin": WIKI, "level": "act"}],
        "caps": [{"origin": PAYROLL, "level": "guard"}, {"origin": BANK, "level": "deny"}],
    }
    presets = unattended(bridge, {PAYROLL: "act", BANK: "act"})
    with ManagedChromium(tmp_path, presets, policy) as browser:

        def levels() -> list[str | None]:
            return [browser.call("levelFor", ADA, site) for site in (WIKI, PAYROLL, BANK, NEWS)]

        with own_pages(browser) as pages:
            setup = pages.setup()
            expect(setup.locator("#policy-sites .site")).to_have_text([WIKI, PAYROLL, BANK])
            expect(setup.locator("#policy-sites :is(button, select)")).to_have_count(0)
            assert levels() == ["act", "guard", "deny", None]
            setup.get_by_label("Let agents use private windows").check()
            wait_until(lambda: browser.call("mayUsePrivateWindows"), "the switch to be saved")

            # Chromium notices a changed file by itself, after some seconds.
            browser.write_policy(policy | {"readOnly": True, "blockPrivateWindows": True})
            expect(setup.get_by_label("Read-only mode")).to_be_checked()
            expect(setup.get_by_label("Read-only mode")).to_be_disabled()
            expect(setup.get_by_label("Let agents use private windows")).to_be_disabled()
            assert levels() == ["read", "read", "deny", None]
            assert browser.call("ceilingFor", ADA, NEWS) == "read"
            assert browser.call("mayUsePrivateWindows") is False
