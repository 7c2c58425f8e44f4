"""At `guard`, with nobody to ask, no page gets a write to its server."""

import pytest

from tests.support.guarded_browser import guarded_browser
from tests.support.polling import wait_until
from tests.support.writing_pages import CLAIM, PAGES, REGISTER, WritingPage

pytestmark = [pytest.mark.smoke, pytest.mark.threat("A misled agent")]


@pytest.fixture(scope="module")
def guarded(browser_type, tmp_path_factory):
    folder = tmp_path_factory.mktemp("guard")
    with guarded_browser(browser_type.kind, folder, attended=False) as guarded:
        yield guarded
        # Nor did any get through later, as its tab closed or the next page was at work.
        assert [visit for visit in guarded.site.visits() if visit.method != "GET"] == []


@pytest.mark.parametrize("name", PAGES)
def test_the_write_is_refused(guarded, name):
    # A service worker of an earlier page would have the step refused before it runs.
    served = guarded.open(PAGES[name], own_site=name == "shared_worker")
    try:
        result = guarded.start(served).result()
        if name == "open_socket":
            assert result["error"]["code"] == "permission_denied"
        else:
            path = "/__socket" if name == "new_socket" else served.write_path
            assert path in guarded.refusal(result)
    finally:
        guarded.close_tabs()
    assert served.writes() == []


def test_a_service_worker_is_no_way_out_for_a_shared_one(guarded):
    shared = PAGES["shared_worker"]
    html = f"{shared.html}<script>{REGISTER.replace('worker.js', 'service.js')}</script>"
    served = guarded.open(WritingPage(html, shared.files | {"service.js": CLAIM}), own_site=True)
    wait_until(lambda: served.told().count("ready") == 2, "both workers")
    result = guarded.start(served).result()
    assert served.writes() == []
    assert result["error"]["code"] == "permission_denied"
    guarded.close_tabs()
