"""A ref survives a redraw if its control is unmistakably the same, and never means another."""

import json

import pytest

from tests.support.steps import click, failure, step
from tests.support.views import ref_of

pytestmark = pytest.mark.reuse_tab

TOPPINGS = """<div id=app></div><script>
  const picked = new Set();
  const names = "Basil Olives Capers Onion Chili Feta Egg Corn Kale Ham".split(" ");
  const draw = () => app.innerHTML = `<p>On top: ${[...picked].join(", ") || "nothing"}</p>` +
    names.map((name) => `<div style="cursor:pointer" class=topping>${name}</div>`).join("");
  onclick = ({target: {textContent: name}}) => (picked.delete(name) || picked.add(name), draw());
  draw()</script>"""

ORDERS = """<div id=app></div><script>
  let open = ["Oak", "Elm", "Ash", "Yew"], done = [];
  const row = (name) => `<tr><td>${name}<td>` + (done.includes(name) ? "Shipped<td>" :
    `Open<td><button>Ship</button> <button>Drop</button>`);
  const draw = () => app.innerHTML =
    `<h1>Orders</h1><p>${open.length - done.length} to do</p><table>${open.map(row).join("")}`;
  onclick = ({target}) => {
    const name = target.closest("tr").cells[0].textContent;
    report(target.textContent, name);
    if (target.textContent === "Ship") done.push(name);
    else open = open.filter((other) => other !== name);
    draw();
  };
  draw()</script>"""

GO = "<button onclick=\"report('went')\">Go</button>"


def rows(*names):
    return "<ul>" + "".join(f"<li>{name} {GO}" for name in names) + "</ul>"


def facts(**values):
    return "<table>" + "".join(f"<tr><th>{k}<td>{v}<td>{GO}" for k, v in values.items())


# What the page shows first, and then. The ref is that of the first Go.
OTHER_RECORDS = {
    "a heading": (f"<h2>Ann</h2>{GO}", f"<h2>Bob</h2>{GO}"),
    "a number in a text": (f"<p>Order 11</p>{GO}", f"<p>Order 12</p>{GO}"),
    "a text after the button": (f"{GO}<p>Ann</p>", f"{GO}<p>Bob</p>"),
    "a field's value": (f"<input value=Ann>{GO}", f"<input value=Bob>{GO}"),
    "a wizard's field": (f"<label>City <input></label>{GO}", f"<label>Zip <input></label>{GO}"),
    "a wizard's progress": tuple(f"<progress value={n} max=3></progress>{GO}" for n in (1, 2)),
    "a further question": (f"<p>Keep A?</p>{GO}", f"<p>Keep A?</p><p>Keep B?</p>{GO}"),
    "a hidden field": tuple(f"<form><input type=hidden value={n}>{GO}</form>" for n in (1, 2)),
    "a key in the markup": tuple(f"<div data-order={n}>{GO}</div>" for n in (1, 2)),
    "a new dialog": (f"<dialog open><p>Sure?</p>{GO}</dialog>",) * 2,
    "the chosen tab": tuple(
        f"<p><b role=tab aria-selected={a}>Home</b> <b role=tab aria-selected={b}>Work</b></p>{GO}"
        for a, b in [("true", "false"), ("false", "true")]
    ),
    "another page of rows": (rows("Oak", "Elm"), rows("Ash", "Yew")),
    "rows that read the same": (rows("Tea", "Tea", "Elm"), rows("Tea", "Elm")),
    "the same rows of another": tuple(f"<p>{n}</p>{rows('Oak', 'Elm')}" for n in ("Ann", "Bob")),
    "rows that lost their name": (
        rows("Oak", "Elm").replace("<li>", "<li>Ann<li>", 1),
        rows("Oak", "Elm"),
    ),
    "a row of another's facts": (facts(Plan="Team", Name="Ann"), facts(Plan="Team", Name="Bob")),
}


def ref_in(tab, row, control):
    return ref_of(tab.ok("observe", query=row)["view"], control)


