"""The prompt in Firefox, found on the screen and clicked with the pointer, as a person would."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

from PIL import Image, ImageChops, ImageGrab

from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import unattended
from tests.support.firefox import Firefox
from tests.support.polling import wait_until
from tests.support.steps import PAY, click

NARROWEST_BUTTON = 100


def allow_button(display):
    """The box of the one wide, blue thing on the screen."""
    red, _, blue = ImageGrab.grab(xdisplay=display).convert("RGB").split()
    is_blue = ImageChops.subtract(blue, red).point(lambda excess: 255 * (excess > 120))
    columns = is_blue.width // NARROWEST_BUTTON * 2
    cells = is_blue.resize((columns, is_blue.height // 4), Image.Resampling.BOX)
    solid = cells.point(lambda share: 255 * (share == 255))
    return solid.resize(is_blue.size, Image.Resampling.NEAREST).getbbox()


def answer(browser, call, button):
    """Goes on until the call ends, since the prompt ignores a click that comes too soon."""

    def press():
        if box := allow_button(browser.display):
            left, top, right, bottom = box
            x = (left + right) // 2 if button == "Allow" else left - NARROWEST_BUTTON
            pointer = ["xdotool", "mousemove", str(x), str((top + bottom) // 2), "click", "1"]
            subprocess.run(pointer, env={"DISPLAY": browser.display}, check=True, timeout=20)
        return call.done()

    wait_until(press, f"{button} to be taken", seconds=40)
    wait_until(lambda: not allow_button(browser.display), "the prompt to close")
    return call.result()


def test_nothing_happens_until_the_person_allows_it(site, tmp_path):
    url = site.page(PAY)
    with (
        Bridge(tmp_path, WHILE_STARTING) as bridge,
        bridge.agent() as agent,
        ThreadPoolExecutor() as pool,
    ):
        presets = unattended(bridge, {site.origin: "confirm"})
        presets.no_prompt = None
        with Firefox(tmp_path, presets, url) as browser:
            browser.wait_online(agent)
            wait_until(lambda: agent.call("observe")["ok"], "the page to be read", seconds=40)

            denied = answer(browser, pool.submit(agent.call, "act", steps=[click("Pay")]), "Deny")
            assert denied["error"]["code"] == "approval_denied"

            call = pool.submit(agent.call, "act", steps=[click("Pay")])
            wait_until(lambda: allow_button(browser.display), "the prompt", seconds=30)
            assert site.reports("paid") == []
            assert answer(browser, call, "Allow")["ok"]
            assert len(site.reports("paid")) == 1
