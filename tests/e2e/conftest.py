"""One bridge, one browser and one site for the whole run. Each test finds them clean."""

from collections.abc import Callable, Iterator
from functools import partial

import pytest

from tests.support.agent import Agent
from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.site import Site
from tests.support.tabs import Tab, Tabs


@pytest.fixture(scope="session")
def running_site() -> Iterator[Site]:
    with Site() as site:
        yield site


@pytest.fixture
def site(running_site: Site) -> Site:
    running_site.reset()
    return running_site


@pytest.fixture(scope="session")
def bridge(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Bridge]:
    """Shared. A test that stops a server, or adds a browser, starts a `Bridge` of its own."""
    with Bridge(tmp_path_factory.mktemp("bridge")) as bridge:
        yield bridge


@pytest.fixture(scope="session")
def browser(
    bridge: Bridge, running_site: Site, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Chromium]:
    presets = unattended(bridge, running_site.grants)
    with Chromium(tmp_path_factory.mktemp("browser"), presets, running_site.start_url) as browser:
        yield browser


@pytest.fixture(scope="session")
def agent(bridge: Bridge, browser: Chromium) -> Iterator[Agent]:
    with bridge.agent() as agent:
        browser.wait_online(agent)
        yield agent


@pytest.fixture(scope="session")
def browser_tabs(agent: Agent, running_site: Site, browser: Chromium) -> Tabs:
    return Tabs(agent, running_site, browser)


@pytest.fixture
def tabs(browser_tabs: Tabs, site: Site) -> Iterator[Tabs]:
    """`tabs.open(url, background=…)`. Afterwards every tab is closed, whoever opened it."""
    yield browser_tabs
    browser_tabs.close_all()


@pytest.fixture(params=["foreground", "background"])
def open_tab(request: pytest.FixtureRequest, tabs: Tabs) -> Callable[[str], Tab]:
    """`open_tab(url)`. The test runs twice: in a foreground and in a background tab."""
    return partial(tabs.open, background=request.param == "background")
