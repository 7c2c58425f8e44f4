"""Reaches one page or worker through a browser's debugging port, and leaves the others alone."""

import itertools
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import httpx2
from websockets.sync.client import ClientConnection, connect

from tests.support.agent import Json
from tests.support.browser import Chromium
from tests.support.polling import wait_until

ANSWER_SECONDS = 30


class TargetError(Exception):
    """The browser refused a command, as it does while a page closes."""


class Target:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket
        self._ids = itertools.count(1)

    def send(self, method: str, /, **params: Any) -> Json:
        sent = next(self._ids)
        self._socket.send(json.dumps({"id": sent, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(ANSWER_SECONDS))).get("id") != sent:
            pass
        if "error" in message:
            raise TargetError(f"{method} failed: {message['error']}")
        result: Json = message["result"]
        return result

    def evaluate(self, expression: str) -> Any:
        answer = self.send(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in answer, answer["exceptionDetails"]
        return answer["result"].get("value")


def own_targets(browser: Chromium, file: str) -> list[Json]:
    """The extension's pages or workers that run `file`."""
    return [
        target
        for target in _get(browser, "list").json()
        if target["url"].startswith("chrome-extension:") and target["url"].endswith(f"/{file}")
    ]


def find_worker(browser: Chromium) -> Json:
    def workers() -> list[Json]:
        found = own_targets(browser, "background.js")
        return [target for target in found if target["type"] == "service_worker"]

    return wait_until(workers, "the extension's worker to start", seconds=60)[0]


def extension_origin(browser: Chromium) -> str:
    return f"chrome-extension://{urlsplit(find_worker(browser)['url']).netloc}"


@contextmanager
def attach(target: Json) -> Iterator[Target]:
    with connect(target["webSocketDebuggerUrl"], proxy=None, max_size=None) as socket:
        yield Target(socket)


@contextmanager
def background_page(browser: Chromium, file: str) -> Iterator[Target]:
    """One of the extension's pages, in a tab that never comes to the front."""
    url = f"{extension_origin(browser)}/{file}"
    with attach(_get(browser, "version").json()) as root:
        made = root.send("Target.createTarget", url=url, background=True)["targetId"]
        try:
            (target,) = wait_until(
                lambda: [each for each in own_targets(browser, file) if each["id"] == made], url
            )
            with attach(target) as page:
                is_loaded = f"location.href === {url!r} && document.readyState === 'complete'"
                wait_until(lambda: page.evaluate(is_loaded), f"{url} to load", ANSWER_SECONDS)
                yield page
        finally:
            close_target(browser, {"id": made})


def page_target(browser: Chromium, url: str) -> Json:
    def showing() -> list[Json]:
        return [each for each in _get(browser, "list").json() if each["url"] == url]

    return wait_until(showing, f"a tab to show {url}")[0]


def navigate_as_browser(browser: Chromium, shown: str, url: str) -> None:
    """Sends the tab that shows one address to another, with no page as the initiator."""
    with attach(page_target(browser, shown)) as page:
        page.send("Page.navigate", url=url, transitionType="link")


def browser_tab_ids(browser: Chromium) -> dict[int, int]:
    """The browser's own id for each `tabId` that an agent was told."""
    with attach(find_worker(browser)) as worker:
        stored = worker.evaluate("chrome.storage.session.get('tabNumbers')")
    return {number: tab_id for tab_id, number in stored["tabNumbers"]}


def close_target(browser: Chromium, target: Json) -> None:
    _get(browser, f"close/{target['id']}")


def kill_worker(browser: Chromium) -> None:
    close_target(browser, find_worker(browser))


def move_clock(browser: Chromium, seconds: float) -> None:
    """Moves `Date.now` in the worker, until that restarts. A negative number moves it back."""
    with attach(find_worker(browser)) as worker:
        worker.evaluate(f"{{ const now = Date.now; Date.now = () => now() + {seconds * 1000} }}")


def _get(browser: Chromium, path: str) -> httpx2.Response:
    url = f"{browser.debugging_url}/json/{path}"
    # Plain HTTP needs no certificates, and loading them is slow.
    return httpx2.get(url, trust_env=False, verify=False, timeout=ANSWER_SECONDS).raise_for_status()
