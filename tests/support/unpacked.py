"""A Chromium into which the extension is loaded as a person does it, with Load unpacked."""

from contextlib import suppress
from pathlib import Path

from browserbridge_cli.presets import Presets
from tests.support.browser import Chromium
from tests.support.desktop import xdotool
from tests.support.devtools import attach, own_targets, page_target
from tests.support.polling import wait_until

_TOOLBAR = """document.querySelector("extensions-manager")
  ?.shadowRoot?.querySelector("extensions-toolbar")?.shadowRoot"""


class HandLoadedChromium(Chromium):
    """It starts with no extension. After `load_unpacked`, its profile keeps ours."""

    def __init__(self, folder: Path, presets: Presets, start_url: str = "about:blank") -> None:
        super().__init__(folder, presets, start_url, debugging=True)
        self.with_window_manager()

    def load_unpacked(self) -> None:
        with attach(page_target(self, self.start_url)) as page:
            page.send("Target.createTarget", url="chrome://extensions/")
            with attach(page_target(self, "chrome://extensions/")) as extensions:
                is_drawn = f"!!{_TOOLBAR}?.querySelector('#devMode')"
                wait_until(lambda: extensions.evaluate(is_drawn), "the extensions page", 60)
                for button in ("#devMode", "#loadUnpacked"):
                    extensions.evaluate(f"{_TOOLBAR}.querySelector('{button}').click()")
            wait_until(self._pick_folder, "the folder to be picked", 90)

    def _pick_folder(self) -> bool:
        """Again and again, since a dialog that is still opening loses keys."""
        if own_targets(self, "background.js"):
            return True
        dialog = xdotool(self.display, "search", "--onlyvisible", "--name", "extension directory")
        if dialog:
            xdotool(self.display, "windowactivate", "--sync", dialog)
            self.hands.press("ctrl+l", "ctrl+a")
            self.hands.type(f"{self.extension}/")
            # Enter would cancel. Open is in the corner, and a first click closes the suggestions.
            shell = xdotool(self.display, "getwindowgeometry", "--shell", dialog)
            size = dict(line.split("=") for line in shell.splitlines())
            corner = [str(int(size["WIDTH"]) - 50), str(int(size["HEIGHT"]) - 24)]
            xdotool(self.display, "mousemove", "--window", dialog, *corner)
            xdotool(self.display, "click", "--repeat", "2", "--delay", "500", "1")
            with suppress(TimeoutError):
                return bool(wait_until(lambda: own_targets(self, "background.js"), "it", 10))
        return False

    def _command(self) -> list[str]:
        return [word for word in super()._command() if not word.startswith("--load-extension=")]
