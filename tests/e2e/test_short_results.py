"""What a result leaves out, and how long a tab's short number keeps its meaning."""

import pytest

from tests.support.steps import PAY, click, step


def test_a_result_has_no_empty_fields(tabs, site):
    tab = tabs.open(site.page("<label>Name <input></label>"))
    assert tab.act(step("fill", label="Name", value="Ada")).keys() <= {"tabId", "url", "synthetic"}
    assert "title" not in tab.ok("observe")
    assert tab.id < 10_000


def test_a_long_address_is_given_again_only_when_it_is_news(tabs, site):
    route = "<button onclick=\"history.pushState(0, '', location.href + '&page=2')\">Next</button>"
    url = site.page(PAY + route) + "?state=open&sort=newest&labels=7,12,31"
    tab = tabs.open(url)
    assert "url" not in tab.act(step("navigate", url=url))
    assert "url" not in tab.act(click("Pay"))
    assert tab.act(click("Next"))["url"] == f"{url}&page=2"
    assert tab.ok("observe")["url"] == f"{url}&page=2"
    assert "url" not in tab.act(click("Pay"), idempotencyKey=url)
    assert tab.act(click("Pay"), idempotencyKey=url)["url"] == f"{url}&page=2"


@pytest.mark.slow
def test_a_number_from_before_a_restart_names_no_tab_but_its_key_still_holds(tabs, site):
    tab = tabs.open(site.page(PAY))
    earlier = {tabs.start_tab_id, tab.id}
    tab.act(click("Pay"), idempotencyKey=tab.url)
    tabs.restart_browser()
    assert not earlier & {tabs.start_tab_id, tabs.open(site.page(PAY)).id}
    assert tab.error("act", steps=[click("Pay")])["code"] == "tab_not_found"
    again = tab.act(click("Pay"), idempotencyKey=tab.url)
    assert (again["repeated"], again["tabId"]) == (True, tab.id)
    assert len(site.reports("paid")) == 1
