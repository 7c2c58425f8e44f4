"""Each test runs in Chromium and in Firefox. A worker starts each once, with its own bridge."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache, partial

import pytest

from tests.support.agent import Agent
from tests.support.bridge import Bridge
from tests.support.browser import Browser, Chromium
from tests.support.firefox import Firefox
from tests.support.site import Site
from tests.support.stage import Stage, running_stage
from tests.support.tabs import Tab, Tabs

BROWSERS: dict[str, type[Browser]] = {"chromium": Chromium, "firefox": Firefox}


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "browser_type" not in metafunc.fixturenames:
        return
    only = metafunc.definition.get_closest_marker("chromium_only")
    assert not only or only.args, "chromium_only needs a reason"
    kinds = ["chromium"] if only else list(BROWSERS)
    metafunc.parametrize("browser_type", kinds, indirect=True, scope="module")


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Firefox gets the same synthetic input in either place, and the background is the harder."""
    items[:] = [item for item in items if not _is_firefox_in_front(item)]


def _is_firefox_in_front(item: pytest.Item) -> bool:
    params = item.callspec.params if hasattr(item, "callspec") else {}
    return (params.get("browser_type"), params.get("open_tab")) == ("firefox", "foreground")


@pytest.fixture(scope="session")
def running_site() -> Iterator[Site]:
    with Site() as site:
        yield site


@pytest.fixture
def site(running_site: Site) -> Site:
    running_site.reset()
    return running_site


@pytest.fixture(scope="module")
def browser_type(request: pytest.FixtureRequest) -> type[Browser]:
    """For a test that starts a browser of its own."""
    return BROWSERS[request.param]


@pytest.fixture(scope="session")
def stage_for(
    running_site: Site, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Callable[[type[Browser]], Stage]]:
    with ExitStack() as stack:

        @cache
        def start(browser_type: type[Browser]) -> Stage:
            folder = tmp_path_factory.mktemp(browser_type.kind)
            return stack.enter_context(running_stage(browser_type, running_site, folder))

        yield start


@pytest.fixture(scope="module")
def stage(stage_for: Callable[[type[Browser]], Stage], browser_type: type[Browser]) -> Stage:
    return stage_for(browser_type)


@pytest.fixture(scope="module")
def bridge(stage: Stage) -> Bridge:
    """Shared. A test that stops a server, or adds a browser, starts a `Bridge` of its own."""
    return stage.bridge


@pytest.fixture(scope="module")
def browser(stage: Stage) -> Browser:
    return stage.browser


@pytest.fixture(scope="module")
def agent(stage: Stage) -> Agent:
    return stage.agent


@pytest.fixture(scope="module")
def browser_tabs(stage: Stage) -> Tabs:
    return stage.tabs


@pytest.fixture(scope="module")
def trusted(browser: Browser) -> bool:
    """Whether the page gets this browser's input as trusted events."""
    return "trusted_input" in browser.capabilities


@pytest.fixture
def tabs(browser_tabs: Tabs, site: Site) -> Iterator[Tabs]:
    """`tabs.open(url, background=…)`. Afterwards every tab is closed, whoever opened it."""
    yield browser_tabs
    browser_tabs.close_all()


@pytest.fixture(params=["foreground", "background"])
def open_tab(request: pytest.FixtureRequest, tabs: Tabs) -> Callable[[str], Tab]:
    """`open_tab(url)`. The test runs twice: in a foreground and in a background tab."""
    return partial(tabs.open, background=request.param == "background")
