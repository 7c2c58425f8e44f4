"""A person at a desktop, with real keys and a window manager, and agents in their browser."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest

from tests.support.agent import Agent
from tests.support.agent_tokens import create_token
from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import Chromium, unattended
from tests.support.devtools import attach, find_worker
from tests.support.firefox import Firefox
from tests.support.polling import wait_until
from tests.support.prompt import Person
from tests.support.site import Site

ADDRESS_BAR = {"chromium": (800, 63), "firefox": (800, 84)}

numbers = itertools.count(1)


class PersonsPage:
    def __init__(self, desktop, url):
        self.url, self._desktop = url, desktop
        self._page = desktop.site.find_page(url)

    @property
    def tab_id(self):
        return wait_until(lambda: self._desktop.tab_ids(self.url), "its tab")[0]

    @property
    def is_open(self):
        return self._page in self._desktop.site.open_pages()

    def evaluate(self, expression):
        return self._desktop.site.evaluate_in(self._page, expression)

    def click(self, selector):
        self._desktop.hands.click(self.evaluate, selector)

    def type(self, selector, text):
        self.click(selector)
        wait_until(lambda: self.evaluate("document.activeElement != document.body"), "the focus")
        self._desktop.hands.type(text)

    def rest(self):
        """Waits until the person no longer counts as being at work here."""
        wait_until(lambda: not self.evaluate("navigator.userActivation.isActive"), "a pause")


class Desktop:
    def __init__(self, stack, site, bridge, browser, hands):
        self.site, self.bridge, self.browser, self.hands = site, bridge, browser, hands
        self._stack = stack
        self.owner = stack.enter_context(bridge.agent())
        self.pool = stack.enter_context(ThreadPoolExecutor(4))
        self.person = Person(browser)
        browser.wait_online(self.owner)
        wait_until(lambda: self.tab_ids(site.start_url), "the start page")
        wait_until(lambda: "Start" in hands.window_title(), "the browser to get the keyboard")

    def new_token(self, name=None):
        return create_token(self.bridge.environment, name or f"agent-{next(numbers)}")

    def new_agent(self, token=None, mode="auto"):
        agent = Agent(self.bridge.mcp_url, token or self.new_token(), mode)
        return self._stack.enter_context(agent)

    def in_extension(self, expression):
        with attach(find_worker(self.browser)) as worker:
            return worker.evaluate(expression)

    def tab_ids(self, url):
        return [tab["tabId"] for tab in self.owner.ok("list_tabs")["tabs"] if tab["url"] == url]

    def open(self, html, origin=None):
        """The person opens a page in a new tab."""
        return self.go_to(self.site.page(html, origin), new_tab=True)

    def go_to(self, url, *, new_tab=False):
        # Firefox offers a shortcut to the page first, and the next keys can overtake it.
        self.hands.click_at(*ADDRESS_BAR[self.browser.kind])
        self.hands.press("ctrl+a")
        self.hands.type(url, pause_ms=5)
        self.hands.press("alt+Return" if new_tab else "Return")
        page = PersonsPage(self, url)
        wait_until(lambda: page.evaluate("document.hasFocus()"), "the page to get the focus")
        return page

    def page_at(self, url):
        return PersonsPage(self, url)


@contextmanager
def running_desktop(folder, browser_type, *, attended=False):
    with ExitStack() as stack:
        site = stack.enter_context(Site())
        bridge = stack.enter_context(Bridge(folder, WHILE_STARTING))
        presets = unattended(bridge, site.grants)
        presets.no_prompt = None if attended else True
        options = {"debugging": True} if browser_type is Chromium else {}
        browser = browser_type(folder, presets, site.start_url, **options)
        stack.enter_context(browser.with_window_manager())
        yield Desktop(stack, site, bridge, browser, browser.hands)


@pytest.fixture(
    scope="module",
    params=[Chromium, pytest.param(Firefox, marks=pytest.mark.matrix)],
    ids=["chromium", "firefox"],
)
def desktop(request, tmp_path_factory):
    """Nobody answers questions here."""
    with running_desktop(tmp_path_factory.mktemp("desktop"), request.param) as desktop:
        yield desktop


@pytest.fixture(scope="module")
def attended(tmp_path_factory):
    with running_desktop(tmp_path_factory.mktemp("attended"), Chromium, attended=True) as desktop:
        yield desktop
