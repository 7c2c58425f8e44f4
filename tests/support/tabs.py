"""Tabs that a test opens, through the product's own steps."""

from typing import Any

from tests.support.agent import Agent, Json
from tests.support.browser import Browser
from tests.support.page_channel import Page
from tests.support.polling import wait_until
from tests.support.site import Site


class Tab:
    """`call`, `ok` and `error` are the agent's, aimed at this tab."""

    def __init__(self, agent: Agent, site: Site, target: Json, url: str, page: Page | None) -> None:
        self.id: int = target["tabId"]
        self.url = url
        self._agent = agent
        self._site = site
        self._target = target
        self._first_page = page

    def call(self, tool: str, /, **arguments: Any) -> Json:
        return self._agent.call(tool, **self._target | arguments)

    def ok(self, tool: str, /, **arguments: Any) -> Json:
        return self._agent.ok(tool, **self._target | arguments)

    def error(self, tool: str, /, **arguments: Any) -> Json:
        return self._agent.error(tool, **self._target | arguments)

    def act(self, *steps: Json, **arguments: Any) -> Json:
        """The `data` of steps that must succeed."""
        return self.ok("act", steps=list(steps), **arguments)

    def evaluate(self, expression: str) -> Any:
        """Asks the page that this tab opened with or, once that is gone, the site's newest."""
        if self._first_page and self._first_page in self._site.open_pages():
            return self._site.evaluate_in(self._first_page, expression)
        return self._site.evaluate(expression)


class Tabs:
    """For a browser that is online, and shows the site's start page and nothing else."""

    def __init__(self, agent: Agent, site: Site, browser: Browser) -> None:
        self._agent = agent
        self._site = site
        self._browser = browser
        self._target = {"browserInstanceId": browser.instance_id}
        self._note_start()

    def open(self, url: str, *, background: bool = False) -> Tab:
        steps = [{"action": "open_tab", "url": url}]
        if not background:
            steps.append({"action": "focus_tab"})
        before = self._site.open_pages()
        opened = self._agent.ok("act", steps=steps, tabId=self.start_tab_id, **self._target)
        pages = [page for page in self._site.open_pages() if page.top and page not in before]
        target = {**self._target, "tabId": opened["tabId"]}
        return Tab(self._agent, self._site, target, url, pages[-1] if pages else None)

    def close_all(self) -> None:
        """Leaves the browser as it started, by a restart where steps cannot."""
        for tab in self._list().get("tabs", []):
            if tab["tabId"] != self.start_tab_id:
                steps = [{"action": "close_tab", "dialog": "accept"}]
                self._agent.call("act", steps=steps, tabId=tab["tabId"], **self._target)
        if self._list() != self._at_start:
            self.restart_browser()

    def restart_browser(self) -> None:
        self._browser.restart()
        self._browser.wait_online(self._agent)
        self._note_start()

    def _list(self) -> Json:
        listing: Json = self._agent.call("list_tabs", **self._target).get("data", {})
        return listing

    def _note_start(self) -> None:
        def loaded() -> Json | None:
            listing = self._list()
            return listing if [t["title"] for t in listing.get("tabs", [])] == ["Start"] else None

        self._at_start = wait_until(loaded, "list_tabs to show the start page alone")
        self.start_tab_id: int = self._at_start["tabs"][0]["tabId"]
