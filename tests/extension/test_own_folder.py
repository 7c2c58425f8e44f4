"""A running extension takes a new build and new presets from its folder, with no click."""

import asyncio
import json
import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playwright.sync_api import expect

from browserbridge_cli.mcp_client import call_tool
from browserbridge_cli.unpacked_extension import BUILD_ID_FILE, bundled_build, write_extension
from browserbridge_mcp.auth.bearer import PROBE_HEADER
from browserbridge_shared.own_command import own_command
from tests.extension.own_pages import expect_state, own_pages, press
from tests.support.agent import Agent
from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import Chromium, unattended
from tests.support.devtools import (
    attach,
    background_page,
    close_target,
    find_worker,
    own_targets,
    page_target,
)
from tests.support.extension_build import fresh_build
from tests.support.pairing import as_setup_writes, invitation_in, run_pair
from tests.support.polling import wait_until
from tests.support.prompt import Person
from tests.support.site import Site
from tests.support.unpacked import HandLoadedChromium

pytestmark = pytest.mark.slow

SECOND, THIRD = "2" * 12, "3" * 12


@pytest.fixture
def bridge(tmp_path: Path) -> Iterator[Bridge]:
    with Bridge(tmp_path / "bridge", WHILE_STARTING) as bridge:
        yield bridge


def write_build(browser: Chromium, build: str, runs_as: str | None = None) -> None:
    """Today's build under another id."""
    source = browser.extension.with_name(build) / "chromium"
    shutil.copytree(fresh_build() / "chromium", source)
    script = source / "background.js"
    script.write_text(script.read_text().replace(bundled_build(), runs_as or build))
    (source / BUILD_ID_FILE).write_text(build)
    write_extension(source, browser.extension, browser.presets)


def online(bridge: Bridge) -> dict[str, str]:
    """As `doctor` asks, which reaches no browser."""
    listing = call_tool(
        bridge.mcp_url, bridge.owner_token, "list_browsers", {}, {PROBE_HEADER: "1"}
    )
    # Playwright keeps an event loop running in this thread.
    with ThreadPoolExecutor() as pool:
        browsers = pool.submit(asyncio.run, listing).result()["data"]["browsers"]
    return {each["browserInstanceId"]: each["build"] for each in browsers}


def wait_for_build(bridge: Bridge, browser_id: str, build: str) -> None:
    wait_until(lambda: online(bridge) == {browser_id: build}, f"build {build} to be online", 90)


def assert_no_reload(browser: Chromium) -> None:
    """Has the worker look at its folder, once it counts as quiet, and sees it live on."""
    time.sleep(6)
    look = """new Promise((resolve) => {
      chrome.alarms.onAlarm.addListener(({ name }) => name === "own folder" && resolve());
    })"""
    with attach(find_worker(browser)) as worker:
        worker.evaluate("chrome.alarms.create('own folder', { periodInMinutes: 1 / 60 })")
        for _ in range(3):
            worker.evaluate(look)


def command(browser: Chromium, message: dict):
    with background_page(browser, "setup.html") as page:
        return page.evaluate(f"chrome.runtime.sendMessage({json.dumps(message)})")


