"""Takes the pictures in docs/images, of a real agent's request in a real browser.

Run it from the repository's root: .venv/bin/python -m tests.extension.screenshots
"""

import base64
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import httpx2

from tests.extension.test_pairing import begin_sign_in
from tests.support.agent import Agent
from tests.support.agent_tokens import create_token
from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.devtools import Target, attach, find_worker, own_targets
from tests.support.extension_build import ROOT
from tests.support.pairing import paired
from tests.support.polling import wait_until
from tests.support.prompt import Person, click
from tests.support.receipt import DELETE_ADA, SET_UP_TEAM, TEAM, empty_panel
from tests.support.site import Reply, Site

HOST = "mail.example.com"
DRAFT = """<title>New message</title>
<form method=post action=/messages/send><input type=hidden name=action value=send>
<label>To <input name=to></label> <label>Subject <input name=subject></label>
<button>Send</button></form>"""
STEPS = [
    {"action": "fill", "label": "To", "value": "accounts@example.com"},
    {"action": "fill", "label": "Subject", "value": "March invoice"},
    {"action": "click", "text": "Send"},
    {"action": "wait", "timeoutMs": 20_000},
]
# For the window to take its size, and the Allow button its colour.
SETTLE_SECONDS = 2
# A picture has none of the browser's bars, so it leaves out the prompt's note about one.
BELOW_THE_BAR = """{
  const y = window["bar-note"]?.offsetHeight ?? 0;
  ({ x: 0, y, width: innerWidth, height: innerHeight - y, scale: 1 })
}"""


def save(page: Target, name: str) -> None:
    time.sleep(SETTLE_SECONDS)
    picture = ROOT / "docs/images" / f"{name}.png"
    picture.parent.mkdir(exist_ok=True)
    taken = page.send("Page.captureScreenshot", clip=page.evaluate(BELOW_THE_BAR))
    picture.write_bytes(base64.b64decode(taken["data"]))


def show_a_code(bridge: Bridge, popup: Target) -> None:
    with httpx2.Client(base_url=bridge.mcp_url.removesuffix("/mcp"), trust_env=False) as http:
        _, code = begin_sign_in(http, "Mail helper", "act")
    popup.evaluate("document.querySelector('[href=\"approve.html\"]').click()")
    wait_until(lambda: popup.evaluate("window['code-form']?.hidden === false"), "the form")
    popup.evaluate(f"code.value = {code!r}; window['look-up'].click()")
    wait_until(lambda: popup.evaluate("!request.hidden"), "the request")


def main(folder: Path) -> None:
    settings = {"BROWSERBRIDGE_PUBLIC_URL": "https://bridge.example"}
    with (
        Bridge(folder, settings) as bridge,
        Agent(bridge.mcp_url, create_token(bridge.environment, "Mail helper")) as agent,
        Site() as site,
    ):
        # With the test site's WebSocket, the page's writes could not be held.
        site.has_channel = False
        url = site.page(DRAFT, f"http://{HOST}")
        presets = paired(bridge, {"https://bank.example": "deny"}).model_copy(
            update={"no_prompt": False}
        )
        flags = [
            f"--host-resolver-rules=MAP {HOST} {urlsplit(site.origin).netloc}",
            "--no-proxy-server",
        ]
        with (
            ThreadPoolExecutor() as pool,
            Chromium(folder, presets, url, debugging=True, flags=flags) as browser,
        ):
            browser.wait_online(agent)
            person = Person(browser)
            with attach(find_worker(browser)) as worker:
                loaded = "chrome.tabs.query({ title: 'New message' })"
                (tab,) = wait_until(lambda: worker.evaluate(loaded), "the page to load")
                asked = pool.submit(agent.ok, "act", steps=STEPS[:-1])
                with person.prompt() as prompt:
                    click(prompt, "#hour")
                    save(prompt, "prompt")
                person.allow("hour", "guard")
                with person.prompt() as prompt:
                    person.go_to_prompt()
                    save(prompt, "send")
                person.allow()
                asked.result()

                pool.submit(agent.call, "act", steps=STEPS[-1:])
                worker.evaluate(f"chrome.windows.update({tab['windowId']}, {{ focused: true }})")
                worker.evaluate(f"chrome.action.openPopup({{ windowId: {tab['windowId']} }})")
            (target,) = wait_until(lambda: own_targets(browser, "popup.html"), "the popup")
            with attach(target) as popup:
                save(popup, "popup")
                show_a_code(bridge, popup)
                save(popup, "approve")


def take_side_panel(folder: Path) -> None:
    with Bridge(folder) as bridge, bridge.agent() as agent, Site() as site:
        origin = "http://team.example"
        site.route("/accounts/7", Reply(status=204))
        opening = {"action": "open_tab", "url": site.route("/members", Reply(TEAM), origin)}
        flags = [
            f"--host-resolver-rules=MAP team.example {urlsplit(site.origin).netloc}",
            "--no-proxy-server",
        ]
        presets = unattended(bridge, {origin: "act"})
        with Chromium(folder, presets, debugging=True, flags=flags) as browser:
            browser.wait_online(agent)
            with empty_panel(browser) as panel:
                agent.ok("act", steps=[opening, DELETE_ADA, SET_UP_TEAM])
                size = {"width": 360, "height": 620, "deviceScaleFactor": 1, "mobile": False}
                panel.page.send("Page.bringToFront")
                panel.page.send("Emulation.setDeviceMetricsOverride", **size)
                save(panel.page, "side-panel")


if __name__ == "__main__":
    for take in (main, take_side_panel):
        with tempfile.TemporaryDirectory() as scratch:
            take(Path(scratch))
