"""Every screen, in each of its states, passes axe-core in light and in dark, and fits at 200%."""

from pathlib import Path

import pytest
from playwright.sync_api import Page, expect

from browserbridge_cli.presets import Presets
from tests.extension.managed import ManagedChromium
from tests.extension.own_pages import expect_state, own_pages, press
from tests.extension.probe import PAYMENT, ProbedChromium, question
from tests.support.agent import Agent
from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.devtools import Target, attach, page_target
from tests.support.extension_build import EXTENSION
from tests.support.polling import wait_until
from tests.support.prompt import Person, click
from tests.support.receipt import DELETE_ADA, SET_UP_TEAM, TEAM
from tests.support.safari import SafariBuildInChromium
from tests.support.site import Site

pytestmark = pytest.mark.slow

MAIL = "https://webmail.accounts-and-purchasing.northern-region.long-company-name.example:8443"
ADA = {
    "id": "agent-1f42aa90c3d1e7b2045f9c3e",
    "name": "Quarterly invoices and travel expenses reconciliation assistant (agents.example.com)",
}
# A window of 640 px at 200%. The popup has a width of its own, which the browser zooms with it.
ZOOMED_WIDTH = "document.body.matches('.popup') ? 400 : 320"
TOO_WIDE = """[...document.querySelectorAll("html, body *")]
  .filter((element) => element.checkVisibility())
  .filter((element) =>
    element.getBoundingClientRect().right > document.documentElement.clientWidth + 1
    || (element.matches("html, button") && element.scrollWidth > element.clientWidth + 1))
  .map((element) => element.outerHTML.slice(0, 100))"""
VIOLATIONS = """axe.run().then(({ violations }) =>
  violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html)}`))"""


def audit(page: Target, name: str) -> None:
    if not page.evaluate("'axe' in window"):
        page.evaluate((EXTENSION / "node_modules/axe-core/axe.min.js").read_text() + ";0")
    for scheme in ("light", "dark"):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        page.send("Emulation.setEmulatedMedia", features=features)
        assert page.evaluate(VIOLATIONS) == [], f"{name}, {scheme}"
    size = {"width": page.evaluate(ZOOMED_WIDTH), "height": 0, "mobile": False}
    page.send("Emulation.setDeviceMetricsOverride", deviceScaleFactor=2, **size)
    assert page.evaluate(TOO_WIDE) == [], f"{name}, at 200%"
    page.send("Emulation.clearDeviceMetricsOverride")


def audit_tab(browser: Chromium, page: Page, name: str) -> None:
    page.bring_to_front()
    with attach(page_target(browser, page.url)) as attached:
        audit(attached, name)


def test_the_prompt(tmp_path: Path) -> None:
    odd = ["", "pay\u202egpj.exe", "Dear all,\n" + "A long line of a letter. " * 90]
    steps = [[{"text": "Type"}, {"text": text, "quotes": "value"}] for text in odd]
    upload = PAYMENT | {"origin": MAIL, "path": "/files" * 20, "isCut": True, "kind": None}
    upload["fields"] = [["attachment_description_" * 3, text] for text in odd]
    crossing = {
        "from": "https://a.example",
        "to": MAIL,
        "way": "text",
        "text": odd[2],
        "part": "A-1",
    }
    states = {
        "read": (question("access", MAIL, {"id": "owner"}, need="read", steps=[]), "#always"),
        "act": (question("access", MAIL, ADA), "#hour"),
        "confirm": (question("confirm", MAIL, ADA, steps=steps), None),
        "send": (question("send", MAIL, ADA, writes=[PAYMENT, upload]), "summary"),
        "crossing": (question("crossing", MAIL, {"id": "owner"}, crossings=[crossing]), None),
        "confirm and crossing": (question("confirm", MAIL, ADA, crossings=[crossing]), None),
        "script": (question("script", MAIL, ADA), None),
        "leave": (question("leave", MAIL, ADA), None),
        "visit": (question("visit", MAIL, ADA), "#hour"),
        "reveal": (question("reveal", MAIL, ADA), None),
        "handoff": (question("handoff", MAIL, ADA), None),
        "pick": (question("pick", MAIL, ADA), "#allow"),
    }
    with ProbedChromium(tmp_path, Presets(), debugging=True) as browser:
        person = Person(browser)
        for name, (asking, _) in states.items():
            # Only ten questions may wait for one agent.
            browser.ask(
                asking | {"agent": ADA | {"id": name}} if asking["agent"] == ADA else asking
            )
        for name, (_, control) in states.items():
            with person.prompt() as page:
                wait_until(lambda: page.evaluate("allow.ariaDisabled") == "false", "the guard")
                audit(page, f"prompt {name}")
                if control:
                    click(page, control)
                    audit(page, f"prompt {name} pressed")
            person.deny()


