"""Chromium or Firefox on a site at `guard`, with an agent and perhaps a person."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from tests.support.agent import Agent, Json
from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import Browser, Chromium, unattended
from tests.support.devtools import kill_worker
from tests.support.firefox import PREFERENCES, Firefox
from tests.support.guarded_site import GuardedSite, Served
from tests.support.keyboard_prompt import KeyboardPrompt
from tests.support.polling import wait_until
from tests.support.prompt import Person
from tests.support.steps import step
from tests.support.writing_pages import WritingPage


class PermissiveFirefox(Firefox):
    preferences = PREFERENCES | {
        # By default it sends no ping, and no form into a new tab without the person's click.
        "browser.send_pings": True,
        "dom.disable_open_during_load": False,
        # Nor does it start extensions again after five crashes in 30 s.
        "extensions.webextensions.crash.threshold": 1000,
    }


@dataclass(frozen=True)
class Guarded:
    site: GuardedSite
    browser: Browser
    agent: Agent
    pool: ThreadPoolExecutor

    def open(self, page: WritingPage, *, own_site: bool = False) -> Served:
        """In a new tab, which becomes the agent's current one."""
        served = self.site.serve(page)
        url = served.url
        if own_site:
            origin = self.site.subdomains.replace("*", served.folder.lstrip("/"))
            url = url.replace(self.site.origin, origin)
        self.agent.ok("act", steps=[step("open_tab", url=url)])
        if page.prepares:
            served.wait_until_told("ready")
        return served

    def start(self, served: Served, **arguments: Any) -> Future[Json]:
        return self.pool.submit(self.agent.call, "act", steps=served.page.steps, **arguments)

    def close_tabs(self) -> None:
        """All but the first, whose site is not granted."""
        for tab in self.agent.ok("list_tabs")["tabs"]:
            self.agent.call("act", steps=[step("close_tab")], tabId=tab["tabId"])

    def wait_for_question(self) -> None:
        if isinstance(self.browser, Chromium):
            Person(self.browser).text()
        else:
            self._screen.go_to()

    def answer(self, button: Literal["Allow", "Deny"]) -> None:
        if isinstance(self.browser, Chromium):
            person = Person(self.browser)
            person.allow() if button == "Allow" else person.deny()
        else:
            self._screen.go_to()
            self._screen.click(button, lambda: not self._screen.window())

    def stop(self) -> None:
        def is_stopped() -> bool:
            self.browser.hands.press("alt+shift+s")
            return bool(self.agent.call("list_tabs").get("error"))

        if isinstance(self.browser, Chromium):
            Person(self.browser).stop_in_prompt()
        else:
            wait_until(is_stopped, "Stop to be taken")

    def kill_extension(self) -> None:
        """Ends its service worker, or its event page, and waits for the next."""
        self.browser.expect_new_connection()
        if isinstance(self.browser, Chromium):
            kill_worker(self.browser)
        else:
            assert isinstance(self.browser, Firefox)
            self.browser.kill_event_page()
        self.browser.wait_online(self.agent)

    def refusal(self, result: Json) -> str:
        """What the agent is told was not sent, in that result or, if it is late, in a later one."""

        def named(result: Json) -> str:
            error = result.get("error", {})
            effects = (result.get("data") or error).get("effects", {})
            return " ".join([error.get("request", ""), *effects.get("unsent", [])]).strip()

        def ask_again() -> str:
            return named(self.agent.call("act", steps=[step("wait")]))

        return named(result) or wait_until(ask_again, f"a refusal to follow {result}", seconds=15)

    @property
    def _screen(self) -> KeyboardPrompt:
        return KeyboardPrompt(self.browser.display, self.browser.hands)


@contextmanager
def guarded_browser(kind: str, folder: Path, *, attended: bool) -> Iterator[Guarded]:
    with (
        GuardedSite() as site,
        Bridge(folder, WHILE_STARTING) as bridge,
        bridge.agent() as agent,
        ThreadPoolExecutor() as pool,
    ):
        presets = unattended(bridge, site.grants)
        start_url = site.url("/__start", site.ungranted_origin)
        browser = (
            Chromium(folder, presets, start_url, debugging=attended)
            if kind == "chromium"
            else PermissiveFirefox(folder, presets, start_url)
        )
        if attended:
            presets.no_prompt = None
        # Chromium's prompt is answered through its debugging port, and all else by hand.
        if not (attended and kind == "chromium"):
            browser.with_window_manager()
        with browser:
            browser.wait_online(agent)
            yield Guarded(site, browser, agent, pool)
