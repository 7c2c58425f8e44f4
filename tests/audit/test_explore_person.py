"""An audit gives way to the person: their grant, their Stop and their input."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from browserbridge_mcp.core.browser import choose_browser
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.features.audit.explore import Bounds, execute
from browserbridge_mcp.features.audit.explore.sandbox import REPORT_SECONDS
from browserbridge_shared.errors import BridgeError
from tests.support.devtools import attach, kill_worker, page_target
from tests.support.exploring import running_auditor, step_of
from tests.support.polling import wait_until
from tests.support.prompt import Person
from tests.support.site import Reply, Site

pytestmark = pytest.mark.slow

PAY = """<button onclick="fetch('/pay', {method: 'POST'})">Pay</button>"""
# Its step lasts until the test lets the server answer. The page keeps trying to write meanwhile.
SLOW = """<button style="width: 100%; height: 300px" onclick="history.pushState(0, '', '/busy');
  fetch('/slow'); setInterval(() => fetch('/pay', {method: 'POST'}), 40)">Start</button>"""


class SiteWithoutSocket(Site):
    has_channel = False


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("person")
    with (
        SiteWithoutSocket() as site,
        running_auditor(folder, site, {site.other_origin: "guard"}, attended=True) as auditor,
        ThreadPoolExecutor() as pool,
    ):
        yield site, auditor, pool


@pytest.fixture
def desk(running):
    site, auditor, _ = running
    site.reset()
    site.route("/slow", Reply(delay=3))
    return (*running, Person(auditor.browser))


def code_of(future):
    with pytest.raises(BridgeError) as refusal:
        future.result()
    return refusal.value.body.code


def test_an_allowed_write_is_asked_about_and_a_later_call_takes_the_answer(desk):
    site, auditor, pool, person = desk
    audit = auditor.discover(auditor.tabs.open(site.page(PAY, site.other_origin)))
    audit = auditor.execute(audit)
    assert not person.windows()

    async def briefly(browser):
        call = Call(browser.call.bridge, browser.call.agent, REPORT_SECONDS + 5)
        await execute(
            await choose_browser(call, None), audit, Bounds(allow_writes=True), auditor.save
        )

    def is_pending():
        error = pool.submit(auditor.server.run, briefly).exception()
        return error and error.body.code == "approval_pending"

    wait_until(is_pending, "the question to outlast a call", seconds=60)
    assert site.posts() == []
    person.allow()
    audit = auditor.execute(auditor.stored(audit), allow_writes=True)

    assert len(site.posts()) == 1
    assert [request.status for request in step_of(audit, "Pay").requests] == [200]


def test_a_denial_ends_the_call_and_is_not_asked_again(desk):
    site, auditor, pool, person = desk
    audit = auditor.discover(auditor.tabs.open(site.page(PAY, site.other_origin)))
    executing = pool.submit(auditor.execute, audit, allow_writes=True)

    person.deny()

    assert code_of(executing) == "approval_denied"
    audit = auditor.execute(auditor.stored(audit), allow_writes=True)
    assert (step_of(audit, "Pay").outcome, site.posts()) == ("approval_denied", [])


@pytest.mark.parametrize("end", ["stop", "crash", "cancel"])
def test_an_audit_that_is_cut_short_leaves_no_tab_and_sends_nothing(desk, end):
    site, auditor, pool, person = desk
    tab = auditor.tabs.open(site.page(SLOW + PAY))
    audit, tabs = auditor.discover(tab), auditor.tab_ids()

    async def cancelled(browser):
        async def work():
            with browser.call.cancellable():
                await execute(browser, audit, Bounds(), auditor.save)

        task = asyncio.create_task(work())
        await asyncio.to_thread(wait_until, lambda: site.visits("/slow"), "the step", 60)
        task.cancel()
        await asyncio.wait([task])

    if end == "cancel":
        auditor.server.run(cancelled)
    else:
        executing = pool.submit(auditor.execute, audit)
        wait_until(lambda: site.visits("/slow"), "the step", 60)
    if end == "stop":
        person.stop()
        assert code_of(executing) == "stopped_by_user"
        person.resume()
    elif end == "crash":
        auditor.browser.expect_new_connection()
        kill_worker(auditor.browser)
        auditor.browser.wait_online(auditor.agent)
        assert executing.exception()

    wait_until(lambda: len(auditor.tab_ids()) == len(tabs), "the audit's tab to close")
    audit = auditor.execute(auditor.stored(audit), skip=["Start"])
    assert step_of(audit, "Pay").outcome == "ok"
    assert site.posts() == []


def test_a_tab_that_the_person_takes_over_is_theirs_with_a_fresh_page(desk):
    site, auditor, pool, _ = desk
    site.route("/busy", Reply("<h1>Fresh</h1>"))
    audit = auditor.discover(auditor.tabs.open(site.page(SLOW + PAY)))
    executing = pool.submit(auditor.execute, audit)
    wait_until(lambda: site.visits("/slow"), "the step", 60)

    with attach(page_target(auditor.browser, site.url("/busy"))) as page:
        page.send("Input.dispatchKeyEvent", type="keyDown", key="x", text="x")

    assert code_of(executing) == "interrupted_by_user"
    wait_until(lambda: site.visits("/busy"), "the page to load afresh")
    assert site.posts() == []