BUTTONS_IN_VIEW = """[deny, allow, summary].every((element) => {
  const { x, y, width, bottom } = element.getBoundingClientRect();
  return bottom <= innerHeight && element.contains(document.elementFromPoint(x + width / 2, y + 4));
})"""
LAST_BOX_IS_CLEAR = """{
  const box = [...document.querySelectorAll("#writes input")].at(-1);
  box.scrollIntoView({ block: "nearest" });
  box.getBoundingClientRect().bottom <= answer.getBoundingClientRect().top
}"""


def test_many_fields_leave_the_buttons_in_view_beside_a_summary(tmp_path: Path) -> None:
    rows = [[f"_option_{number}", "0"] for number in range(40)]
    own = PAYMENT | {"origin": MAIL, "fields": rows, "minorFields": rows}
    last = PAYMENT | {"isCut": True, "kind": PAYMENT["kind"] | {"id": "another"}}
    with ProbedChromium(tmp_path, Presets(), debugging=True) as browser:
        person = Person(browser)
        asked = browser.ask(question("send", MAIL, ADA, writes=[own, last], confirmsStep=True))
        with person.prompt() as page:
            page.evaluate("for (const fold of document.querySelectorAll('details')) fold.open = 1")
            for zoom in (1, 2):
                size = {"width": 640 // zoom, "height": 700 // zoom, "mobile": False}
                page.send("Emulation.setDeviceMetricsOverride", deviceScaleFactor=zoom, **size)
                page.evaluate("scrollTo(0, 0)")
                wait_until(lambda: "Scroll down" in page.evaluate("summary.innerText"), "the hint")
                assert page.evaluate("summary.innerText").startswith(
                    "Allow sends 2 requests with 83 fields. 1 goes to a different site."
                    " A part cannot be shown. All else that the step sets off is sent too."
                )
                assert page.evaluate(BUTTONS_IN_VIEW)
                assert page.evaluate(LAST_BOX_IS_CLEAR)
                page.evaluate("scrollTo(0, document.body.offsetHeight)")
                wait_until(lambda: "Scroll" not in page.evaluate("summary.innerText"), "its end")
            page.send("Emulation.clearDeviceMetricsOverride")
            page.evaluate("scrollTo(0, 0)")
            wait_until(lambda: page.evaluate("allow.ariaDisabled") == "false", "the guard")
            audit(page, "prompt with many fields")
        person.allow()
        assert browser.outcome(asked) == "allowed"


def test_before_set_up(tmp_path: Path) -> None:
    with (
        ProbedChromium(tmp_path, Presets(), debugging=True) as browser,
        own_pages(browser) as pages,
    ):
        popup = pages.popup()
        expect_state(popup, "Not set up yet")
        audit_tab(browser, popup, "popup new")

        page = pages.welcome()
        expect(page.get_by_label("Pairing string")).to_be_visible()
        audit_tab(browser, page, "welcome")
        page.get_by_role("link", name="All settings").click()
        expect_state(page, "Not set up yet")
        page.get_by_text("Use the shared token instead").click()
        page.get_by_label("Relay address").fill("ws://relay.example")
        press(page, "Save and start")
        press(page, "Add")
        expect(page.get_by_text("Enter a site")).to_be_visible()
        audit_tab(browser, page, "settings new")


def test_in_use(bridge: Bridge, site: Site, tmp_path: Path) -> None:
    presets = unattended(bridge, {site.origin: "guard", MAIL: "read"}).model_copy(
        update={"no_prompt": False}
    )
    policy = {
        "grants": [{"origin": "https://wiki.example.com", "level": "read"}],
        "caps": [
            {"origin": "https://*.payroll.example", "level": "guard", "agent": "agent-" + "7" * 24}
        ],
        "blockPrivateWindows": True,
    }
    with ManagedChromium(tmp_path, presets, policy) as browser, own_pages(browser) as pages:
        url = site.page("<title>Inbox</title>")
        popup = pages.popup(over=pages.open(url))
        expect_state(popup, "Connected")
        audit_tab(browser, popup, "popup connected")

        grant = {
            "origin": site.origin,
            "level": "act",
            "agent": ADA["id"],
            "agentName": ADA["name"],
        }
        command = {"command": "setGrant", "grant": grant, "duration": "hour"}
        popup.evaluate("(command) => chrome.runtime.sendMessage(command)", command)
        (tab,) = popup.evaluate("(url) => chrome.tabs.query({ url })", url)
        browser.call("markWorking", ADA, tab["id"])
        browser.ask(question("confirm", site.origin))
        for outcome in ("ok", "approval_denied", "target_not_found"):
            entry = {"agent": ADA, "origin": MAIL, "action": "fill, click", "outcome": outcome}
            browser.call("logRequest", entry)
        expect(popup.get_by_text("1 question for you")).to_be_visible()
        expect(popup.get_by_text("is working")).to_be_visible()
        audit_tab(browser, popup, "popup busy")

        setup = pages.setup()
        expect(setup.get_by_text("3 entries.")).to_be_visible()
        audit_tab(browser, setup, "settings busy")
        setup.get_by_label("Read-only mode").check()

        popup.bring_to_front()
        for button, headline in (
            ("Stop all agents", "Agents are stopped"),
            ("Resume", "Connected"),
            ("Disconnect", "Disconnected"),
        ):
            press(popup, button)
            expect_state(popup, headline)
            audit_tab(browser, popup, f"popup after {button}")


def test_safari_says_that_it_cannot_hold_requests(bridge: Bridge, tmp_path: Path) -> None:
    with (
        SafariBuildInChromium(tmp_path, unattended(bridge, {}), debugging=True) as browser,
        own_pages(browser) as pages,
    ):
        for file, selector in (("setup.html", "#guard-legend"), ("prompt.html", "#guard-label")):
            page = pages.open(f"{pages.origin}/{file}")
            expect(page.locator(selector)).to_contain_text("here this works as Ask each time")


def test_when_things_are_wrong(bridge: Bridge, tmp_path: Path) -> None:
    presets = unattended(bridge, {}).model_copy(update={"token": "not-the-pairing-token"})
    policy = {"caps": [{"origin": "bank", "level": "deny"}]}
    with ManagedChromium(tmp_path, presets, policy) as browser, own_pages(browser) as pages:
        for name, page in (("popup", pages.popup()), ("settings", pages.setup())):
            expect_state(page, "Wrong pairing token")
            expect(page.get_by_text("policy has a fault, so every site is blocked")).to_be_visible()
            audit_tab(browser, page, f"{name} failed")


def test_the_side_panel(bridge: Bridge, agent: Agent, site: Site, tmp_path: Path) -> None:
    presets = unattended(bridge, site.grants).model_copy(update={"no_prompt": False})
    with ProbedChromium(tmp_path, presets, debugging=True) as browser, own_pages(browser) as pages:
        browser.wait_online(agent)
        panel = pages.open(f"{pages.origin}/receipt.html")
        expect(panel.locator("#empty")).to_be_visible()
        audit_tab(browser, panel, "panel empty")

        name = "Correspondenceaddress" * 5
        url = site.page(f"<title>{name}</title><textarea aria-label={name}></textarea>{TEAM}")
        letter = {"action": "fill", "label": name, "value": "A long line of a letter.\n" * 40}
        steps = [{"action": "open_tab", "url": url}, DELETE_ADA, letter, SET_UP_TEAM]
        # The test's own tool would answer the dialog.
        pages.context.on("dialog", lambda _: None)
        agent.ok("act", steps=steps, browserInstanceId=browser.instance_id)
        old = {"time": 1, "agent": ADA, "origin": MAIL, "action": "fill, click"}
        browser.call("logRequest", old | {"outcome": "approval_denied"})
        browser.ask(question("confirm", MAIL, ADA))
        for text in ("1 question for you", "Not approved", "Close its tabs", "DELETE /accounts/7"):
            expect(panel.get_by_text(text)).to_be_visible()
        expect(panel.get_by_role("button", name="Undo")).to_have_count(2)
        audit_tab(browser, panel, "panel busy")
