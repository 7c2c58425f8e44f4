"""Runs an audit's `discover` and `execute` in a real browser, with no tool around them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from browserbridge_mcp.features.audit.explore import Bounds, discover, execute
from browserbridge_mcp.features.audit.record import Audit, StepRecord
from tests.support.agent import Agent
from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import Browser, Chromium, unattended
from tests.support.second_server import SecondServer, second_server
from tests.support.site import Site
from tests.support.tabs import Tab, Tabs

MAX_CALLS = 20


@dataclass
class Auditor:
    server: SecondServer
    agent: Agent
    browser: Browser
    tabs: Tabs
    # The record as it was last saved, by id.
    saved: dict[str, str] = field(default_factory=dict)

    def discover(self, tab: Tab, *skip: str) -> Audit:
        return self.server.run(discover, f"audit-{tab.id}", tab.id, skip)

    async def save(self, audit: Audit) -> None:
        self.saved[audit.id] = audit.model_dump_json()

    def stored(self, audit: Audit) -> Audit:
        return Audit.model_validate_json(self.saved[audit.id])

    def execute(self, audit: Audit, **bounds: Any) -> Audit:
        """Calls until it is finished, each time with the record as it was stored."""
        for _ in range(MAX_CALLS):
            self.server.run(execute, audit, Bounds(**bounds), self.save)
            audit = self.stored(audit)
            if audit.finished:
                return audit
        raise AssertionError(f"the audit did not finish: {audit.gaps}")

    def audit(self, url: str, **bounds: Any) -> Audit:
        return self.execute(self.discover(self.tabs.open(url)), **bounds)

    def tab_ids(self) -> list[int]:
        return [tab["tabId"] for tab in self.agent.ok("list_tabs")["tabs"]]


def step_of(audit: Audit, name: str) -> StepRecord:
    (action,) = [action for action in audit.plan if action.name == name]
    (step,) = [step for step in audit.steps if step.action_id == action.id]
    return step


def calls_of(step: StepRecord) -> list[str]:
    """Such as `POST /api/save`."""
    return [f"{at.method} /{at.url.split('/', 3)[3]}" for at in step.requests]


@contextmanager
def running_auditor(
    folder: Path, site: Site, grants: Mapping[str, str] = {}, *, attended: bool = False
) -> Iterator[Auditor]:
    with (
        Bridge(folder, WHILE_STARTING) as bridge,
        bridge.agent() as agent,
        second_server(bridge) as server,
    ):
        presets = unattended(bridge, {**site.grants, **grants})
        if attended:
            presets.no_prompt = None
        with Chromium(folder, presets, site.start_url, debugging=attended) as browser:
            browser.wait_online(agent)
            yield Auditor(server, agent, browser, Tabs(agent, site, browser))
