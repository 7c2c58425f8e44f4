"""The receipt opens in each browser's own panel, and agents go on working beside it."""

import json
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.extension.own_pages import own_pages, press
from tests.extension.probe import ProbedChromium
from tests.support.agent import Agent
from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.devtools import (
    attach,
    background_page,
    extension_origin,
    find_worker,
    own_targets,
)
from tests.support.firefox import Firefox
from tests.support.polling import wait_until
from tests.support.receipt import (
    DELETE_ADA,
    SET_UP_TEAM,
    STEPS_IN_MEMORY,
    STEPS_ON_DISK,
    STORED_STEPS,
    TEAM,
    Panel,
    empty_panel,
)
from tests.support.site import Reply, Site

pytestmark = pytest.mark.slow

BEACON = "<button onclick=\"navigator.sendBeacon('/beacon')\">Ping</button>"


def test_chromium_opens_it_from_the_popup(
    bridge: Bridge, agent: Agent, site: Site, tmp_path: Path
) -> None:
    url = site.page(TEAM)
    browser = Chromium(tmp_path, unattended(bridge, site.grants), url, debugging=True)
    with browser.with_window_manager():
        browser.wait_online(agent)
        site.find_page(url)
        with attach(find_worker(browser)) as worker:
            worker.evaluate("chrome.action.openPopup()")
        (target,) = wait_until(lambda: own_targets(browser, "popup.html"), "the popup")
        with attach(target) as popup:
            Panel(popup).wait_for("#open-receipt", "Activity")
            click = "document.getElementById('open-receipt').click()"
            popup.send("Runtime.evaluate", expression=click, userGesture=True)
        (target,) = wait_until(lambda: own_targets(browser, "receipt.html"), "the panel")
        with attach(target) as page:
            panel = Panel(page)
            panel.wait_for("#empty", "Nothing yet")
            contexts = page.evaluate("chrome.runtime.getContexts({contextTypes: ['SIDE_PANEL']})")
            assert len(contexts) == 1

            def has_keyboard() -> bool:
                x, y = page.evaluate("[screenX + outerWidth - 100, screenY + outerHeight - 100]")
                browser.hands.click_at(x, y)
                return bool(page.evaluate("document.hasFocus()"))

            wait_until(has_keyboard, "the panel to get the keyboard")
            site.route("/accounts/7", Reply(status=204))
            here = {"browserInstanceId": browser.instance_id}
            agent.ok("act", steps=[SET_UP_TEAM, DELETE_ADA], **here)
            panel.row("Click Delete in the row Ada Lovelace", "DELETE /accounts/7?… Sent · 204")
            assert site.evaluate("team.value", url) == "Research"
            assert page.evaluate("document.hasFocus()")

            agent.ok("act", steps=[{"action": "open_tab", "url": site.page("<p>Own")}], **here)
            panel.press("#own-tabs button")
            count = "chrome.tabs.query({}).then((tabs) => tabs.length)"
            wait_until(lambda: page.evaluate(count) == 1, "the agent's tab to close")


class FirefoxWithReporter(Firefox):
    """Nothing can be attached, so it opens Settings itself, and its sidebar posts its text."""

    report_url = ""

    def _prepare_profile(self) -> None:
        scripts = {
            "background.js": "chrome.runtime.openOptionsPage();",
            "setup.js": """setInterval(() => document.getElementById("open-receipt").focus(), 200);
              document.title = "Settings are open";""",
            "receipt.js": f"""setInterval(() => {{
              if (!chrome.extension.getViews({{ type: "sidebar" }}).includes(window)) return;
              fetch({self.report_url!r}, {{ method: "POST", body: document.body.innerText }});
            }}, 300);""",
        }
        for name, script in scripts.items():
            with (self.extension / name).open("a") as file:
                file.write(script)
        super()._prepare_profile()


def test_firefox_opens_it_from_settings(
    bridge: Bridge, agent: Agent, site: Site, tmp_path: Path
) -> None:
    browser = FirefoxWithReporter(tmp_path, unattended(bridge, site.grants), site.start_url)
    browser.report_url = site.url("/sidebar")

    def shown() -> str:
        posts = site.posts("/sidebar")
        return " ".join(posts[-1].body.decode().split()) if posts else ""

    def has_opened() -> str:
        if "Settings are open" in browser.hands.window_title():
            browser.hands.press("Return")
        return shown()

    with browser.with_window_manager():
        browser.wait_online(agent)
        wait_until(has_opened, "the sidebar to open")
        site.route("/accounts/7", Reply(status=204))
        opening = {"action": "open_tab", "url": site.page(TEAM + BEACON)}
        steps = [opening, SET_UP_TEAM, DELETE_ADA, {"action": "click", "text": "Ping"}]
        agent.ok("act", steps=steps, browserInstanceId=browser.instance_id)
        wait_until(lambda: "POST /beacon Sent · 200" in shown(), "the last step to show")
        assert "Team name Analysts → Research" in shown()
        assert "Click Delete in the row Ada Lovelace" in shown()
        assert "DELETE /accounts/7?… Sent · 204" in shown()
        assert "/sidebar" not in shown()


