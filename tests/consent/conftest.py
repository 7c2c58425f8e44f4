"""A browser with a person in front of it, who answers in the real prompt window."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.devtools import navigate_as_browser
from tests.support.harness import EVERY_TOOL
from tests.support.polling import wait_until
from tests.support.prompt import Person
from tests.support.site import Site
from tests.support.tabs import Tabs

site_numbers = itertools.count(1)


class Desk:
    """One tab, which the person moves from page to page, and an agent that works in it."""

    def __init__(self, site, browser, agent, pool, bridge=None):
        self.bridge = bridge
        self.site, self.browser, self.agent, self._pool = site, browser, agent, pool
        self.person = Person(browser)
        self.tabs = Tabs(agent, site, browser)
        self.tab = self.tabs.open(site.page("<h1>Desk</h1>"))
        self._page = site.find_page(self.tab.url)
        # The agent has to ask before each batch here.
        self.confirming = site.other_origin

    def new_origin(self):
        """One that nobody has decided on."""
        return self.site.ungranted_origin.replace("//", f"//site{next(site_numbers)}.")

    def visit(self, html, origin=None):
        url = self.site.page(html, origin or self.confirming)
        page = self._page if self._page in self.site.open_pages() else self.site.find_page()
        if url.startswith(tuple(self.site.grants)):
            self.site.evaluate_in(page, f"void setTimeout(() => location = {url!r})")
        else:
            # The page's own script would count as the doing of the agent's last step.
            navigate_as_browser(self.browser, self.site.evaluate_in(page, "location.href"), url)
        self._page = self.site.find_page(url)
        wait_until(lambda: self.evaluate("document.readyState == 'complete'"), "the page to load")
        return url

    def evaluate(self, expression):
        return self.site.evaluate_in(self._page, expression)

    def start(self, tool, **arguments):
        """The future result of a call that will wait for the person."""
        return self._pool.submit(self.tab.call, tool, **arguments)

    def act(self, *steps, **arguments):
        return self.start("act", steps=list(steps), **arguments)


@pytest.fixture(scope="module")
def module_desk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk")
    with Site() as site, Bridge(folder, EVERY_TOOL) as bridge, bridge.agent() as agent:
        presets = unattended(bridge, site.grants | {site.other_origin: "confirm"})
        presets.no_prompt = None
        with (
            ThreadPoolExecutor(20) as pool,
            Chromium(folder, presets, site.start_url, debugging=True) as browser,
        ):
            browser.wait_online(agent)
            yield Desk(site, browser, agent, pool, bridge)


@pytest.fixture
def desk(module_desk):
    module_desk.site.reset()
    yield module_desk
    if module_desk.person.windows():
        module_desk.person.close()


@pytest.fixture
def site(desk):
    return desk.site


@pytest.fixture
def person(desk):
    return desk.person
