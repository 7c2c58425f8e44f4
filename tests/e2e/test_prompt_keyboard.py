"""A prompt leaves the keyboard alone, and only a person who has gone to it can answer."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import unattended
from tests.support.desktop import Hands, another_application
from tests.support.keyboard_prompt import GUARD_SECONDS, KeyboardPrompt, allow_button
from tests.support.polling import wait_until
from tests.support.site import Reply
from tests.support.steps import PAY, click, step

NOTES = """<title>Notes</title><textarea id=notes></textarea><script>
  typed = ""; blurs = 0; onblur = () => blurs++;
  onkeydown = (event) => {
    if (event.altKey || event.ctrlKey) return;
    event.preventDefault();
    typed += { Tab: "\\t", Enter: "\\r" }[event.key] ?? (event.key.length == 1 ? event.key : "");
  };
</script>"""
RECEIPT = "<label>Receipt <input type=file></label>"
ADDRESS = "Robin\tSmith\t12 High Street\r"
# Each comes to rest on another button: Deny, Allow, Block and Stop.
STRAY_KEYS = "".join("\t" * count + " \r" for count in (1, 1, 1, 1, 2, 3))
TABS_TO_DENY, TABS_TO_ALLOW = 1, 2
# For a window to open or to take its size. Nothing outside the browser tells when that is over.
SETTLE_SECONDS = 1


class Desk:
    """The person has their notes in front. The agent works behind them, in other tabs."""

    def __init__(self, site, browser, agent, pool, other):
        self.browser, self.agent, self.other, self._pool = browser, agent, other, pool
        self.hands = Hands(browser.display)
        self.prompt = KeyboardPrompt(browser.display, self.hands)
        self._site = site
        # No agent works in it, since Chromium then tells a page that it always has the focus.
        self.notes = browser.start_url

    def open_tabs(self):
        site = self._site
        self.go_to_notes()
        self.uploads = self._open(site.page(RECEIPT))
        opening = self._pool.submit(self._open, site.page(PAY, site.other_origin))
        wait_until(self.waiting, "the question about the shop")
        self.prompt.go_to()
        self.prompt.answer(TABS_TO_ALLOW, lambda: not self.waiting())
        self.shop = opening.result()

    def _open(self, url):
        result = self.agent.call("act", steps=[step("open_tab", url=url)])
        while not result["ok"]:
            result = self.agent.call("get_run", runId=result["error"]["runId"])
        return result["data"]["tabId"]

    def in_notes(self, expression):
        return self._site.evaluate(expression, self.notes)

    def _activate(self, title):
        wait_until(lambda: self.prompt.xdotool("search", "--onlyvisible", "--name", title), title)
        self.prompt.xdotool("search", "--onlyvisible", "--name", title, "windowactivate", "--sync")

    def go_to_notes(self):
        self._activate("Notes")
        self.hands.click(self.in_notes, "#notes")
        wait_until(lambda: self.in_notes("document.hasFocus()"), "the notes to get the focus")
        self.in_notes("(typed = '', blurs = 0)")

    def waiting(self):
        runs = self.agent.ok("get_run")["runs"]
        return [run["runId"] for run in runs if run["state"] == "approval_pending"]

    def ask(self, *steps):
        """Gives the id of the run that waits."""
        before = set(self.waiting())
        tab = self.uploads if steps[0]["action"] == "upload" else self.shop
        self._pool.submit(self.agent.call, "act", tabId=tab, steps=list(steps))
        (run_id,) = wait_until(lambda: set(self.waiting()) - before, "the question")
        return run_id

    def withdraw(self, run_id):
        assert self.agent.ok("abort_run", runId=run_id)["state"] == "aborted"

    @contextmanager
    def typing(self, text):
        """Types it over and over. Gives a list, which gets all that was typed."""
        typed, done = [], threading.Event()

        def keep_typing():
            while not done.is_set():
                self.hands.type(text, pause_ms=40)
                typed.append(text)

        typist = self._pool.submit(keep_typing)
        try:
            yield typed
        finally:
            done.set()
            typist.result()


@pytest.fixture(scope="module")
def module_desk(browser_type, running_site, tmp_path_factory):
    site, folder = running_site, tmp_path_factory.mktemp("keyboard")
    with Bridge(folder, WHILE_STARTING) as bridge, bridge.agent() as agent:
        presets = unattended(bridge, site.grants | {site.other_origin: "confirm"})
        presets.no_prompt = None
        with (
            ThreadPoolExecutor(10) as pool,
            browser_type(folder, presets, site.page(NOTES)).with_window_manager() as browser,
            another_application(browser.display, folder) as other,
        ):
            browser.wait_online(agent)
            desk = Desk(site, browser, agent, pool, other)
            desk.open_tabs()
            yield desk


@pytest.fixture
def desk(module_desk, site):
    module_desk.go_to_notes()
    yield module_desk
    for run_id in module_desk.waiting():
        module_desk.withdraw(run_id)
    module_desk.prompt.wait_for_no_window()


def let_questions_come_and_go(desk, questions):
    waiting = []
    for question in questions:
        waiting.append(desk.ask(question))
        time.sleep(SETTLE_SECONDS)
    for run_id in waiting:
        desk.withdraw(run_id)
        time.sleep(SETTLE_SECONDS)
    desk.prompt.wait_for_no_window()


def assert_notes_got(desk, typed):
    text = "".join(typed)
    desk.hands.type("$")
    wait_until(lambda: desk.in_notes("typed").endswith("$"), "the last key")
    assert desk.in_notes("[typed, blurs]") == [text + "$", 0]


def test_typing_in_a_tab_loses_nothing(desk, site):
    with desk.typing(ADDRESS) as typed:
        let_questions_come_and_go(desk, [click("Pay"), step("upload", label="Receipt")])
        let_questions_come_and_go(desk, [step("handoff", reason="Please sign in. " * 20)])
    assert_notes_got(desk, typed)
    assert site.reports("paid") == []


@pytest.mark.slow
def test_typing_in_another_application_loses_nothing(desk):
    desk.other.take_focus()
    losses = desk.other.focus_losses()
    let_questions_come_and_go(desk, [click("Pay")])
    let_questions_come_and_go(desk, [step("handoff", reason="Please sign in")])
    assert desk.other.gets_keys()
    assert desk.other.focus_losses() == losses


@pytest.mark.slow
def test_typing_in_the_address_bar_loses_nothing(desk, site):
    desk.hands.press("ctrl+l")
    wait_until(lambda: not desk.in_notes("document.hasFocus()"), "the address bar")
    desk.hands.type(site.url("/typed-"), pause_ms=40)
    with desk.typing("abcdefghij") as typed:
        let_questions_come_and_go(desk, [click("Pay")])
    whole = site.route("/typed-" + "".join(typed), Reply("<!doctype html>" + NOTES))
    desk.hands.press("Return")
    assert site.evaluate("location.href", whole) == whole
    desk.notes = whole


@pytest.mark.slow
def test_the_keyboard_alone_can_answer(desk, site):
    for tabs, paid in ((TABS_TO_DENY, 0), (TABS_TO_ALLOW, 1)):
        run_id = desk.ask(click("Pay"))
        desk.prompt.go_to()
        desk.prompt.answer(tabs, lambda: not desk.waiting())
        desk.prompt.wait_for_no_window()
        assert desk.agent.call("get_run", runId=run_id)["ok"] == bool(paid)
        assert len(site.reports("paid")) == paid


@pytest.mark.slow
def test_a_prompt_that_gets_the_focus_by_chance_takes_no_answer(desk, site):
    first, second = desk.ask(click("Pay")), desk.ask(click("Pay"), click("Pay"))
    desk.prompt.go_to()
    desk.go_to_notes()
    # The open window shows its next question, and grows.
    with desk.typing(ADDRESS) as typed:
        desk.withdraw(first)
        time.sleep(SETTLE_SECONDS)
    assert_notes_got(desk, typed)

    window = desk.prompt.window()
    desk.prompt.xdotool("windowactivate", "--sync", window)
    assert desk.prompt.has_focus()
    time.sleep(GUARD_SECONDS)
    desk.hands.type(STRAY_KEYS + ADDRESS + STRAY_KEYS)
    left, top, right, bottom = wait_until(lambda: allow_button(desk.browser.display), "Allow")
    middle = str((left + right) // 2), str((top + bottom) // 2)
    desk.prompt.xdotool("mousemove", *middle, "click", "--repeat", "2", "--delay", "80", "1")
    time.sleep(GUARD_SECONDS)
    # That click was a way in, and text locks the window again.
    desk.hands.type(ADDRESS + STRAY_KEYS)
    desk.hands.press("ctrl+w")
    time.sleep(SETTLE_SECONDS)
    assert desk.waiting() == [second]
    assert site.reports("paid") == []

    desk.prompt.go_to()
    desk.prompt.answer(TABS_TO_ALLOW, lambda: not desk.waiting())
    site.wait_for("paid")
