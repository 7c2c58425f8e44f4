"""A bridge with one browser online, and an agent."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from browserbridge_cli.presets import Presets
from tests.support.agent import Agent
from tests.support.bridge import Bridge
from tests.support.browser import Browser, unattended
from tests.support.site import Site
from tests.support.tabs import Tabs

EVERY_TOOL = {"BROWSERBRIDGE_TOOL_PROFILE": "full", "BROWSERBRIDGE_ALLOW_EVALUATE": "true"}


@dataclass(frozen=True)
class Harness:
    bridge: Bridge
    browser: Browser
    agent: Agent
    tabs: Tabs


def _presets(bridge: Bridge, site: Site) -> Presets:
    return unattended(bridge, site.grants).model_copy(update={"allow_scripts": [site.origin]})


@contextmanager
def running_harness(browser_type: type[Browser], site: Site, folder: Path) -> Iterator[Harness]:
    with (
        Bridge(folder, EVERY_TOOL) as bridge,
        browser_type(folder, _presets(bridge, site), site.start_url) as browser,
        bridge.agent() as agent,
    ):
        browser.wait_online(agent)
        yield Harness(bridge, browser, agent, Tabs(agent, site, browser))
