"""A person pairs a browser, lets an OAuth client in, and loses or ends the pairing."""

import re
from collections.abc import Iterator
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import Page, expect

from browserbridge_cli.presets import Presets
from tests.extension.managed import ManagedChromium
from tests.extension.own_pages import OwnPages, expect_state, own_pages, press
from tests.extension.test_screens import audit_tab
from tests.extension.test_setup import fill_in
from tests.support.agent import Agent
from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import Chromium, unattended
from tests.support.firefox import Firefox
from tests.support.pairing import (
    CodeRefusedError,
    approve_code,
    invitation_in,
    paired,
    run_pair,
    through,
)
from tests.support.polling import wait_until
from tests.support.processes import free_port
from tests.support.site import Site
from tests.support.tabs import Tabs
from tests.support.wiretap import Wiretap

STORED_PAIRINGS = """new Promise((resolve) => {
  indexedDB.open("pairing").onsuccess = ({ target: { result } }) => {
    const request = result.transaction("pairings").objectStore("pairings").get("pairings");
    request.onsuccess = () => resolve(request.result);
  };
})"""
WITHIN_A_PAGES_REACH = """Promise.all([
  chrome.storage.local.get(), chrome.storage.session.get(),
  chrome.runtime.sendMessage({ command: "overview" }), document.documentElement.outerHTML,
]).then(JSON.stringify)"""


@pytest.fixture(scope="module")
def bridge(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Bridge]:
    settings = {"BROWSERBRIDGE_PUBLIC_URL": "https://bridge.example"}
    with Bridge(tmp_path_factory.mktemp("bridge"), settings | WHILE_STARTING) as bridge:
        yield bridge


def paste(setup: Page, pairing_string: str) -> None:
    setup.evaluate("connection.open = true")
    setup.get_by_label("Pairing string").fill(pairing_string)
    press(setup, "Pair")


def wait_for_listing(agent: Agent, browser_id: str, *, encrypted: bool) -> None:
    def listed() -> list[tuple[str, bool]]:
        return [(each["browserInstanceId"], each["encrypted"]) for each in agent.browsers()]

    wait_until(lambda: listed() == [(browser_id, encrypted)], f"{browser_id} alone", 30)


def begin_sign_in(http: httpx2.Client, name: str, scope: str) -> tuple[str, str]:
    """Gives the consent page's path, and its code."""
    metadata = http.get("/.well-known/oauth-authorization-server").json()
    register, authorize = (
        httpx2.URL(metadata[f"{each}_endpoint"]).path for each in ("registration", "authorization")
    )
    client = {"client_name": name, "redirect_uris": ["https://agent.example/back"]}
    query = {
        "client_id": http.post(register, json=client).json()["client_id"],
        "response_type": "code",
        "code_challenge": "c" * 43,
        "code_challenge_method": "S256",
        "scope": scope,
    }
    page = http.get(authorize, params=query, follow_redirects=True)
    (code,) = re.findall(r'id="code"[^>]*>([^<]+)', page.text)
    return page.url.path, code


def take_codes(bridge: Bridge, browser: Chromium, pages: OwnPages) -> None:
    root = bridge.mcp_url.removesuffix("/mcp")
    with httpx2.Client(base_url=root, trust_env=False, timeout=30) as http:
        path, code = begin_sign_in(http, "<b>Helper</b>", "read")
        (cookie,) = http.cookies.jar
        url = f"{root}{path}"
        pages.context.add_cookies([{"name": cookie.name, "value": cookie.value or "", "url": url}])
        consent = pages.open(url)
        expect(consent.locator("#code")).to_have_text(code)
        audit_tab(browser, consent, "consent")
        consent.close()
        popup = pages.popup()
        expect(popup.get_by_text("End-to-end encrypted")).to_be_visible()
        popup.get_by_role("link", name="Connect an agent").click()
        popup.get_by_label("Code", exact=True).fill(code.lower())
        audit_tab(browser, popup, "code")
        press(popup, "Continue")
        expect(popup.locator("dd")).to_have_text(["<b>Helper</b>", "agent.example"])
        expect(popup.get_by_label("Read and act")).to_be_hidden()
        expect(popup.locator("#allow")).to_be_enabled()
        audit_tab(browser, popup, "request")
        assert http.get(f"{path}/state").json() == {"state": "waiting"}
        press(popup, "Deny")
        expect(popup.get_by_role("heading", name="Denied")).to_be_visible()
        assert http.get(f"{path}/state").json() == {"state": "denied"}
        popup.close()

        path, code = begin_sign_in(http, "Helper", "act")
        assert "only if you started this yourself" in approve_code(browser, code, "act")
        assert http.get(f"{path}/state").json() == {"state": "allowed"}
        with pytest.raises(CodeRefusedError, match="code"):
            approve_code(browser, code, "act")


