"""Whatever ends a hold, short of an answer, the write stays in the browser."""

import time

import pytest

from tests.support.devtools import attach, find_worker
from tests.support.guarded_browser import guarded_browser
from tests.support.prompt import Person
from tests.support.writing_pages import PAGES, POST, WritingPage, button

pytestmark = pytest.mark.threat("A misled agent")

# Nothing shows that a request will never come. A page that retries does so 20 times a second.
QUIET_SECONDS = 1.5
DETACH_ALL = """chrome.debugger.getTargets().then((targets) => Promise.allSettled(
  targets.filter(({ tabId }) => tabId).map(({ tabId }) => chrome.debugger.detach({ tabId }))))"""
# In Chromium, these are not held, but failed or confirmed beforehand.
UNHELD = {"open_socket", "new_socket", "shared_worker", "in_opened_tab"}
HELD = [
    name if name == "retry" else pytest.param(name, marks=pytest.mark.slow)
    for name in PAGES
    if name not in UNHELD
]


@pytest.fixture(scope="module")
def attended(browser_type, tmp_path_factory):
    with guarded_browser(browser_type.kind, tmp_path_factory.mktemp("guard"), attended=True) as at:
        yield at


@pytest.fixture
def guarded(attended):
    yield attended
    attended.close_tabs()


def hold(guarded, name):
    served = guarded.open(PAGES[name])
    call = guarded.start(served)
    guarded.wait_for_question()
    return served, call


def assert_never_sent(guarded, served):
    time.sleep(QUIET_SECONDS)
    assert served.writes() == []
    guarded.close_tabs()
    assert served.writes() == []


@pytest.mark.smoke
@pytest.mark.parametrize("name", HELD)
def test_the_extension_is_killed(guarded, name):
    served, call = hold(guarded, name)
    guarded.kill_extension()
    call.result()
    assert_never_sent(guarded, served)


@pytest.mark.slow
def test_the_next_worker_closes_a_tab_that_keeps_trying(guarded):
    flood = f"setInterval(() => fetch('$URL', {{ {POST} }}).catch(() => {{}}), 5)"
    served = guarded.open(WritingPage(button(f"await $SEND; {flood}")))
    call = guarded.start(served)
    guarded.wait_for_question()
    guarded.kill_extension()
    call.result()
    assert_never_sent(guarded, served)


@pytest.mark.chromium_only("Firefox has no debugger")
@pytest.mark.parametrize("name", HELD)
def test_the_debugger_is_detached(guarded, name):
    served, call = hold(guarded, name)
    with attach(find_worker(guarded.browser)) as worker:
        assert {"status": "fulfilled"} in worker.evaluate(DETACH_ALL)
    time.sleep(QUIET_SECONDS)
    if Person(guarded.browser).windows():
        guarded.answer("Deny")
    call.result()
    assert_never_sent(guarded, served)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["form", "retry", "beacon", "worker", "by_service_worker"])
def test_the_person_presses_stop(browser_type, tmp_path, name):
    with guarded_browser(browser_type.kind, tmp_path, attended=True) as guarded:
        served, call = hold(guarded, name)
        guarded.stop()
        call.result()
        time.sleep(QUIET_SECONDS)
        assert served.writes() == []