def first_ref(tab, control):
    view = tab.ok("observe", mode="controls")["view"]
    return next(line.split()[0] for line in view.splitlines() if control in line)


def test_options_keep_their_refs_and_are_not_listed_as_new(open_tab, site):
    tab = open_tab(site.page(TOPPINGS))
    view = tab.ok("observe")["view"]
    refs = [ref_of(view, f"clickable {name}") for name in ["Olives", "Feta", "Kale", "Olives"]]
    done = tab.act(*[click(ref=ref) for ref in refs])
    assert tab.evaluate("[...picked]") == ["Feta", "Kale"]
    assert "Basil" not in json.dumps(done) and "drawn again" not in json.dumps(done)
    assert ref_of(tab.ok("observe")["view"], "clickable Basil") == ref_of(view, "clickable Basil")


@pytest.mark.parametrize("action", ["Ship", "Drop"])
def test_the_buttons_of_rows_stay_with_their_rows(tabs, site, action):
    tab = tabs.open(site.page(ORDERS))
    names = ["Elm", "Oak", "Yew"]
    refs = [ref_in(tab, name, f"button {action}") for name in names]
    tab.evaluate("(open.reverse(), draw())")
    error = failure(tab, *[click(ref=ref) for ref in [*refs, refs[0]]])
    assert (error["code"], error["step"]) == ("stale_ref", 3)
    assert site.reports(action) == names


def test_a_form_that_is_redrawn_with_each_value(tabs, site):
    page = """<div id=app></div><script>
      const state = {city: "", zip: "", gift: false};
      const draw = () => app.innerHTML = `
        <label>City <input name=city value="${state.city}"></label>
        <label>Zip <input name=zip value="${state.zip}"></label>
        <label><input type=checkbox name=gift ${state.gift ? "checked" : ""}> Gift</label>
        <button onclick="report('sent', state)">Send</button>`;
      onchange = ({target: {name, type, value, checked}}) => {
        state[name] = type === "checkbox" ? checked : value;
        setTimeout(draw);
      };
      draw()</script>"""
    tab = tabs.open(site.page(page))
    view = tab.ok("observe")["view"]
    city, zip_code, gift, send = (line.split()[0] for line in view.splitlines())
    tab.act(
        step("check", ref=gift, checked=True),
        step("fill", ref=city, value="Leeds"),
        step("fill", ref=zip_code, value="LS1"),
        click(ref=send),
    )
    assert site.reports("sent") == [{"city": "Leeds", "zip": "LS1", "gift": True}]


def test_a_control_of_another_record_gets_no_old_ref(tabs, site):
    tab = tabs.open(site.page("<div id=app></div>"))
    for case, (before, after) in OTHER_RECORDS.items():
        tab.evaluate(f"void (app.innerHTML = {json.dumps(before)})")
        ref = first_ref(tab, "button Go")
        tab.evaluate(f"void (app.innerHTML = {json.dumps(after)})")
        assert failure(tab, click(ref=ref))["code"] == "stale_ref", case
    assert site.reports("went") == []


def test_an_answer_that_brings_the_next_question_is_not_given_twice(tabs, site):
    page = """<div id=app></div><script>
      let number = 1;
      const draw = () => app.innerHTML =
        `<p>Refund order ${number}?</p><div><button>Yes</button><button>No</button></div>`;
      onclick = () => (report("answered", number++), draw());
      draw()</script>"""
    tab = tabs.open(site.page(page))
    yes = click(ref=first_ref(tab, "Yes"))
    assert failure(tab, yes, yes)["code"] == "stale_ref"
    assert site.reports("answered") == [1]


def test_an_element_that_comes_back_does_not_share_its_ref(tabs, site):
    tab = tabs.open(site.page(f"<div id=app>{GO}</div>"))
    ref = first_ref(tab, "Go")
    tab.evaluate("void (window.old = app.firstChild).replaceWith(old.cloneNode(true))")
    assert first_ref(tab, "Go") == ref
    tab.evaluate("(old.textContent = 'Erase', app.append(old))")
    assert first_ref(tab, "Erase") != ref == first_ref(tab, "Go")
