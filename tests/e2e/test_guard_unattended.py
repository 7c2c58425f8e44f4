"""At `guard`, with nobody to ask, no page gets a write to its server."""

import pytest

from tests.support.guarded_browser import guarded_browser
from tests.support.writing_pages import PAGES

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
    served = guarded.open(PAGES[name])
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
