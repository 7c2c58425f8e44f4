"""A new user's way from installing to a connected browser."""

import socket
from pathlib import Path

import pytest
from playwright.sync_api import Page, expect

from browserbridge_cli.presets import Presets
from browserbridge_shared.own_command import own_command
from tests.extension.own_pages import expect_state, own_pages, press
from tests.support.agent import Agent
from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.devtools import own_targets, page_target
from tests.support.pairing import as_setup_writes, invitation_in, run_pair
from tests.support.polling import wait_until
from tests.support.site import Site


def fill_in(setup: Page, url: str, token: str, label: str = "") -> None:
    expect(setup.get_by_label("Relay address")).not_to_be_empty()
    if not setup.get_by_label("Relay address").is_visible():
        setup.get_by_text("Use the shared token instead").click()
    setup.get_by_label("Relay address").fill(url)
    setup.get_by_label("Pairing token", exact=True).fill(token)
    setup.get_by_label("Name for this browser").fill(label)


def test_set_up_start_and_disconnect(bridge: Bridge, agent: Agent, tmp_path: Path) -> None:
    with Chromium(tmp_path, Presets(), debugging=True) as browser, own_pages(browser) as pages:
        setup = pages.welcome()
        setup.get_by_role("link", name="All settings").click()
        expect_state(setup, "Not set up yet")
        fill_in(setup, bridge.relay_url, f" {bridge.pairing_token} ", "Work laptop")
        setup.keyboard.press("Enter")
        expect_state(setup, "Connected")
        (listed,) = wait_until(agent.browsers, "the browser to be listed")
        assert (listed["label"], listed["browserName"]) == ("Work laptop", "Chromium")
        expect(setup.locator("#instance-id")).to_have_text(listed["browserInstanceId"])

        popup = pages.popup()
        assert popup.evaluate("chrome.action.getBadgeText({})") == "ON"
        press(popup, "Disconnect")
        expect_state(popup, "Disconnected")
        expect_state(setup, "Disconnected")
        assert popup.evaluate("chrome.action.getBadgeText({})") == ""
        wait_until(lambda: not agent.browsers(), "the browser to leave")


@pytest.mark.slow
def test_the_first_page_has_one_path_to_a_pairing(bridge: Bridge, tmp_path: Path) -> None:
    with Chromium(tmp_path, Presets(), debugging=True) as browser, own_pages(browser) as pages:
        pages.welcome().close()
        pages.popup().evaluate("document.querySelector('#set-up').click()")
        page = pages.welcome()
        expect(page.get_by_label("Pairing string")).to_be_focused()
        expect(page.get_by_role("button")).to_have_text(["Pair"])
        expect(page.get_by_text(f"{own_command()} pair")).to_be_visible()
        page.get_by_label("Pairing string").fill(string := run_pair(bridge))
        press(page, "Pair")
        expect(page.locator("#encrypted")).to_be_visible()
        expect(page.get_by_label("Pairing string")).to_be_hidden()
        page.get_by_role("link", name="Connect an agent").click()
        expect(page.get_by_text(f"{own_command()} setup")).to_be_visible()
    run_pair(bridge, "revoke", invitation_in(string).id)


@pytest.mark.slow
def test_from_the_folder_of_setup_one_page_says_what_is_next(
    bridge: Bridge, site: Site, tmp_path: Path
) -> None:
    form = site.page("<h1>Test form</h1>")
    presets = as_setup_writes(bridge).model_copy(update={"test_page": form})
    with Chromium(tmp_path, presets, debugging=True) as browser:
        with own_pages(browser) as pages:
            page = pages.welcome()
            expect(page.locator("#encrypted")).to_be_visible()
            expect(page.locator("#request")).to_contain_text(form)
            expect(page.get_by_role("button")).to_have_text(["Open the test form"])
            assert len(own_targets(browser, "welcome.html")) == 1
            press(page, "Open the test form")
            page_target(browser, form)
        browser.restart()
        with own_pages(browser) as pages:
            expect_state(pages.popup(), "Connected")
            assert not own_targets(browser, "welcome.html")
    run_pair(bridge, "revoke", invitation_in(presets.pair).id)


@pytest.mark.slow
def test_nothing_connects_before_start(tmp_path: Path) -> None:
    with (
        socket.create_server(("127.0.0.1", 0)) as relay,
        Chromium(tmp_path, Presets(), debugging=True) as browser,
    ):
        with own_pages(browser) as pages:
            setup = pages.setup()
            fill_in(setup, f"ws://127.0.0.1:{relay.getsockname()[1]}", "t" * 32)
            press(setup, "Save only")
            expect_state(setup, "Disconnected")
        browser.restart()
        with own_pages(browser) as pages:
            popup = pages.popup()
            expect_state(popup, "Disconnected")
            relay.settimeout(2)
            with pytest.raises(TimeoutError):
                relay.accept()

            press(popup, "Start")
            relay.settimeout(30)
            relay.accept()[0].close()


@pytest.mark.slow
def test_a_wrong_token_shows_its_remedy(bridge: Bridge, tmp_path: Path) -> None:
    presets = unattended(bridge, {}).model_copy(update={"token": "not-the-pairing-token"})
    with Chromium(tmp_path, presets, debugging=True) as browser, own_pages(browser) as pages:
        popup = pages.popup()
        expect_state(popup, "Wrong pairing token")
        expect(popup.locator("#explanation")).to_contain_text("browserbridge token show pairing")
        assert popup.evaluate("chrome.action.getBadgeText({})") == "!"

        setup = pages.setup()
        fill_in(setup, bridge.relay_url, bridge.pairing_token)
        press(setup, "Save")
        expect_state(popup, "Connected")


@pytest.mark.slow
def test_the_form_refuses_bad_values_and_warns_of_plain_text(tmp_path: Path) -> None:
    with Chromium(tmp_path, Presets(), debugging=True) as browser, own_pages(browser) as pages:
        setup = pages.setup()
        warning = setup.get_by_text("This address is not encrypted")
        fill_in(setup, "ws://relay.example:8787", "short")
        expect(warning).to_be_visible()

        fill_in(setup, "https://relay.example", "short")
        expect(warning).to_be_hidden()
        press(setup, "Save and start")
        expect(setup.get_by_text("It starts with ws:// or wss://")).to_be_visible()
        expect(setup.get_by_text("Paste the whole pairing token")).to_be_visible()
        expect(setup.get_by_label("Relay address")).to_be_focused()
        setup.reload()
        expect_state(setup, "Not set up yet")
