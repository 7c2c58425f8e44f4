"""A value that the page takes back after its step is reported, and is not sent unnoticed."""

import pytest

from tests.support.steps import click
from tests.support.value_steps import fill, press, refusal, type_into

pytestmark = pytest.mark.reuse_tab

SUBMIT = {"action": "submit", "label": "Seats"}


def order(site, attributes=""):
    return site.page(f"""<form onsubmit="report('sent', seats.value); reset(); return false">
      <label>Seats <input id=seats {attributes}></label><button>Book</button>
      <button type=button onclick="seats.value++">More</button>
      <button type=button onclick="this.textContent = 'Wrapped'">Wrap</button></form>""")


@pytest.mark.parametrize(
    "sending", [click("Book"), press("Enter"), SUBMIT], ids=["click", "enter", "submit"]
)
def test_a_step_that_would_send_a_lost_value_is_refused_once(tabs, site, sending):
    tab = tabs.open(order(site))
    tab.act(fill("Seats", "40"))
    tab.evaluate("seats.value = 5")
    assert '"5"' in refusal(tab, "value_not_kept", sending)
    assert site.reports("sent") == []
    tab.act(sending)
    assert site.reports("sent") == ["5"]


def test_the_next_result_names_a_lost_value_once(tabs, site):
    tab = tabs.open(order(site))
    tab.act(fill("Seats", "40"))
    tab.evaluate("seats.value = 5")
    [loss] = tab.ok("observe")["effects"]["valuesNotKept"]
    assert 'Seats is now showing "5"' in loss
    assert "valuesNotKept" not in tab.act({"action": "read"}).get("effects", {})
    tab.act(fill("Seats", "4"))
    tab.evaluate("seats.value = ''")
    assert tab.act({"action": "read"})["effects"]["valuesNotKept"][0].endswith("empty.")


@pytest.mark.slow
def test_a_value_that_a_timer_caps_is_not_sent_by_its_batch(tabs, site):
    tab = tabs.open(order(site, "oninput='setTimeout(() => { value = 5 }, 800)'"))
    refusal(tab, "value_not_kept", fill("Seats", "40"), click("Book"))
    assert site.reports("sent") == []


def test_a_value_that_is_capped_as_the_click_leaves_it_is_not_sent(tabs, site):
    tab = tabs.open(order(site, "onchange='value = Math.min(value, 5)'"))
    refusal(tab, "value_not_kept", type_into("Seats", "40"), click("Book"))
    assert site.reports("sent") == []


def test_a_value_is_still_watched_after_another_click(tabs, site):
    tab = tabs.open(order(site))
    tab.act(fill("Seats", "40"), click("Wrap"))
    tab.evaluate("seats.value = 5")
    refusal(tab, "value_not_kept", click("Book"))


def test_what_the_agents_own_click_changes_is_no_loss(tabs, site):
    tab = tabs.open(order(site))
    assert "valuesNotKept" not in tab.act(fill("Seats", "2"), click("More"), click("Book")).get(
        "effects", {}
    )
    tab.act(fill("Seats", "7"), click("Book"), click("Book"))
    assert site.reports("sent") == ["3", "7", ""]
