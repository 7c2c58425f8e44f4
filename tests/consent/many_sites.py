"""A browser with any number of sites at each level, and an agent that works across them."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import urlsplit

from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.devtools import attach, find_worker
from tests.support.harness import EVERY_TOOL
from tests.support.polling import wait_until
from tests.support.prompt import Person
from tests.support.site import Site

LEVELS = ("read", "confirm", "guard", "act")
UNFINISHED = ("approval_pending", "still_running")

numbers = itertools.count(1)


class Web(Site):
    """Any number of sites at each level. A WebSocket would make `guard` confirm each step."""

    has_channel = False

    def __init__(self):
        super().__init__()
        origins = (self.origin, self.other_origin, self.read_only_origin, self.ungranted_origin)
        self._ports = {level: urlsplit(at).port for level, at in zip(LEVELS, origins, strict=True)}
        self.grants = {f"http://*.localhost:{port}": level for level, port in self._ports.items()}

    def new(self, name, level):
        return f"http://{name}{next(numbers)}.localhost:{self._ports[level]}"

    def typed(self):
        return [visit.query["text"] for visit in self.visits("/typed")]


class Work:
    """An agent in a browser of its own, and the person in front of it."""

    def __init__(self, site, browser, agent, pool, bridge=None):
        self.bridge = bridge
        self.site, self.browser, self.agent, self.pool = site, browser, agent, pool
        self.person = Person(browser)

    def call(self, tool, **arguments):
        result = self.agent.call(tool, **arguments)
        while result.get("error", {}).get("code") in UNFINISHED:
            result = self.agent.call("get_run", runId=result["error"]["runId"])
        return result

    def start(self, tab, *steps):
        return self.pool.submit(self.call, "act", tabId=tab, steps=list(steps))

    def act(self, tab, *steps):
        """Steps about which nobody is asked."""
        return self.agent.ok("act", tabId=tab, steps=list(steps))

    def open(self, origin, html):
        """A tab that the person opens, so the agent has seen nothing of it."""
        url = self.site.page(html, origin)
        with attach(find_worker(self.browser)) as worker:
            worker.evaluate(f"chrome.tabs.create({{ url: {url!r} }})")

        def listed():
            tabs = self.agent.ok("list_tabs")["tabs"]
            return [tab["tabId"] for tab in tabs if tab["url"] == url]

        return wait_until(listed, "the tab to open")[0]

    def read(self, origin, html):
        return self.agent.ok("observe", tabId=self.open(origin, html), mode="text")["view"]

    def deny(self, tab, *steps):
        """Gives what the person was asked."""
        call = self.start(tab, *steps)
        question = self.person.text()
        self.person.deny()
        assert call.result()["error"]["code"] == "approval_denied"
        return question


@contextmanager
def working(folder, browser_type=Chromium, **options):
    """With `debugging=True` a person answers. Without it, the browser is unattended."""
    with Web() as site, Bridge(folder, EVERY_TOOL) as bridge, bridge.agent() as agent:
        presets = unattended(bridge, site.grants)
        presets.no_prompt = None if options else True
        with (
            ThreadPoolExecutor(2) as pool,
            browser_type(folder, presets, site.start_url, **options) as browser,
        ):
            browser.wait_online(agent)
            yield Work(site, browser, agent, pool, bridge)