@pytest.mark.threat("A lost laptop")
@pytest.mark.slow
def test_from_the_shared_token_to_a_pairing_and_back(
    bridge: Bridge, agent: Agent, tmp_path: Path
) -> None:
    string = run_pair(bridge)
    invitation = invitation_in(string)
    with Chromium(tmp_path, Presets(), debugging=True) as browser, own_pages(browser) as pages:
        setup = pages.welcome()
        setup.get_by_role("link", name="All settings").click()
        setup.get_by_label("Pairing string").fill(string[:-9])
        setup.get_by_label("Name for this browser").press("Enter")
        expect(setup.get_by_text("cut short")).to_be_visible()
        fill_in(setup, bridge.relay_url, bridge.pairing_token, "Laptop")
        press(setup, "Save and start")
        expect_state(setup, "Connected")
        shared_id = setup.locator("#instance-id").text_content()
        unpaired = pages.open(f"{pages.origin}/approve.html")
        expect(unpaired.get_by_text("browserbridge approve CODE")).to_be_visible()
        unpaired.close()

        paste(setup, through(f"ws://127.0.0.1:{free_port()}", string))
        expect_state(setup, "Cannot reach the relay")
        press(setup, "Cancel pairing")
        expect_state(setup, "Connected")
        wait_for_listing(agent, shared_id, encrypted=False)

        setup.get_by_label("Pairing token", exact=True).fill(f" {string[:70]}\n{string[70:]}\n")
        expect(setup.get_by_text(f"This connects to {bridge.relay_url}")).to_be_visible()
        press(setup, "Pair")
        expect(setup.locator("#encrypted")).to_be_visible()
        expect(setup.get_by_label("Pairing token", exact=True)).to_be_hidden()
        wait_for_listing(agent, invitation.id, encrypted=True)
        audit_tab(browser, setup, "paired")

        kept = setup.evaluate(STORED_PAIRINGS)["confirmed"]
        assert (kept.get("secret"), kept.get("ticket")) == (None, None)
        reachable = setup.evaluate(WITHIN_A_PAGES_REACH)
        for secret in [kept["psk"], kept["seed"], kept["token"], bridge.pairing_token]:
            assert secret not in reachable

        take_codes(bridge, browser, pages)

        setup.bring_to_front()
        earlier, invitation = invitation, invitation_in(string := run_pair(bridge))
        setup.get_by_label("Pairing string").fill(string)
        expect(setup.get_by_text("It ends the present pairing")).to_be_visible()
        press(setup, "Pair")
        wait_until(lambda: earlier.id not in run_pair(bridge, "list"), "it to be replaced", 60)
        wait_for_listing(agent, invitation.id, encrypted=True)
        expect_state(setup, "Connected")
        setup.get_by_label("Name for this browser").fill("Old laptop")
        press(setup, "Save")
        wait_until(lambda: "Old laptop" in run_pair(bridge, "list"), "the new name", 60)
        expect_state(setup, "Connected")
        run_pair(bridge, "revoke", invitation.id)
        expect_state(setup, "Pairing revoked")
        wait_until(lambda: not agent.browsers(), "the browser to leave")
        press(setup, "Try again")
        expect_state(setup, "No longer paired")

        press(setup, "Unpair")
        press(setup, "Erase the keys")
        expect_state(setup, "Not set up yet")
        expect(setup.get_by_label("Pairing token", exact=True)).to_be_empty()
        assert setup.evaluate(STORED_PAIRINGS) == {}


@pytest.mark.slow
def test_a_pairing_outlasts_a_kill_midway_and_its_string_works_once(
    bridge: Bridge, agent: Agent, tmp_path: Path
) -> None:
    string = run_pair(bridge)
    browser_id = invitation_in(string).id
    with Wiretap(bridge.relay_url) as tap:
        # The server pins the keys, and the browser never hears of it.
        tap.to_extension = lambda frame: None if "enc" in frame.get("payload", {}) else frame
        presets = paired(bridge, {}, pairing_string=through(tap.url, string))
        with Chromium(tmp_path / "first", presets, debugging=True) as browser:
            wait_for_listing(agent, browser_id, encrypted=True)
            browser.process.kill()
            tap.to_extension = None
            browser.restart()
            with own_pages(browser) as pages:
                popup = pages.popup()
                expect(popup.locator("#encrypted")).to_be_visible()
                assert invitation_in(string).secret not in popup.evaluate(WITHIN_A_PAGES_REACH)
            wait_until(lambda: agent.call("list_tabs", browserInstanceId=browser_id)["ok"], "tabs")

    policy = {"relayUrl": bridge.relay_url}
    with (
        ManagedChromium(tmp_path / "second", unattended(bridge, {}), policy) as browser,
        own_pages(browser) as pages,
    ):
        setup = pages.setup()
        expect_state(setup, "Connected")
        shared_id = setup.locator("#instance-id").text_content()
        paste(setup, through(tap.url, string))
        expect(setup.get_by_text("Your organization allows only the relay")).to_be_visible()
        paste(setup, string)
        expect(setup.get_by_text("The relay refused the pairing string")).to_be_visible()
        expect_state(setup, "Connected")
        wait_for_listing(agent, shared_id, encrypted=False)


@pytest.mark.slow
def test_firefox_pairs_and_fills_a_form(
    bridge: Bridge, agent: Agent, site: Site, tmp_path: Path
) -> None:
    form = '<form method="post"><label>Name <input name="name"></label><button>Send</button></form>'
    with Firefox(tmp_path, paired(bridge, site.grants), site.start_url) as browser:
        browser.wait_online(agent)
        wait_for_listing(agent, browser.instance_id, encrypted=True)
        tabs = Tabs(agent, site, browser)
        tabs.restart_browser()
        tabs.open(site.page(form)).act(
            {"action": "fill", "label": "Name", "value": "Ada"}, {"action": "click", "text": "Send"}
        )
        assert site.wait_for_post().form == {"name": ["Ada"]}
