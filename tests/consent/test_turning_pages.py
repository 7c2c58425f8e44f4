"""A read that turns pages asks as a click does."""

from tests.support.grids import paged_list
from tests.support.steps import step

READ = step("read", all=True, next="Next")


def visit_tickets(desk):
    url = paged_list(desk.site, 9, desk.confirming)
    desk.visit("<h1>Home</h1>")
    desk.site.leave(desk.evaluate("location.href"), f"location = {url!r}")
    desk.site.find_page(url)
    desk.tab.act(step("wait", "Ticket 3"))


def test_no_page_is_turned_unless_the_person_allows_it_and_then_all_are(desk, site, person):
    visit_tickets(desk)
    call = desk.act(READ)
    assert "each further page" in person.text()
    person.deny()
    assert call.result()["error"]["code"] == "approval_denied"
    assert len(site.visits("/tickets")) == 1

    call = desk.act(READ)
    person.allow()
    assert call.result()["data"]["reads"][0].startswith("9 rows from 3 pages, read to the end")