def test_a_full_log_is_shown_a_part_at_a_time(bridge: Bridge, tmp_path: Path) -> None:
    with (
        ProbedChromium(tmp_path, unattended(bridge, {}), debugging=True) as browser,
        own_pages(browser) as pages,
    ):
        browser.evaluate("""for (let n = 0; n < 5000; n++) probe.logRequest({
          time: Date.now() - 5000 + n,
          agent: { id: n % 50 ? "busy" : "rare" }, action: `fill, click ${n}`, outcome: "ok" })""")
        panel = pages.open(f"{pages.origin}/receipt.html")
        steps = panel.locator(".step")
        expect(steps).to_have_count(100)
        expect(steps.first).to_contain_text("Fill, click 4999")
        press(panel, "Show older (4,900)")
        expect(steps).to_have_count(300)
        panel.get_by_label("Whose activity").select_option("rare")
        expect(steps).to_have_count(100)
        expect(steps.last).to_contain_text("Fill, click 0")


# Makes the saved steps a day older, as if the browser had been closed for that long.
AGE_STEPS = """new Promise((resolve) => {
  indexedDB.open("receipt").onsuccess = ({ target: { result: database } }) => {
    const transaction = database.transaction("steps", "readwrite");
    const store = transaction.objectStore("steps");
    store.getAll().onsuccess = ({ target }) => {
      for (const step of target.result.map((json) => JSON.parse(json)))
        store.put(JSON.stringify({ ...step, time: step.time - 24 * 3600_000 }), step.id);
    };
    transaction.oncomplete = () => resolve(chrome.alarms.clear("receipt expiry"));
  };
})"""


def test_details_outlast_the_browser_until_their_day_is_over(
    bridge: Bridge, agent: Agent, site: Site, tmp_path: Path
) -> None:
    with Chromium(tmp_path, unattended(bridge, site.grants), debugging=True) as browser:
        browser.wait_online(agent)
        site.route("/accounts/7", Reply(status=204))
        steps = [{"action": "open_tab", "url": site.page(TEAM)}, SET_UP_TEAM, DELETE_ADA]
        agent.ok("act", steps=steps, browserInstanceId=browser.instance_id)
        with attach(find_worker(browser)) as worker:
            wait_until(lambda: '"status":204' in str(worker.evaluate(STEPS_ON_DISK)), "the saving")

        browser.restart()
        browser.wait_online(agent)
        with background_page(browser, "receipt.html") as page:
            assert "Undo" not in Panel(page).row("Team name Analysts → Research")
            Panel(page).row("DELETE /accounts/7?… Sent · 204")
            page.evaluate(AGE_STEPS)

        browser.restart()
        browser.wait_online(agent)
        with attach(find_worker(browser)) as worker:
            wait_until(lambda: worker.evaluate(STORED_STEPS) == [], "the details to be erased")


def test_a_private_window_leaves_nothing_on_disk(
    bridge: Bridge, agent: Agent, site: Site, tmp_path: Path
) -> None:
    with Chromium(tmp_path, unattended(bridge, {"*": "act"}), debugging=True) as browser:
        browser.wait_online(agent)
        own_id = urlsplit(extension_origin(browser)).netloc
        browser.process.stop()
        file = browser.profile / "Default" / "Preferences"
        preferences = json.loads(file.read_text())
        settings = preferences.setdefault("extensions", {}).setdefault("settings", {})
        settings.setdefault(own_id, {})["incognito"] = True
        file.write_text(json.dumps(preferences))
        browser.restart()
        browser.wait_online(agent)
        with empty_panel(browser) as panel:
            url, run = site.page(TEAM), panel.page.evaluate
            switch = {"command": "setSwitch", "name": "privateWindows", "on": True}
            run(f"chrome.runtime.sendMessage({json.dumps(switch)})")
            window = run(f"chrome.windows.create({{ url: {url!r}, incognito: true }})")
            site.find_page(url)
            here = {"browserInstanceId": browser.instance_id}
            (tab,) = [each for each in agent.ok("list_tabs", **here)["tabs"] if each["url"] == url]
            agent.ok("observe", tabId=tab["tabId"], **here)
            agent.ok("act", steps=[SET_UP_TEAM], tabId=tab["tabId"], **here)
            panel.row("Analysts → Research")
            log = run("chrome.runtime.sendMessage({ command: 'readLog' })")["log"]
            assert [each["action"] for each in log] == ["fill", "read page", "list tabs"]
            assert site.origin not in json.dumps(run("chrome.storage.local.get()"))
            wait_until(lambda: "Research" in str(run(STEPS_IN_MEMORY)), "the step's saving")
            leaving = [{"action": "navigate", "url": site.page("<title>Elsewhere</title>")}]
            agent.ok("act", steps=leaving, tabId=tab["tabId"], **here)
            wait_until(lambda: "Elsewhere" in str(run(STEPS_IN_MEMORY)), "the next step's saving")
            assert run(STEPS_ON_DISK) == []

            run(f"chrome.windows.remove({window['id']})")
            wait_until(lambda: run(STORED_STEPS) == [], "the details to be erased")
