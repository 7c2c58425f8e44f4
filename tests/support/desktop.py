"""A person's desktop on a virtual screen: a window manager, their hands, another application."""

import itertools
import shlex
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tests.support.polling import wait_until
from tests.support.processes import Process, clean_environment

TITLE = "Another application"
PAINTED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"

Evaluate = Callable[[str], Any]


class OtherApplication:
    def __init__(self, display: str, process: Process) -> None:
        self._display = display
        self._process = process
        self._window = wait_until(
            lambda: xdotool(display, "search", "--onlyvisible", "--name", TITLE), "its window"
        )

    def take_focus(self) -> None:
        xdotool(self._display, "windowactivate", "--sync", self._window)
        wait_until(self.gets_keys, "the other application to get the focus")

    def gets_keys(self) -> bool:
        """Types a key as the person would, and tells whether it came here."""
        before = self._keys()
        xdotool(self._display, "key", "Shift_L")
        try:
            return wait_until(lambda: self._keys() > before, "the key", seconds=5)
        except TimeoutError:
            return False

    def focus_losses(self) -> int:
        return self._process.output().count("FocusOut event")

    def _keys(self) -> int:
        return self._process.output().count("KeyPress event")


class Hands:
    """The person's real keyboard and mouse. Keys go wherever the focus is."""

    def __init__(self, display: str) -> None:
        self._display = display

    def type(self, text: str, pause_ms: int = 20) -> None:
        # xdotool makes a newline the Linefeed key, which no keyboard has and Firefox ignores.
        xdotool(self._display, "type", "--delay", str(pause_ms), "--", text.replace("\n", "\r"))

    def press(self, *keys: str) -> None:
        """By X's names, such as `Tab` or `ctrl+l`."""
        xdotool(self._display, "key", *keys)

    def go_to(self, url: str, title: str) -> None:
        """By the address bar, and again if a tab or a window that was still opening lost keys."""

        def has_arrived() -> bool:
            self.press("ctrl+l")
            self.type(url)
            self.press("Delete", "Return")
            try:
                return wait_until(lambda: title in self.window_title(), title, seconds=8)
            except TimeoutError:
                return False

        wait_until(has_arrived, f"{url} to open", seconds=60)

    def window_title(self) -> str:
        """Of the window that has the focus."""
        return xdotool(self._display, "getactivewindow", "getwindowname")

    def click(
        self,
        evaluate: Evaluate,
        selector: str,
        at: tuple[int, int] | None = None,
        in_frame: Evaluate | None = None,
    ) -> None:
        """Clicks an element of the page in front, in which `evaluate` runs.

        `at` counts from the element's corner. By default the click is in its middle.
        For a frame, `in_frame` runs in it.
        """
        element = f"document.querySelector({selector!r})"
        offset = list(at) if at else "[box.width / 2, box.height / 2]"
        point = f"""(() => {{
          const box = {element}.getBoundingClientRect();
          const side = (outerWidth - innerWidth) / 2;
          const left = window.mozInnerScreenX ?? screenX + side;
          const top = window.mozInnerScreenY ?? screenY + outerHeight - innerHeight - side;
          const [across, down] = {offset};
          return [left + box.x + across, top + box.y + down];
        }})()"""
        sides = itertools.cycle([-1, 1])

        def hears_the_pointer() -> bool:
            x, y = evaluate(point)
            xdotool(self._display, "mousemove", str(round(x) + next(sides)), str(round(y)))
            if in_frame:
                return bool(in_frame(f"{PAINTED}.then(() => !!document.querySelector(':hover'))"))
            return bool(evaluate(f"{PAINTED}.then(() => {element}.matches(':hover, iframe'))"))

        # A browser drops the input to a page that it has not yet drawn, and its bars move the page.
        wait_until(hears_the_pointer, f"the pointer to reach {selector}")
        xdotool(self._display, "click", "1")

    def move_to(self, x: float, y: float) -> None:
        xdotool(self._display, "mousemove", str(round(x)), str(round(y)))

    def click_at(self, x: float, y: float) -> None:
        xdotool(self._display, "mousemove", str(round(x)), str(round(y)), "click", "1")


@contextmanager
def window_manager(display: str, folder: Path) -> Iterator[Hands]:
    ready = folder / "openbox-ready"
    command = ["openbox", "--sm-disable", "--startup", shlex.join(["touch", str(ready)])]
    with _running(command, display, folder) as manager:
        manager.wait_until(ready.exists, "it managed the screen")
        yield Hands(display)


@contextmanager
def another_application(display: str, folder: Path) -> Iterator[OtherApplication]:
    """For a screen that has a window manager."""
    command = ["xev", "-name", TITLE, "-event", "keyboard", "-event", "focus"]
    with _running(command, display, folder) as application:
        yield OtherApplication(display, application)


@contextmanager
def _running(command: list[str], display: str, folder: Path) -> Iterator[Process]:
    process = Process(command, folder / f"{command[0]}.log", {"DISPLAY": display})
    process.start()
    try:
        yield process
    finally:
        process.stop()


def xdotool(display: str, *arguments: str) -> str:
    environment = clean_environment({"DISPLAY": display})
    command = ["xdotool", *arguments]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=20)
    return done.stdout.strip()