def test_after_load_unpacked_it_upgrades_in_place(
    bridge: Bridge, agent: Agent, site: Site, tmp_path: Path
) -> None:
    presets = as_setup_writes(bridge)
    browser_id = invitation_in(presets.pair).id
    opening = [{"action": "open_tab", "url": site.page("<h1>Hello</h1>")}]
    with HandLoadedChromium(tmp_path, presets) as browser, ThreadPoolExecutor() as pool:
        browser.load_unpacked()
        wait_for_build(bridge, browser_id, bundled_build())
        assert "build" not in agent.browsers()[0]

        person = Person(browser)
        asked = pool.submit(agent.ok, "act", steps=opening, browserInstanceId=browser_id)
        person.text()
        write_build(browser, SECOND)
        assert_no_reload(browser)
        (browser.extension / BUILD_ID_FILE).unlink()
        person.go_to_prompt()
        person.allow("always", "act")
        asked.result()
        assert_no_reload(browser)

        (browser.extension / BUILD_ID_FILE).write_text(SECOND)
        wait_for_build(bridge, browser_id, SECOND)
        assert command(browser, {"command": "readLog"})["log"]
        agent.ok("act", steps=opening)

        (grant,) = command(browser, {"command": "overview"})["overview"]["grants"]
        command(browser, {"command": "setGrant", "grant": grant | {"level": "guard"}})
        guarded = site.page("<h1>Guarded</h1>")
        agent.ok("act", steps=[{"action": "open_tab", "url": guarded}])
        write_build(browser, THIRD)
        assert_no_reload(browser)
        close_target(browser, page_target(browser, guarded))
        wait_for_build(bridge, browser_id, THIRD)

        browser.process.stop()
        write_build(browser, "4" * 12)
        browser.restart()
        wait_for_build(bridge, browser_id, "4" * 12)
        agent.ok("act", steps=opening)
        assert not own_targets(browser, "welcome.html")

        # A folder whose id no reload can bring.
        (before,) = agent.browsers()
        write_build(browser, "5" * 12, runs_as="4" * 12)

        def has_reloaded() -> bool:
            return any(each["connectedAt"] != before["connectedAt"] for each in agent.browsers())

        wait_until(has_reloaded, "one reload", 90)
        assert_no_reload(browser)


def test_loaded_from_the_command_line_it_stays_online_and_upgrades_at_a_restart(
    bridge: Bridge, agent: Agent, tmp_path: Path
) -> None:
    with Chromium(tmp_path, unattended(bridge, {}), debugging=True) as browser:
        browser.wait_online(agent)
        write_build(browser, SECOND)
        assert_no_reload(browser)
        assert online(bridge) == {browser.instance_id: bundled_build()}
        browser.restart()
        wait_for_build(bridge, browser.instance_id, SECOND)
        assert not own_targets(browser, "welcome.html")


def test_a_new_string_repairs_a_revoked_pairing_and_its_grants_wait(
    bridge: Bridge, site: Site, tmp_path: Path
) -> None:
    presets = as_setup_writes(bridge)
    lost = invitation_in(presets.pair).id
    with Chromium(tmp_path, presets, debugging=True) as browser, own_pages(browser) as pages:
        first = pages.welcome()
        expect(first.locator("#encrypted")).to_be_visible()
        grant = {"command": "setSiteLevel", "site": site.origin, "level": "act"}
        first.evaluate("(command) => chrome.runtime.sendMessage(command)", grant)
        run_pair(bridge, "revoke", lost)
        expect_state(first, "Pairing revoked")
        expect(first.locator("#explanation")).to_contain_text(f"{own_command()} setup")
        first.close()

        presets = as_setup_writes(bridge)
        repaired = invitation_in(presets.pair).id
        write_extension(fresh_build() / "chromium", browser.extension, presets)
        wait_for_build(bridge, repaired, bundled_build())
        page = pages.welcome()
        expect_state(page, "Connected")
        expect(page.locator("#waiting-list .site")).to_have_text([site.origin])
        press(page, "Confirm all")
        expect(pages.setup().locator("#sites .site")).to_have_text([site.origin])


def test_new_grants_apply_without_a_new_connection(
    bridge: Bridge, agent: Agent, site: Site, tmp_path: Path
) -> None:
    with Chromium(tmp_path, unattended(bridge, {}), site.start_url) as browser:
        browser.wait_online(agent)
        (before,) = agent.browsers()
        write_extension(
            fresh_build() / "chromium", browser.extension, unattended(bridge, site.grants)
        )
        target = {"browserInstanceId": browser.instance_id}
        wait_until(lambda: agent.ok("list_tabs", **target)["tabs"], "the grant to apply", 60)
        assert agent.browsers()[0]["connectedAt"] == before["connectedAt"]
