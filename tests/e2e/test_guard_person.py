"""The person's own writes go, with nobody to ask, while an agent works on the site at `guard`."""

import time

import pytest

from tests.support.display import HEIGHT, WIDTH
from tests.support.guarded_browser import guarded_browser
from tests.support.polling import wait_until
from tests.support.steps import click, step
from tests.support.writing_pages import PAGES, WritingPage

pytestmark = pytest.mark.slow

# The person's click lands on the page's own button, anywhere below the agent's.
LAYOUT = """<title>Shop</title><button class=other>Look</button><style>
  button:not(.other) { position: fixed; left: 0; top: 40px; width: 100%; height: 100% }</style>
  <script>onpointermove = () => self.pointed ??= tell("pointed")</script>"""
# For so long after a step, Chromium fails a shared worker's write, whoever caused it.
SHARED_WORKER_SECONDS = 5.5
WAYS = ["form", "fetch", "sync_xhr", "beacon", "worker", "shared_worker", "through_service_worker"]


@pytest.fixture(scope="module")
def unattended(browser_type, tmp_path_factory):
    with guarded_browser(browser_type.kind, tmp_path_factory.mktemp("guard"), attended=False) as at:
        yield at


@pytest.fixture
def guarded(unattended):
    yield unattended
    unattended.close_tabs()


def for_hands(name):
    page = PAGES[name]
    return WritingPage(LAYOUT + page.html, page.files, prepares=page.prepares)


def click_by_hand(guarded, served):
    hands = guarded.browser.hands
    places = iter(range(10_000))

    def is_pointed_at():
        hands.move_to(WIDTH / 2 + next(places) % 9, HEIGHT / 2)
        return "pointed" in served.told()

    wait_until(is_pointed_at, "the pointer to reach the page")
    hands.click_at(WIDTH / 2, HEIGHT / 2)


@pytest.mark.parametrize("name", WAYS)
def test_in_the_tab_where_the_agent_has_just_worked(guarded, name):
    # With a service worker on its site, a later shared worker would have each step confirmed.
    served = guarded.open(for_hands(name), own_site=name == "through_service_worker")
    guarded.agent.ok("act", steps=[step("focus_tab"), step("scroll", "Look")])
    click_by_hand(guarded, served)
    assert len(wait_until(served.writes, "the person's write", seconds=10)) == 1


@pytest.mark.parametrize("name", WAYS)
def test_in_another_tab_of_the_site(guarded, name):
    served = guarded.site.serve(for_hands(name))
    guarded.browser.hands.press("ctrl+t")
    guarded.browser.hands.go_to(served.url, "Shop")
    if served.page.prepares:
        served.wait_until_told("ready")
    guarded.open(WritingPage(LAYOUT))
    guarded.agent.ok("act", steps=[click("Look")])
    if (name, guarded.browser.kind) == ("shared_worker", "chromium"):
        time.sleep(SHARED_WORKER_SECONDS)
    click_by_hand(guarded, served)
    assert len(wait_until(served.writes, "the person's write", seconds=10)) == 1
