"""The person: answers in the real prompt window, and presses Stop and Resume."""

from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from websockets.exceptions import ConnectionClosed

from tests.support.agent import Json
from tests.support.browser import Chromium
from tests.support.devtools import (
    Target,
    TargetError,
    attach,
    background_page,
    close_target,
    own_targets,
)
from tests.support.polling import wait_until

PATIENCE_SECONDS = 30
QUESTION_ID = "document.querySelector('#question:not([hidden])')?.dataset.id"
KIND_BOXES = "[...document.querySelectorAll('#writes input')].map((box) => box.id)"
WRITES = "[...document.querySelectorAll('.write')].map((card) => card.innerText)"
IS_UNLOCKED = "document.querySelector('#lock').dataset.locked === 'false'"
# Narrow, and as tall as the question or nearly as the screen. Until then its buttons still move.
HAS_ITS_SIZE = """innerWidth < screen.width / 2
  && innerHeight >= Math.min(document.body.offsetHeight, screen.height * 0.8)"""


class Person:
    """For a browser with `debugging=True`. An answer waits for a question, and then for its end."""

    def __init__(self, browser: Chromium) -> None:
        self._browser = browser

    def windows(self) -> list[Json]:
        """The prompt windows that are open now."""
        return own_targets(self._browser, "prompt.html")

    def wait_for_no_window(self) -> None:
        wait_until(lambda: not self.windows(), "the prompt to close", PATIENCE_SECONDS)

    @contextmanager
    def prompt(self) -> Iterator[Target]:
        """The prompt's page, once it shows a question."""
        (window,) = wait_until(self.windows, "a prompt", PATIENCE_SECONDS)
        with attach(window) as page:
            wait_until(lambda: page.evaluate(QUESTION_ID), "a question", PATIENCE_SECONDS)
            yield page

    def go_to_prompt(self) -> None:
        """As Show in the popup does."""
        with self.prompt() as page:
            page.evaluate("chrome.runtime.sendMessage({ command: 'showQuestions' })")
            wait_until(lambda: page.evaluate(IS_UNLOCKED), "the prompt to unlock", PATIENCE_SECONDS)

    def text(self) -> str:
        with self.prompt() as page:
            return str(page.evaluate("document.body.innerText"))

    def allow(
        self,
        duration: Literal["once", "hour", "always"] = "once",
        level: Literal["read", "confirm", "guard", "act"] | None = None,
    ) -> None:
        with self.prompt() as page:
            kinds = page.evaluate(KIND_BOXES) if duration == "always" else []
            for choice in kinds or (duration, level):
                if choice not in ("once", None):
                    _choose(page, f"#{choice}")
            _answer(page, "#allow")

    def writes(self) -> list[str]:
        """The text of each request that the question shows."""
        with self.prompt() as page:
            return list(page.evaluate(WRITES))

    def allow_kinds(self, *indexes: int) -> None:
        """Allows the requests, and always allows the kinds of those at these places."""
        with self.prompt() as page:
            _allow_kinds(page, indexes)

    def allow_after_reading(
        self, read: Callable[[str], object], is_harmless: Callable[[str], bool]
    ) -> None:
        """Allows any question, and always allows the kinds of its harmless requests."""
        with self.prompt() as page:
            read(page.evaluate("document.querySelector('main').innerText"))
            requests = enumerate(page.evaluate(WRITES))
            _allow_kinds(page, [index for index, text in requests if is_harmless(text)])

    def done(self) -> None:
        self.allow()

    def deny(self) -> None:
        """Also Decline."""
        with self.prompt() as page:
            _answer(page, "#deny")

    def block(self) -> None:
        with self.prompt() as page:
            _answer(page, "#block")

    def pick(self, *files: Path) -> None:
        with self.prompt() as page:
            choose_files(page, *files)
            _answer(page, "#allow")

    def close(self) -> None:
        with self.prompt():
            (window,) = self.windows()
        close_target(self._browser, window)
        wait_until(
            lambda: window["id"] not in [each["id"] for each in self.windows()], "it to close"
        )

    def stop_in_prompt(self) -> None:
        with self.prompt() as page:
            _answer(page, "#stop")

    def stop(self) -> None:
        self._press_in_popup("Stop all agents", then="Resume")

    def resume(self) -> None:
        self._press_in_popup("Resume", then="Stop all agents")

    def _press_in_popup(self, name: str, then: str) -> None:
        with background_page(self._browser, "popup.html") as popup:
            button = "document.querySelector('#toggle:not([hidden])')"

            def wait_for(text: str) -> None:
                shown = f"{button}?.textContent"
                wait_until(lambda: popup.evaluate(shown) == text, text, PATIENCE_SECONDS)

            wait_for(name)
            # A tab in the background loses real clicks.
            popup.evaluate(f"{button}.click()")
            wait_for(then)


def choose_files(page: Target, *files: Path) -> None:
    field = page.send("Runtime.evaluate", expression="document.querySelector('#files')")
    paths = [str(file) for file in files]
    page.send("DOM.setFileInputFiles", objectId=field["result"]["objectId"], files=paths)


def click(page: Target, selector: str) -> None:
    wait_until(lambda: page.evaluate(HAS_ITS_SIZE), "the prompt to take its size", PATIENCE_SECONDS)
    point = page.evaluate(f"""{{
      const element = document.querySelector({selector!r});
      if (!element.checkVisibility()) throw new Error("The prompt does not offer {selector}");
      element.scrollIntoView({{ block: "nearest" }});
      const {{ x, y, width, height }} = element.getBoundingClientRect();
      ({{ x: x + width / 2, y: y + height / 2 }})
    }}""")
    for kind in ("mousePressed", "mouseReleased"):
        page.send("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **point)


def _allow_kinds(page: Target, indexes: Container[int]) -> None:
    for box in page.evaluate(KIND_BOXES):
        if int(box.removeprefix("kind-")) in indexes:
            _choose(page, f"#{box}")
    _answer(page, "#allow")


def _choose(page: Target, selector: str) -> None:
    def is_chosen() -> bool:
        click(page, selector)
        return bool(page.evaluate(f"document.querySelector({selector!r}).checked"))

    wait_until(is_chosen, f"{selector} to be chosen", PATIENCE_SECONDS)


def _answer(page: Target, selector: str) -> None:
    """Presses until the window takes it: the first click only unlocks it, after half a second."""
    question = page.evaluate(QUESTION_ID)
    is_ready = f"document.querySelector({selector!r}).ariaDisabled !== 'true'"
    is_sent = "document.querySelector('#question').ariaBusy === 'true'"

    def is_over() -> bool:
        state = page.evaluate(f"[{QUESTION_ID}, {is_ready} && !({is_sent})]")
        if state == [question, True]:
            click(page, selector)
        return bool(state[0] != question)

    # The window closes with its last question.
    with suppress(ConnectionClosed, TargetError):
        wait_until(is_over, "the answer to be taken", PATIENCE_SECONDS)
