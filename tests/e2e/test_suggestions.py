"""fill on a text field with suggestions, with and without ARIA."""

import json

import pytest

from tests.support.site import Reply
from tests.support.steps import click
from tests.support.value_steps import fill, fill_fields, refusal, type_into

pytestmark = pytest.mark.reuse_tab

SEND = click("Send")
# aria: it is a combobox. keeps_id: the form sends an ID. floats: the list lies over the page.
# stays: the list outlives the focus. keys: only a letter key starts a search.
PAGE = """<form onsubmit="report('sent', [town.value, chosen]); return false">
    <p><label>Town <input name=town id=town autocomplete=off></label></p><div id=list></div>
    <p style="margin-top: 90px"><button>Send</button></form><script>
    const shape = SHAPE, towns = ["Frankfurt, Main", "Frankfurt, Oder", "Halle, Saale", "Ulm"];
    const hidden = document.createElement("input");
    [hidden.type, hidden.name] = ["hidden", "town_id"];
    let chosen = null, timer;
    if (shape.keeps_id) town.after(hidden);
    if (shape.floats) list.style.position = "absolute";
    if (shape.aria) {
      [town.role, list.role] = ["combobox", "listbox"];
      town.setAttribute("aria-controls", "list");
    }
    function row(name) {
      const row = Object.assign(document.createElement("div"), {textContent: name});
      if (shape.aria) row.role = "option";
      return row;
    }
    list.onmousedown = (event) => {
      event.preventDefault();
      hidden.value = chosen = towns.indexOf(town.value = event.target.textContent);
      list.replaceChildren();
    };
    async function search() {
      if (shape.url) await fetch(shape.url);
      const query = town.value;
      const found = towns.filter((name) => name.split(",")[0].startsWith(query));
      list.replaceChildren(...found.map(row));
    }
    const later = () => { clearTimeout(timer); timer = setTimeout(search, shape.wait ?? 0) };
    town.oninput = () => { [hidden.value, chosen] = ["", null]; if (!shape.keys) later() };
    town.onkeyup = ({keyCode}) => { if (shape.keys && keyCode >= 65) later() };
    if (!shape.stays) town.onblur = () => { clearTimeout(timer); list.replaceChildren() };
    </script>"""


def page(**shape):
    return PAGE.replace("SHAPE", json.dumps(shape))


SHAPES = [
    pytest.param({"aria": True, "keeps_id": True}, id="aria"),
    pytest.param({"keeps_id": True}, id="hidden id"),
    pytest.param({"keeps_id": True, "keys": True}, id="keys", marks=pytest.mark.slow),
    pytest.param({"floats": True, "stays": True}, id="floating", marks=pytest.mark.slow),
    pytest.param({}, id="goes with the focus", marks=pytest.mark.slow),
]


@pytest.mark.parametrize("shape", SHAPES)
def test_one_suggestion_is_chosen_and_two_are_ambiguous(tabs, site, shape):
    tab = tabs.open(site.page(page(**shape)))
    message = refusal(tab, "ambiguous_target", fill("Town", "Frankfurt"), SEND)
    assert "Frankfurt, Main; Frankfurt, Oder" in message
    tab.act(fill("Town", "Halle"), SEND)
    assert site.reports("sent") == [["Halle, Saale", 2]]


@pytest.mark.slow
@pytest.mark.parametrize("aria", [True, False])
def test_suggestions_are_awaited_through_a_timer_and_a_request(tabs, site, aria):
    site.route("/towns", Reply(delay=2))
    tab = tabs.open(site.page(page(aria=aria, keeps_id=True, wait=2500, url="/towns")))
    tab.act(fill("Town", "Ulm"), SEND)
    assert site.reports("sent") == [["Ulm", 3]]


@pytest.mark.slow
@pytest.mark.parametrize("aria", [True, False])
def test_text_without_the_id_that_the_form_needs_is_refused(tabs, site, aria):
    site.route("/towns", Reply())
    tab = tabs.open(site.page(page(aria=aria, keeps_id=True, url="/towns")))
    assert "use type" in refusal(tab, "option_not_found", fill("Town", "Bonn"), SEND)
    assert site.reports("sent") == []
    tab.act(type_into("Town", " Nord"), SEND)
    assert site.reports("sent") == [["Bonn Nord", None]]


@pytest.mark.slow
def test_a_whole_label_is_found_where_the_page_searches_by_its_first_part(tabs, site):
    tab = tabs.open(site.page(page(aria=True)))
    tab.act(fill("Town", "Frankfurt, Oder"), SEND)
    assert site.reports("sent") == [["Frankfurt, Oder", 1]]


def test_the_rows_that_a_filter_finds_are_not_clicked(tabs, site):
    tab = tabs.open(site.page(page(stays=True)))
    tab.act(fill_fields({"Town": "Ulm"}), SEND)
    assert site.reports("sent") == [["Ulm", None]]
