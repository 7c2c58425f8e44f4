"""Tests that drive a real browser through real servers, and ask the page what happened.

Each test is written for Chromium and for Firefox. A worker starts each browser once, with its own
servers, and its tests share them.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache, partial

import pytest

from tests.support.agent import Agent
from tests.support.bridge import Bridge
from tests.support.browser import Browser, Chromium
from tests.support.desktop import Hands, OtherApplication, another_application, window_manager
from tests.support.firefox import Firefox
from tests.support.harness import Harness, running_harness
from tests.support.site import Site
from tests.support.tabs import Tab, Tabs

BROWSERS: dict[str, type[Browser]] = {"chromium": Chromium, "firefox": Firefox}


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "browser_type" not in metafunc.fixturenames:
        return
    only = metafunc.definition.get_closest_marker("chromium_only")
    assert not only or only.args, "chromium_only needs a reason"
    others = [] if only else [kind for kind in BROWSERS if kind != "chromium"]
    kinds = ["chromium", *(pytest.param(kind, marks=pytest.mark.matrix) for kind in others)]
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
def shared_harness(
    running_site: Site, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Callable[[type[Browser]], Harness]]:
    with ExitStack() as stack:

        @cache
        def start(browser_type: type[Browser]) -> Harness:
            folder = tmp_path_factory.mktemp(browser_type.kind)
            return stack.enter_context(running_harness(browser_type, running_site, folder))

        yield start


@pytest.fixture(scope="module")
def harness(
    request: pytest.FixtureRequest,
    browser_type: type[Browser],
    running_site: Site,
    tmp_path_factory: pytest.TempPathFactory,
) -> Iterator[Harness]:
    if request.node.get_closest_marker("own_browser"):
        with running_harness(browser_type, running_site, tmp_path_factory.mktemp("own")) as own:
            yield own
    else:
        shared = request.getfixturevalue("shared_harness")(browser_type)
        # Which modules ran before this one differs from run to run.
        shared.tabs.clear_site_data()
        yield shared


@pytest.fixture(scope="module")
def hands(
    request: pytest.FixtureRequest, browser: Browser, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Hands]:
    """The person's keyboard and mouse, under a window manager."""
    assert request.node.get_closest_marker("own_browser"), "a desktop needs the mark own_browser"
    with window_manager(browser.display, tmp_path_factory.mktemp("desktop")) as hands:
        yield hands


@pytest.fixture(scope="module")
def other_application(
    browser: Browser, hands: Hands, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[OtherApplication]:
    """A window beside the browser's, which tells whether it has kept the keyboard."""
    with another_application(browser.display, tmp_path_factory.mktemp("other")) as application:
        yield application


@pytest.fixture(scope="module")
def bridge(harness: Harness) -> Bridge:
    """Shared. A test that stops a server, or adds a browser, starts a `Bridge` of its own."""
    return harness.bridge


@pytest.fixture(scope="module")
def browser(harness: Harness) -> Browser:
    return harness.browser


@pytest.fixture(scope="module")
def agent(harness: Harness) -> Agent:
    return harness.agent


@pytest.fixture(scope="module")
def browser_tabs(harness: Harness) -> Iterator[Tabs]:
    yield harness.tabs
    harness.tabs.close_spare()


@pytest.fixture(scope="module")
def trusted(browser: Browser) -> bool:
    """Whether the page gets this browser's input as trusted events."""
    return "trusted_input" in browser.capabilities


@pytest.fixture
def tabs(request: pytest.FixtureRequest, browser_tabs: Tabs, site: Site) -> Iterator[Tabs]:
    """`tabs.open(url, background=…)`. Afterwards every tab is closed, whoever opened it."""
    yield browser_tabs
    if not (request.node.get_closest_marker("reuse_tab") and browser_tabs.keep_for_reuse()):
        browser_tabs.close_all()


@pytest.fixture(params=[pytest.param("foreground", marks=pytest.mark.matrix), "background"])
def open_tab(request: pytest.FixtureRequest, tabs: Tabs) -> Callable[[str], Tab]:
    """`open_tab(url)`. The test runs twice: in a foreground and in a background tab."""
    return partial(tabs.open, background=request.param == "background")
