"""A Chromium into which the extension is loaded as a person does it, with Load unpacked."""

from contextlib import suppress
from pathlib import Path

from browserbridge_cli.presets import Presets
from tests.support.browser import Chromium
from tests.support.desktop import xdotool
from tests.support.devtools import Target, attach, own_targets, page_target
from tests.support.polling import wait_until

_TOOLBAR = """document.querySelector("extensions-manager")
  ?.shadowRoot?.querySelector("extensions-toolbar")?.shadowRoot"""
_IS_DEVELOPER = "chrome.developerPrivate.getProfileConfiguration().then((it) => it.inDeveloperMode)"


class HandLoadedChromium(Chromium):
    """It starts with no extension. After `load_unpacked`, its profile keeps ours."""

    def __init__(self, folder: Path, presets: Presets, start_url: str = "about:blank") -> None:
        super().__init__(folder, presets, start_url, debugging=True)
        self.with_window_manager()

    def load_unpacked(self) -> None:
        with attach(page_target(self, self.start_url)) as page:
            page.send("Target.createTarget", url="chrome://extensions/")
        with attach(page_target(self, "chrome://extensions/")) as page:
            switch = f"{_TOOLBAR}?.querySelector('#devMode')"
            wait_until(lambda: page.evaluate(f"!!{switch}"), "the extensions page", 60)
            page.evaluate(f"{switch}.click()")
            wait_until(lambda: page.evaluate(_IS_DEVELOPER), "developer mode")
            # The dialog loses keys while it opens, and while it completes a path.
            wait_until(lambda: self._try_to_load(page), "the extension to load", 120)

    def _try_to_load(self, page: Target) -> bool:
        if not self._dialog():
            page.evaluate(f"{_TOOLBAR}.querySelector('#loadUnpacked').click()")
        dialog = wait_until(self._dialog, "the dialog", 60)
        xdotool(self.display, "windowactivate", "--sync", dialog)
        self.hands.press("ctrl+l", "ctrl+a")
        self.hands.type(f"{self.extension}/", pause_ms=60)
        # Enter would cancel. A list of suggestions may open at any time, and takes one click.
        wait_until(lambda: self._press_open(dialog), "the dialog to close", 60)
        with suppress(TimeoutError):
            return bool(wait_until(lambda: own_targets(self, "background.js"), "the worker", 15))
        return False

    def _press_open(self, dialog: str) -> bool:
        """Whether the dialog had closed."""
        geometry = xdotool(self.display, "getwindowgeometry", "--shell", dialog)
        if not (geometry and self._dialog()):
            return True
        size = dict(line.split("=") for line in geometry.splitlines())
        corner = [str(int(size["WIDTH"]) - 50), str(int(size["HEIGHT"]) - 24)]
        xdotool(self.display, "mousemove", "--window", dialog, *corner, "click", "1", "sleep", "1")
        return False

    def _dialog(self) -> str:
        return xdotool(self.display, "search", "--onlyvisible", "--name", "extension directory")

    def _command(self) -> list[str]:
        return [word for word in super()._command() if not word.startswith("--load-extension=")]
