"""At `guard`, each page's write waits for the person, and then leaves whole or not at all."""

import pytest

from tests.support.guarded_browser import guarded_browser
from tests.support.guarded_site import ANSWER, COOKIE
from tests.support.polling import wait_until
from tests.support.prompt import Person
from tests.support.site import Reply
from tests.support.writing_pages import PAGES, POST, WritingPage, button

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def attended(browser_type, tmp_path_factory):
    with guarded_browser(browser_type.kind, tmp_path_factory.mktemp("guard"), attended=True) as at:
        yield at


@pytest.fixture
def guarded(attended):
    yield attended
    attended.close_tabs()


def start_until_asked(guarded, name):
    served = guarded.open(PAGES[name])
    # This one is failed, and then the step is confirmed before it runs.
    if name == "new_socket":
        assert guarded.refusal(guarded.start(served).result())
    call = guarded.start(served)
    # So is a new tab's that comes before the debugger, and a shared worker's unless an earlier page
    # has registered a service worker.
    if name in ("in_opened_tab", "shared_worker") and guarded.browser.kind == "chromium":
        person = Person(guarded.browser)
        wait_until(lambda: "failed" in served.told() or person.windows(), "the write")
        if "failed" in served.told():
            assert guarded.refusal(call.result())
            call = guarded.start(served)
    guarded.wait_for_question()
    assert served.writes() == []
    return served, call


@pytest.mark.parametrize("name", PAGES)
def test_a_denied_write_never_leaves(guarded, name):
    served, call = start_until_asked(guarded, name)
    guarded.answer("Deny")
    result = call.result()
    if result["ok"]:
        assert served.write_path in guarded.refusal(result)
    else:
        assert result["error"]["code"] == "approval_denied"
    guarded.close_tabs()
    assert served.writes() == []


@pytest.mark.parametrize("name", PAGES)
def test_an_allowed_write_arrives_once_and_whole(guarded, name):
    served, call = start_until_asked(guarded, name)
    page, origins = served.page, guarded.site.origins
    guarded.answer("Allow")
    assert call.result()["ok"], call.result()
    wait_until(served.writes, "the write", seconds=15)
    if page.is_answered:
        served.wait_until_told(ANSWER)
    guarded.close_tabs()
    (write,) = served.writes()
    assert write.method == page.method
    assert (b"PING" if name == "ping" else b"900") in write.body
    if name != "ping":
        assert write.headers["origin"] == origins[page.sender]
    if page.sender == page.receiver == "own":
        assert write.headers["cookie"] == COOKIE


def test_a_redirect_within_the_site_needs_no_second_answer(guarded):
    served = guarded.open(WritingPage(button(f"told(fetch('moved', {{ {POST} }}))")))
    moved = Reply(status=307, headers={"Location": served.write_path})
    guarded.site.route(f"{served.folder}/moved", moved)
    call = guarded.start(served)
    guarded.answer("Allow")
    served.wait_until_told(ANSWER)
    assert call.result()["ok"]
    assert [write.body for write in served.writes()] == [b"amount=900"]


def test_a_write_that_the_page_gave_up_is_reported_as_unsent(guarded):
    script = f"told(fetch('$URL', {{ {POST}, signal: AbortSignal.timeout(1500) }}))"
    served = guarded.open(WritingPage(button(script)))
    call = guarded.start(served)
    served.wait_until_told("failed")
    guarded.answer("Allow")
    assert call.result()["error"]["code"] == "aborted"
    assert served.writes() == []
