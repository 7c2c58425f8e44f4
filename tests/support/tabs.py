"""Tabs that a test opens, through the product's own steps."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tests.support.agent import Agent, Json
from tests.support.browser import Browser
from tests.support.page_channel import Page
from tests.support.polling import wait_until
from tests.support.site import Site

# Stops a page that has served its test, so that the next test hears nothing from it.
SILENCE = """window.report = () => {};
  for (let timer = setTimeout(() => {}); timer > 0; timer--) clearTimeout(timer);
  document.documentElement.replaceChildren()"""


class Tab:
    """`call`, `ok` and `error` are the agent's, aimed at this tab."""

    def __init__(self, agent: Agent, site: Site, target: Json, url: str, page: Page | None) -> None:
        self.id: int = target["tabId"]
        self.url = url
        self._agent = agent
        self._site = site
        self._target = target
        self.first_page = page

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
        if self.first_page and self.first_page in self._site.open_pages():
            return self._site.evaluate_in(self.first_page, expression)
        return self._site.evaluate(expression)


class Tabs:
    """For a browser that is online, and shows the site's start page and nothing else."""

    def __init__(self, agent: Agent, site: Site, browser: Browser) -> None:
        self._agent = agent
        self._site = site
        self._browser = browser
        self._target = {"browserInstanceId": browser.instance_id}
        # The newest tab, and the one kept for reuse, each with whether it is in the background.
        self._newest: tuple[Tab, bool] | None = None
        self._spare: tuple[Tab, bool] | None = None
        self._note_start()

    def open(self, url: str, *, background: bool = False) -> Tab:
        if self._spare and self._spare[1] == background:
            tab_id, self._spare = self._spare[0].id, None
            steps = [{"action": "navigate", "url": url, "dialog": "accept"}]
        else:
            self.close_spare()
            tab_id, steps = self.start_tab_id, [{"action": "open_tab", "url": url}]
        if not background:
            steps.append({"action": "focus_tab"})
        before = self._site.open_pages()
        opened = self._agent.ok("act", steps=steps, tabId=tab_id, **self._target)
        pages = [page for page in self._site.open_pages() if page.top and page not in before]
        target = {**self._target, "tabId": opened["tabId"]}
        tab = Tab(self._agent, self._site, target, url, pages[-1] if pages else None)
        self._newest = tab, background
        return tab

    @contextmanager
    def visit(self, url: str) -> Iterator[Tab]:
        """As the person would, since an agent may not go where it may only read."""
        tab = self.open(self._site.page("<h1>Start</h1>"))
        self._site.leave(tab.url, f"location = {url!r}")
        wait_until(lambda: tab.call("observe").get("data", {}).get("url") == url, f"{url} to load")
        yield tab
        # It may not close the tab there either.
        tab.act({"action": "navigate", "url": tab.url})

    def keep_for_reuse(self) -> bool:
        """Keeps a lone tab that still shows its first page, for `open` to load the next into.

        Opening and closing a tab is half of the cost of a short test in Chromium.
        """
        newest, self._newest = self._newest, None
        if not newest or self._browser.kind != "chromium":
            return False
        tab = newest[0]
        listing = self._list()
        listed = {each["tabId"] for each in listing.get("tabs", [])}
        is_alone = listed == {self.start_tab_id, tab.id} and not listing.get("hidden")
        if not (is_alone and tab.url.startswith(self._site.origin)):
            return False
        if tab.first_page not in self._site.open_pages():
            return False
        tab.evaluate(SILENCE)
        self._spare = newest
        return True

    def close_spare(self) -> None:
        if self._spare:
            self.close_all()

    def close_all(self) -> None:
        """Leaves the browser as it started, by a restart where steps cannot."""
        self.close_others()
        if self._list() != self._at_start:
            self.restart_browser()

    def close_others(self) -> None:
        """Asks to close every tab but the start page's."""
        self._newest = self._spare = None
        for tab in self._list().get("tabs", []):
            if tab["tabId"] != self.start_tab_id:
                steps = [{"action": "close_tab", "dialog": "accept"}]
                self._agent.call("act", steps=steps, tabId=tab["tabId"], **self._target)

    def clear_site_data(self) -> None:
        self.open(self._site.clearing_url, background=True)
        self.close_all()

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
