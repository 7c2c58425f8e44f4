"""The prompt as the person meets it on the screen, in any browser, under a window manager."""

import time
from collections.abc import Callable
from typing import Literal

from PIL import Image, ImageChops, ImageGrab

from tests.support.desktop import Hands, xdotool
from tests.support.polling import wait_until

TITLE = "BrowserBridge asks you"
SHORTCUT = "alt+shift+q"
PATIENCE_SECONDS = 40
# The window takes no answer for half a second after the person has come to it.
GUARD_SECONDS = 0.7
NARROWEST_BUTTON = 100
TAB_STRIP_HEIGHT = 100


def allow_button(display: str) -> tuple[int, int, int, int] | None:
    """The box of the one wide, blue thing on the screen."""
    red, _, blue = ImageGrab.grab(xdisplay=display).convert("RGB").split()
    is_blue = ImageChops.subtract(blue, red).point(lambda excess: 255 * (excess > 120))
    # The label of an agent's tab group is blue too.
    is_blue.paste(0, (0, 0, is_blue.width, TAB_STRIP_HEIGHT))
    columns = is_blue.width // NARROWEST_BUTTON * 2
    cells = is_blue.resize((columns, is_blue.height // 4), Image.Resampling.BOX)
    solid = cells.point(lambda share: 255 * (share == 255))
    return solid.resize(is_blue.size, Image.Resampling.NEAREST).getbbox()


class KeyboardPrompt:
    def __init__(self, display: str, hands: Hands) -> None:
        self._display = display
        self._hands = hands

    def window(self) -> str:
        """Empty while there is none."""
        return self.xdotool("search", "--onlyvisible", "--name", TITLE)

    def has_focus(self) -> bool:
        return TITLE in self._hands.window_title()

    def go_to(self) -> None:
        """Presses the shortcut until a question is there to be shown."""

        def arrived() -> bool:
            self._hands.press(SHORTCUT)
            time.sleep(GUARD_SECONDS)
            return self.has_focus()

        wait_until(arrived, "the shortcut to show the prompt", PATIENCE_SECONDS)

    def answer(self, tabs: int, is_taken: Callable[[], bool]) -> None:
        """Presses the button that is so many times Tab from the heading, in a window with focus."""

        def pressed() -> bool:
            if self.has_focus():
                # A letter puts the cursor back on the heading, for another try.
                self._hands.press("x", SHORTCUT)
                time.sleep(GUARD_SECONDS)
                self._hands.press(*["Tab"] * tabs, "Return")
                time.sleep(GUARD_SECONDS)
            return is_taken()

        wait_until(pressed, "the answer to be taken", PATIENCE_SECONDS)

    def click(self, button: Literal["Allow", "Deny"], is_taken: Callable[[], bool]) -> None:
        """Goes on until it is taken, since the prompt ignores a click that comes too soon."""

        def clicked() -> bool:
            if box := allow_button(self._display):
                left, top, right, bottom = box
                x = (left + right) // 2 if button == "Allow" else left - NARROWEST_BUTTON
                self._hands.click_at(x, (top + bottom) // 2)
                # Or the next try would be the second half of a double click.
                time.sleep(GUARD_SECONDS)
            return is_taken()

        wait_until(clicked, f"{button} to be taken", PATIENCE_SECONDS)

    def wait_for_no_window(self) -> None:
        wait_until(lambda: not self.window(), "the prompt to close", PATIENCE_SECONDS)

    def xdotool(self, *arguments: str) -> str:
        return xdotool(self._display, *arguments)
