"""A window manager and a second application on a virtual screen, as on a person's desktop."""

import shlex
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.support.polling import wait_until
from tests.support.processes import Process, clean_environment

TITLE = "Another application"


class OtherApplication:
    def __init__(self, display: str, process: Process) -> None:
        self._display = display
        self._process = process
        self._window = wait_until(
            lambda: _xdotool(display, "search", "--onlyvisible", "--name", TITLE), "its window"
        )

    def take_focus(self) -> None:
        _xdotool(self._display, "windowactivate", "--sync", self._window)
        wait_until(self.gets_keys, "the other application to get the focus")

    def gets_keys(self) -> bool:
        """Types a key as the person would, and tells whether it came here."""
        before = self._keys()
        _xdotool(self._display, "key", "Shift_L")
        try:
            return wait_until(lambda: self._keys() > before, "the key", seconds=5)
        except TimeoutError:
            return False

    def focus_losses(self) -> int:
        return self._process.output().count("FocusOut event")

    def _keys(self) -> int:
        return self._process.output().count("KeyPress event")


@contextmanager
def other_application(display: str, folder: Path) -> Iterator[OtherApplication]:
    with ExitStack() as stack:

        def start(*command: str) -> Process:
            process = Process(command, folder / f"{command[0]}.log", {"DISPLAY": display})
            process.start()
            stack.callback(process.stop)
            return process

        ready = folder / "openbox-ready"
        manager = start("openbox", "--sm-disable", "--startup", shlex.join(["touch", str(ready)]))
        manager.wait_until(ready.exists, "it managed the screen")
        application = start("xev", "-name", TITLE, "-event", "keyboard", "-event", "focus")
        yield OtherApplication(display, application)


def _xdotool(display: str, *arguments: str) -> str:
    environment = clean_environment({"DISPLAY": display})
    command = ["xdotool", *arguments]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=20)
    return done.stdout.strip()
