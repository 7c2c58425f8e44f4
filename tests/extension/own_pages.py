"""Reaches the extension's own pages and worker, through the browser's debugging port."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx
from playwright.sync_api import BrowserContext, Page, expect, sync_playwright

from tests.support.browser import Chromium
from tests.support.polling import wait_until

expect.set_options(timeout=30_000)


class OwnPages:
    """What the person sees and clicks."""

    def __init__(self, context: BrowserContext, extension_id: str) -> None:
        self.context = context
        self.origin = f"chrome-extension://{extension_id}"

    def open(self, url: str) -> Page:
        page = self.context.new_page()
        page.goto(url)
        return page

    def setup(self) -> Page:
        return self.open(f"{self.origin}/setup.html")

    def popup(self, over: Page | None = None) -> Page:
        """The toolbar cannot be clicked from here, so the popup loads in a tab behind `over`."""
        popup = self.context.new_page()
        if over:
            over.bring_to_front()
        popup.goto(f"{self.origin}/popup.html")
        return popup


@contextmanager
def own_pages(browser: Chromium) -> Iterator[OwnPages]:
    extension_id = urlsplit(_worker(browser)["url"]).netloc
    with sync_playwright() as playwright:
        attached = playwright.chromium.connect_over_cdp(browser.debugging_url)
        yield OwnPages(attached.contexts[0], extension_id)


def press(page: Page, button: str) -> None:
    page.get_by_role("button", name=button, exact=True).click()


def expect_state(page: Page, headline: str) -> None:
    expect(page.locator("#headline")).to_have_text(headline)


def kill_worker(browser: Chromium) -> None:
    target = _worker(browser)["id"]
    httpx.get(f"{browser.debugging_url}/json/close/{target}", trust_env=False).raise_for_status()


def _worker(browser: Chromium) -> dict[str, str]:
    def workers() -> list[dict[str, str]]:
        targets = httpx.get(f"{browser.debugging_url}/json/list", trust_env=False).json()
        return [
            target
            for target in targets
            if target["type"] == "service_worker" and target["url"].endswith("/background.js")
        ]

    return wait_until(workers, "the extension's worker to start")[0]
