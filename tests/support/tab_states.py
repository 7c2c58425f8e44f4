"""Puts a tab of Chromium into a state that otherwise only time or bad luck brings."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

import httpx2
from websockets.sync.client import connect

from tests.support.agent import Json
from tests.support.browser import Chromium
from tests.support.devtools import Target, attach, close_target
from tests.support.polling import wait_until

FIND = """(function find(root, selector) {
  return [...root.querySelectorAll('*')].flatMap((each) => [
    ...(each.matches(selector) ? [each] : []),
    ...(each.shadowRoot ? find(each.shadowRoot, selector) : [])]) })"""


def freeze(browser: Chromium, url: str) -> None:
    """As the browser does to save energy. The tab must be in the background."""
    with _browser_page(browser, "chrome://chrome-urls/") as page:
        # This turns on the browser's pages for debugging, if they are off.
        button = f"{FIND}(document, 'cr-button')[0]"
        wait_until(lambda: page.evaluate(f"!!{button}"), "the switch")
        page.evaluate(f"/Enable/.test({button}.innerText) && {button}.click()")
    with _browser_page(browser, "chrome://discards/") as page:
        row = f"{FIND}(document, 'tr').find((row) => row.innerText.includes({url!r}))"
        wait_until(lambda: page.evaluate(f"!!{row}"), "the tab's row")
        link = f"[...{row}.querySelectorAll('*')].findLast((at) => /Freeze/.test(at.textContent))"
        page.evaluate(f"{link}.click()")


def crash(browser: Chromium, url: str) -> None:
    with connect(_target_at(browser, url)["webSocketDebuggerUrl"], proxy=None) as socket:
        # The command gets no answer.
        socket.send(json.dumps({"id": 1, "method": "Page.crash"}))
        while json.loads(socket.recv(30)).get("method") != "Inspector.targetCrashed":
            pass


@contextmanager
def _browser_page(browser: Chromium, url: str) -> Iterator[Target]:
    httpx2.put(f"{browser.debugging_url}/json/new?{url}", trust_env=False).raise_for_status()
    target = _target_at(browser, url)
    try:
        with attach(target) as page:
            yield page
    finally:
        close_target(browser, target)


def _target_at(browser: Chromium, url: str) -> Json:
    def matching() -> list[Json]:
        targets = httpx2.get(f"{browser.debugging_url}/json/list", trust_env=False).json()
        return [target for target in targets if target["url"] == url]

    return wait_until(matching, f"{url} to open")[0]
