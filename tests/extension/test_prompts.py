"""The prompt window: what it shows, who can answer, and what an answer does."""

import hashlib
import itertools
import random
from collections.abc import Iterator
from pathlib import Path

import pytest

from browserbridge_cli.presets import Presets
from tests.extension.probe import ADA, BOB, ProbedChromium, question
from tests.support.devtools import Target, background_page, kill_worker, move_clock
from tests.support.keyboard_prompt import KeyboardPrompt
from tests.support.polling import wait_until
from tests.support.prompt import Person, choose_files, click

FILE_BYTES = 50 * 2**20
SITES = (f"https://site{number}.example" for number in itertools.count())

# Stands in for such a desktop, since no setting makes openbox focus a window that asks it not to.
FOCUS_EVERY_WINDOW = """{
  const create = chrome.windows.create.bind(chrome.windows);
  chrome.windows.create = (options) => create({ ...options, focused: true });
}"""

# In one turn of the page, so that no load on the machine can let the half second pass.
PRESS_ALLOW_AT_EACH_QUESTION = """
  window.earlyPresses = 0;
  new MutationObserver(() => { allow.click(); earlyPresses++ })
    .observe(question, { attributeFilter: ["data-id"] })"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory: pytest.TempPathFactory) -> Iterator[ProbedChromium]:
    with ProbedChromium(tmp_path_factory.mktemp("browser"), Presets(), debugging=True) as browser:
        yield browser


@pytest.fixture
def person(browser: ProbedChromium) -> Iterator[Person]:
    person = Person(browser)
    yield person
    browser.withdraw_all()
    person.wait_for_no_window()


@pytest.fixture
def origin() -> str:
    return next(SITES)


def wait_for_text(person: Person, text: str) -> None:
    wait_until(lambda: text in person.text(), f"the prompt to say {text!r}")


def offered_levels(page: Target) -> list[str]:
    click(page, "#hour")
    inputs = "[...document.querySelectorAll('[name=level]')]"
    return list(page.evaluate(f"{inputs}.filter(i => i.checkVisibility()).map(i => i.id)"))


def test_once_and_deny_store_nothing_and_block_does(
    browser: ProbedChromium, person: Person, origin: str
) -> None:
    first, second, third, fourth = (browser.ask(question("access", origin)) for _ in range(4))
    wait_for_text(person, "3 more questions")
    person.allow("once")
    person.deny()
    assert (browser.outcome(first), browser.outcome(second)) == ("allowed", "denied")
    assert browser.call("levelFor", ADA, origin) is None

    person.block()
    assert (browser.outcome(third), browser.outcome(fourth)) == ("denied", "denied")
    assert browser.call("levelFor", ADA, origin) == "deny"
    assert browser.call("levelFor", BOB, origin) is None


def test_a_grant_answers_only_what_it_covers(
    browser: ProbedChromium, person: Person, origin: str
) -> None:
    first, batch, reading, by_bob = (
        browser.ask(asking)
        for asking in (
            question("access", origin),
            question("access", origin),
            question("access", origin, need="read", steps=[]),
            question("access", origin, BOB),
        )
    )
    person.allow("always", "confirm")
    assert (browser.outcome(first), browser.outcome(reading)) == ("allowed", "allowed")
    wait_for_text(person, "Allow these steps?")
    assert (browser.outcome_so_far(batch), browser.outcome_so_far(by_bob)) == (None, None)
    assert browser.call("levelFor", ADA, origin) == "confirm"


def test_only_levels_that_can_be_had_are_offered(
    browser: ProbedChromium, person: Person, origin: str
) -> None:
    browser.ask(question("access", origin))
    browser.ask(question("access", origin, need="read", steps=[]))
    browser.ask(question("access", origin, ADA | {"scope": "read"}, need="read", steps=[]))
    acting = ["confirm", "guard", "act"]
    for levels, first in ((acting, "guard"), (["read", *acting], "read"), (["read"], "read")):
        with person.prompt() as page:
            assert offered_levels(page) == levels
            assert page.evaluate("document.querySelector('[name=level]:checked').id") == first
        person.deny()


def test_ask_before_sending_answers_for_the_site_but_not_for_a_script(
    browser: ProbedChromium, person: Person, origin: str
) -> None:
    first, second, script = (
        browser.ask(question(kind, origin)) for kind in ("access", "access", "script")
    )
    person.allow("always")
    assert (browser.outcome(first), browser.outcome(second)) == ("allowed", "allowed")
    assert browser.call("levelFor", ADA, origin) == "guard"
    wait_for_text(person, "run a script")
    assert "Always" not in person.text()
    assert browser.outcome_so_far(script) is None


def set_level(browser: ProbedChromium, site: str, level: str) -> None:
    command = {"command": "setSiteLevel", "site": site, "level": level}
    with background_page(browser, "popup.html") as popup:
        assert "overview" in popup.evaluate(f"chrome.runtime.sendMessage({command})")


def test_a_visit_can_be_granted_or_blocked(browser: ProbedChromium, person: Person) -> None:
    sign_in, tracker, other = next(SITES), next(SITES), next(SITES)
    first, second, blocked, granted = (
        browser.ask(question("visit", site)) for site in (sign_in, sign_in, tracker, other)
    )
    assert f"{sign_in}/authorize?client=shop&state=7" in person.text()
    person.allow("always")
    assert (browser.outcome(first), browser.outcome(second)) == ("allowed", "allowed")
    person.block()
    assert browser.outcome(blocked) == "denied"
    assert [browser.call("levelFor", ADA, site) for site in (sign_in, tracker)] == ["read", "deny"]
    set_level(browser, other, "confirm")
    assert browser.outcome(granted) == "allowed"


def test_no_grant_answers_leave_or_reveal_and_a_block_denies_them(
    browser: ProbedChromium, person: Person, origin: str
) -> None:
    set_level(browser, origin, "act")
    kinds = ("leave", "reveal", "leave", "reveal", "confirm")
    *asked, steps = (browser.ask(question(kind, origin)) for kind in kinds)
    set_level(browser, origin, "read")
    assert browser.outcome(steps) == "denied"
    for allowed in asked[:2]:
        text = person.text()
        assert "Always" not in text and "Block this site" not in text
        person.allow()
        assert browser.outcome(allowed) == "allowed"
    assert [browser.outcome_so_far(each) for each in asked[2:]] == [None, None]
    set_level(browser, origin, "deny")
    assert [browser.outcome(each) for each in asked[2:]] == ["denied", "denied"]


def test_a_question_and_an_hour_grant_run_out(
    browser: ProbedChromium, person: Person, origin: str
) -> None:
    granted, ignored = (browser.ask(question("access", origin, who)) for who in (ADA, BOB))
    person.allow("hour", "act")
    assert browser.outcome(granted) == "allowed"
    move_clock(browser, 8 * 60)
    wait_for_text(person, BOB["name"])
    assert browser.outcome_so_far(ignored) is None
    move_clock(browser, 2 * 60)
    assert browser.outcome(ignored) == "expired"

    move_clock(browser, 48 * 60)
    assert browser.call("levelFor", ADA, origin) == "act"
    move_clock(browser, 2 * 60)
    assert browser.call("levelFor", ADA, origin) is None


def test_a_flood_makes_one_window_and_closing_it_denies_all(
    browser: ProbedChromium, person: Person, origin: str
) -> None:
    def flood(agent_id: str) -> list[int]:
        return [browser.ask(question("confirm", origin, {"id": agent_id})) for _ in range(10)]

    waiting = flood("one")
    assert (
        browser.outcome(browser.ask(question("confirm", origin, {"id": "one"}))) == "rate_limited"
    )
    waiting += flood("two") + flood("three")
    assert browser.outcome(browser.ask(question("confirm", origin))) == "rate_limited"
    wait_for_text(person, "29 more questions")
    assert len(person.windows()) == 1
    person.close()
    assert {browser.outcome(asked) for asked in waiting} == {"denied"}


def test_allow_ignores_early_and_held_presses(
    browser: ProbedChromium, person: Person, origin: str
) -> None:
    browser.ask(question("confirm", origin))
    asked = browser.ask(question("confirm", origin))
    with person.prompt() as page:

        def press_enter(repeating: bool) -> None:
            wait_until(lambda: page.evaluate("allow.ariaDisabled") == "false", "Allow to be ready")
            key = {"key": "Enter", "windowsVirtualKeyCode": 13, "text": "\r"}
            page.send("Input.dispatchKeyEvent", type="keyDown", autoRepeat=repeating, **key)

        page.evaluate(PRESS_ALLOW_AT_EACH_QUESTION)
        person.deny()
        assert page.evaluate("[earlyPresses, document.activeElement.id]") == [1, "heading"]
        press_enter(repeating=False)
        page.evaluate("dispatchEvent(new Event('focus')); allow.click(); deny.click()")
        page.evaluate("allow.focus()")
        press_enter(repeating=True)
        assert page.evaluate("question.ariaBusy") == "false"
        assert browser.outcome_so_far(asked) is None

        browser.ask(question("confirm", origin))  # Keeps the window open.
        press_enter(repeating=False)
    assert browser.outcome(asked) == "allowed"


def test_foreign_text_is_shown_whole_and_as_text(browser: ProbedChromium, person: Person) -> None:
    site = "https://xn--pple-43d.example:8443"
    values = ["<img src=x>", "pay\u202egpj.exe", "x" * 99_997 + "END", *map(str, range(97))]
    steps = [[{"text": "Type"}, {"text": value, "quotes": "value"}] for value in values]
    browser.ask(question("confirm", site, {"id": "x", "name": "<b>Bank</b>"}, steps=steps))
    text = person.text()
    for part in (site, "<b>Bank</b>", "<img src=x>", "pay[U+202E]gpj.exe", values[2], "100 steps"):
        assert part in text
    with person.prompt() as page:
        assert page.evaluate("document.querySelectorAll('#steps > li').length") == 100
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert page.evaluate("allow.offsetTop > steps.offsetTop + steps.offsetHeight")


@pytest.mark.slow
def test_picked_bytes_reach_the_worker_up_to_the_limit(
    browser: ProbedChromium, person: Person, origin: str, tmp_path: Path
) -> None:
    content = random.randbytes(FILE_BYTES)
    file = tmp_path / "scan.pdf"
    file.write_bytes(content + b"!")
    asked = browser.ask(question("pick", origin))
    with person.prompt() as page:
        choose_files(page, file)
    wait_for_text(person, "larger than 50 MB")

    file = tmp_path / "smaller.pdf"
    file.write_bytes(content)
    person.pick(file)
    digest = hashlib.sha256(content).hexdigest()
    assert browser.outcome(asked) == [
        {"name": "smaller.pdf", "type": "application/pdf", "sha256": digest}
    ]


def test_no_other_page_sees_or_answers_a_question(
    browser: ProbedChromium, person: Person, origin: str
) -> None:
    asked = browser.ask(question("confirm", origin))
    with person.prompt() as page:
        question_id = page.evaluate("question.dataset.id")
    for file in ("prompt.html", "setup.html"):
        with background_page(browser, file) as other:
            heard = other.evaluate(f"""new Promise((resolve) => {{
              const port = chrome.runtime.connect({{ name: "prompt" }});
              port.onMessage.addListener(resolve);
              port.onDisconnect.addListener(() => resolve("refused"));
              port.postMessage({{ id: {question_id}, choice: "allow" }});
            }})""")
            assert heard == "refused"
    assert browser.outcome_so_far(asked) is None
    (accessible,) = browser.evaluate("chrome.runtime.getManifest().web_accessible_resources")
    assert accessible["resources"] == ["held"]
    assert not (browser.extension / "held").exists()


def test_stop_withdraws_questions_and_takes_no_new_ones(
    browser: ProbedChromium, person: Person, origin: str
) -> None:
    waiting = [browser.ask(question(kind, origin)) for kind in ("handoff", "confirm")]
    person.stop_in_prompt()
    waiting.append(browser.ask(question("confirm", origin)))
    assert {browser.outcome(asked) for asked in waiting} == {"withdrawn"}
    with background_page(browser, "popup.html") as popup:
        popup.evaluate("chrome.runtime.sendMessage({ command: 'resume' })")


@pytest.mark.slow
def test_a_desktop_that_focuses_every_new_window_gets_none_unasked(
    tmp_path: Path, origin: str
) -> None:
    with ProbedChromium(tmp_path, Presets(), debugging=True).with_window_manager() as browser:
        hands = browser.hands
        browser.evaluate(FOCUS_EVERY_WINDOW)
        prompt = KeyboardPrompt(browser.display, hands)
        wait_until(hands.window_title, "the browser to get the focus")

        def is_announced() -> bool:
            return bool(browser.evaluate("chrome.notifications.getAll()"))

        asked = browser.ask(question("confirm", origin))
        wait_until(is_announced, "the notification")
        Person(browser).wait_for_no_window()
        assert browser.outcome_so_far(asked) is None
        browser.withdraw_all()
        wait_until(lambda: not is_announced(), "the notification to go")

        browser.evaluate("opened = 0; chrome.windows.onCreated.addListener(() => opened++)")
        asked = browser.ask(question("confirm", origin))
        wait_until(is_announced, "the notification")
        assert browser.evaluate("opened") == 0
        prompt.go_to()
        Person(browser).allow()
        assert browser.outcome(asked) == "allowed"


@pytest.mark.slow
def test_the_window_goes_with_its_worker(tmp_path: Path, origin: str) -> None:
    with ProbedChromium(tmp_path, Presets(), debugging=True) as browser:
        browser.ask(question("confirm", origin))
        person = Person(browser)
        assert origin in person.text()
        kill_worker(browser)
        person.wait_for_no_window()


@pytest.mark.slow
def test_the_debugging_bar_is_explained_and_hides_nothing(
    browser: ProbedChromium, person: Person, origin: str
) -> None:
    browser.ask(question("confirm", origin))
    (tab,) = browser.evaluate("chrome.tabs.query({ windowType: 'normal', index: 0 })")
    shown = "[window['bar-note'].checkVisibility(), innerHeight >= document.body.offsetHeight]"
    with person.prompt() as page:
        wait_until(lambda: page.evaluate(shown) == [False, True], "the prompt to fit")
        browser.evaluate(f"chrome.debugger.attach({{ tabId: {tab['id']} }}, '1.3')")
        wait_until(lambda: page.evaluate(shown) == [True, True], "a note below the bar")
        browser.evaluate(f"chrome.debugger.detach({{ tabId: {tab['id']} }})")
        wait_until(lambda: page.evaluate(shown) == [False, True], "both to go", seconds=30)
