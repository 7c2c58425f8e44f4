"""The harness: it starts an app and a browser, signs in, and has each job tried and judged."""

import importlib
import inspect
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.apps.app import App
from bench.apps.job import Attempt, Job, Verdict, judge, stored_in_the_end
from bench.apps.tab import Tab, ToolError
from bench.rig import OFFLINE
from bench.tools import StuckError, fill, step
from tests.support.agent import Agent
from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.prompt import Person
from tests.support.site import Site
from tests.support.tabs import Tabs

APPS = [
    "gitea", "roundcube", "jupyterlab", "streamlit", "ag_grid", "monaco", "fullcalendar",
    "wagtail", "adminer",
]  # fmt: skip
LANGUAGES = ["en", "de", "ja"]

Steps = Callable[[Tab], object]


@dataclass(frozen=True)
class Played:
    name: str
    job: Job
    attempt: Attempt
    verdict: Verdict
    stored: object
    transcript: list[str]


def app_type(app: str) -> type[App]:
    found: type[App] = importlib.import_module(f"bench.apps.{app}.app").APP
    return found


def jobs_of(app: str) -> dict[str, Callable[[Any], Job]]:
    """Each function in the app's `jobs.py` that returns a `Job`, unless it is private."""
    members = vars(importlib.import_module(f"bench.apps.{app}.jobs")).items()
    return {
        name: member
        for name, member in members
        if inspect.isfunction(member)
        and member.__annotations__.get("return") is Job
        and not name.startswith("_")
    }


def steps_of(app: str, job: str) -> Steps:
    found: Steps = getattr(importlib.import_module(f"bench.apps.{app}.steps"), job)
    return found


def language_of(job: str) -> str:
    return next((language for language in LANGUAGES if job.endswith(f"_{language}")), "en")


@dataclass(frozen=True)
class Desk:
    """A browser that is signed in to an app."""

    app: App
    bridge: Bridge
    agent: Agent
    tabs: Tabs
    browser: Chromium

    def play(self, name: str, prepare: Callable[[Any], Job], steps: Steps) -> Played:
        played = self.play_and_stay(name, prepare, steps)
        self.close_tabs()
        return played

    def play_and_stay(self, name: str, prepare: Callable[[Any], Job], steps: Steps) -> Played:
        """Leaves the job's tabs open."""
        self.app.reset()
        job = prepare(self.app)
        before = job.store()
        tab = Tab(self.agent, self.bridge, self.app.origin + job.path)
        attempt = _attempt(tab, steps)
        after = stored_in_the_end(job)
        listed = self.agent.ok("list_tabs")["tabs"]
        if [each["tabId"] for each in listed if each.get("active")] != [self.tabs.start_tab_id]:
            raise RuntimeError(f"{name} did not stay in the background: {listed}")
        return Played(name, job, attempt, judge(job, attempt, before, after), after, tab.transcript)

    def close_tabs(self) -> None:
        if not self.browser.presets.no_prompt:
            # A prompt that is still closing would count as left over, and cause a restart.
            self.tabs.close_others()
            Person(self.browser).wait_for_no_window()
        self.tabs.close_all()

    def sign_in(self) -> None:
        if not self.app.sign_in_path:
            return
        fields = [
            fill(value, role="textbox", nth=n) for n, value in enumerate(self.app.credentials())
        ]
        page = step("navigate", url=self.app.origin + self.app.sign_in_path)
        self.agent.ok("act", steps=[page, *fields, step("press", key="Enter")])
        self.close_tabs()


@contextmanager
def running_app(name: str, language: str) -> Iterator[App]:
    with tempfile.TemporaryDirectory() as folder, app_type(name)(Path(folder), language) as app:
        yield app


@contextmanager
def desk_at(app: App, level: str = "act") -> Iterator[Desk]:
    """Below `act`, the caller has to answer the prompts, and to sign in."""
    asks = level != "act"
    with (
        tempfile.TemporaryDirectory() as folder,
        Site() as site,
        Bridge(Path(folder)) as bridge,
        bridge.agent() as agent,
    ):
        presets = unattended(bridge, {**site.grants, app.origin: level})
        presets.no_prompt = not asks
        flags = [OFFLINE, f"--accept-lang={app.language}"]
        with Chromium(
            Path(folder, "browser"), presets, site.start_url, flags=flags, debugging=asks
        ) as browser:
            browser.wait_online(agent)
            desk = Desk(app, bridge, agent, Tabs(agent, site, browser), browser)
            if not asks:
                desk.sign_in()
            yield desk


@contextmanager
def desk_for(app_name: str, language: str) -> Iterator[Desk]:
    with running_app(app_name, language) as app, desk_at(app) as desk:
        yield desk


def play(app: str, names: list[str]) -> Iterator[Played]:
    jobs = jobs_of(app)
    for language in LANGUAGES:
        if chosen := [name for name in names if language_of(name) == language]:
            with desk_for(app, language) as desk:
                for name in chosen:
                    yield desk.play(name, jobs[name], steps_of(app, name))


def _attempt(tab: Tab, steps: Steps) -> Attempt:
    answer, stop = None, None
    try:
        answer = steps(tab)
    except StuckError as error:
        stop = error
    attempt = Attempt(
        said_ok=not isinstance(stop, ToolError),
        is_finished=stop is None,
        last_result=tab.transcript[-1],
        answer=answer,
        calls=tab.calls,
        tokens=tab.tokens,
    )
    if stop and attempt.said_ok:
        tab.transcript.append(f"The steps stopped: {stop}")
    return attempt
