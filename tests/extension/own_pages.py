"""Reaches the extension's own pages, through the browser's debugging port."""

from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import BrowserContext, Page, expect, sync_playwright

from tests.support.browser import Chromium
from tests.support.devtools import extension_origin
from tests.support.polling import wait_until

expect.set_options(timeout=30_000)


class OwnPages:
    """What the person sees and clicks."""

    def __init__(self, context: BrowserContext, origin: str) -> None:
        self.context = context
        self.origin = origin

    def open(self, url: str) -> Page:
        page = self.context.new_page()
        page.goto(url)
        return page

    def welcome(self) -> Page:
        """The page that opens by itself after the first install."""

        def opened() -> list[Page]:
            self.context.cookies()  # Playwright learns of new pages only during a call.
            return [page for page in self.context.pages if page.url.endswith("/welcome.html")]

        return wait_until(opened, "the first-run page to open")[0]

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
    origin = extension_origin(browser)
    with sync_playwright() as playwright:
        attached = playwright.chromium.connect_over_cdp(browser.debugging_url)
        yield OwnPages(attached.contexts[0], origin)


def press(page: Page, button: str) -> None:
    page.get_by_role("button", name=button, exact=True).click()


def expect_state(page: Page, headline: str) -> None:
    expect(page.locator("#headline")).to_have_text(headline)
