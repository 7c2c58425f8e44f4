"""The harness itself: were it wrong, the other browser tests would prove nothing."""

import pytest

from tests.support.closed_sites import leave_by_hand
from tests.support.page_channel import PageError


@pytest.mark.parametrize("background", [False, True])
def test_a_tab_is_where_it_was_asked_for(agent, tabs, site, background):
    tab = tabs.open(site.page("<title>Here</title>"), background=background)
    active = [each["tabId"] for each in agent.ok("list_tabs")["tabs"] if each["active"]]
    assert active == [tabs.start_tab_id if background else tab.id]


def test_no_report_is_lost_or_doubled_by_a_navigation(site, open_tab):
    second = site.page("<script>report('step', 4)</script>", site.other_origin)
    first = "<script>report('step', 1); onpagehide = () => report('step', 3)</script>"
    site.leave(open_tab(site.page(first)).url, f"report('step', 2); location.href = '{second}'")
    site.wait_for("step", count=4)
    assert sorted(site.reports("step")) == [1, 2, 3, 4]
    assert site.reports("step")[:2] == [1, 2]


def test_each_tab_answers_for_itself(site, open_tab):
    one, other = [open_tab(site.page(f"<title>{title}</title>")) for title in ("One", "Other")]
    assert [one.evaluate("document.title"), other.evaluate("document.title")] == ["One", "Other"]
    with pytest.raises(PageError, match="ReferenceError"):
        one.evaluate("nothing")


def test_no_granted_origin_keeps_its_cookies_or_storage(site, tabs):
    urls = [site.page("<title>Stores</title>", origin) for origin in site.grants]
    stored = "[document.cookie, localStorage.length]"
    for url in urls:
        with tabs.visit(url):
            site.evaluate("document.cookie = 'a=1; max-age=60'; localStorage.a = 1", url)
            assert all(site.evaluate(stored, url))
    tabs.clear_site_data()
    for url in urls:
        with tabs.visit(url):
            assert site.evaluate(stored, url) == ["", 0]


@pytest.mark.slow
def test_a_tab_that_steps_cannot_close_is_closed_too(browser, site, tabs):
    ungranted = site.page("<title>Ungranted</title>", site.ungranted_origin)
    tab = tabs.open(site.page("<title>Granted</title>"))
    leave_by_hand(browser, site, tab, ungranted)
    site.find_page(ungranted)
    tabs.close_all()
    assert site.open_pages() == []
    assert tabs.open(site.page("<title>Again</title>")).evaluate("document.title") == "Again"
