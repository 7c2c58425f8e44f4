"""A viewport ends when its agent's turn does, and the agent is told."""

import pytest

from tests.support.devtools import attach, background_page, find_worker, kill_worker
from tests.support.polling import wait_until
from tests.support.steps import step

PAGE = "<!doctype html><meta name=viewport content='width=device-width'><input aria-label=Note>"
HAS = (
    "[innerWidth, innerHeight, navigator.language, 1.5.toLocaleString(), navigator.maxTouchPoints]"
)
PHONE = step("viewport", width=390, height=600, mobile=True, locale="de-DE")


@pytest.fixture
def emulated(desk, site):
    """A function that waits for the page to be as it was, and gives what the agent is told."""
    desk.visit(PAGE, site.origin)
    desk.tab.ok("screenshot")
    # The debugging bar takes some of the height, for as long as it likes.
    own = desk.evaluate(HAS)
    desk.tab.act(PHONE)
    assert desk.evaluate(HAS) == [390, 600, "de-DE", "1,5", 1]

    def is_as_it_was():
        now = desk.evaluate(HAS)
        return now[0] == own[0] and now[1] >= own[1] and now[2:] == own[2:]

    def undone(seconds=20, tool="observe", before=lambda: None):
        wait_until(is_as_it_was, "the viewport to be undone", seconds)
        before()
        return desk.tab.ok(tool)["effects"]["viewport"][0]

    return undone


def command(desk, message):
    with background_page(desk.browser, "popup.html") as page:
        page.evaluate(f"chrome.runtime.sendMessage({message})")


def test_stop(person, emulated):
    person.stop()
    assert "was stopped" in emulated(tool="screenshot", before=person.resume)


def test_the_persons_click(desk, emulated):
    desk.browser.hands.click_at(200, 400)
    assert "the person used the tab" in emulated()


def test_a_lowered_grant(desk, site, emulated):
    def grant(level):
        command(desk, {"command": "setGrant", "grant": {"origin": site.origin, "level": level}})

    grant("read")
    try:
        assert "you may not act" in emulated()
    finally:
        grant("act")


@pytest.mark.slow
def test_an_idle_minute(emulated):
    assert "idle" in emulated(seconds=90)


def test_the_size_is_in_css_pixels_at_any_zoom(desk, site):
    desk.visit(PAGE, site.origin)
    with attach(find_worker(desk.browser)) as worker:
        worker.evaluate("chrome.tabs.setZoom(1.25)")
        try:
            for mobile in (False, True):
                desk.tab.act(step("viewport", width=400, height=600, mobile=mobile))
                assert desk.evaluate("[innerWidth, innerHeight]") == [400, 600]
        finally:
            desk.tab.act(step("viewport"))
            worker.evaluate("chrome.tabs.setZoom(0)")


def test_the_person_is_asked_and_their_draft_comes_first(desk, site, person):
    desk.visit(PAGE)
    call = desk.act(PHONE)
    assert "390x600, mobile, de-DE" in person.text()
    person.allow()
    assert call.result()["ok"]
    assert "effects" not in desk.tab.ok("observe")
    assert desk.evaluate("innerWidth") == 390

    desk.visit(PAGE, site.origin)
    desk.tab.act(step("viewport"))
    desk.browser.hands.click(desk.evaluate, "input")
    desk.browser.hands.type("mine")
    wait_until(lambda: desk.evaluate("document.querySelector('input').value") == "mine", "typing")
    assert "unsent input" in desk.tab.error("act", steps=[PHONE])["message"]
    assert desk.evaluate("innerWidth") > 390
    desk.evaluate("document.querySelector('input').value = ''")
    desk.tab.act(step("reload"))
    desk.site.find_page()


@pytest.mark.slow
def test_the_end_of_the_worker(desk, emulated):
    desk.browser.expect_new_connection()
    kill_worker(desk.browser)
    told = emulated(seconds=90, before=lambda: desk.browser.wait_online(desk.agent))
    assert "the extension restarted" in told
