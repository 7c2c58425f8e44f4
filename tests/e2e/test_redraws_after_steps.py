"""A step redraws the page. The next ref works if the page only reports that step."""

import pytest

from tests.support.steps import click, failure
from tests.support.value_steps import fill_fields, select

pytestmark = pytest.mark.reuse_tab

# `draw` is the page, and `pick` is what a click does to its state `at`.
PAGE = """<main id=app></main><script>
  let at = %s;
  const clicks = [];
  const each = (names, html) => names.split(" ").map(html).join("");
  const bar = (names, more = () => "") =>
    `<div>${each(names, (name) => `<button ${more(name)}>${name}</button>`)}</div>`;
  const rows = (names, more = () => "") => `<table>${each(names, (name) =>
    `<tr data-row=${name}><td>${name}<td>${more(name)}<td><button>Go</button>`)}</table>`;
  const folder = (names) => `<ul>${each(names, (name) =>
    `<li><span style="cursor:pointer">${name}</span> <button>Go</button>`)}</ul>`;
  const options = (more = () => "", sign = () => "") => each("Oak Elm Ash Yew Fir", (name) =>
    `<div style="cursor:pointer" data-name=${name} ${more(name)}>${sign(name)}${name}</div>`);
  const photo = (n) => `data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' id='p${n}'/>`;
  const sum = () => Object.values(at).reduce((one, other) => one + other);
  const draw = () => app.innerHTML = `%s`;
  onclick = ({target}) => {
    const name = target.closest("tr")?.dataset.row ?? target.dataset.name ?? target.textContent;
    clicks.push(name);
    %s;
    draw();
  };
  draw()</script>"""

NAME, NEXT, ADD, MORE = "at = name", "at++", "at.push(name)", "at[name]++"
DAYS = '${rows("Mon Tue Wed")}'
CART = '${rows("Pin Nut Bolt", (name) => at[name])}'
STOCK = "{Pin: 1, Nut: 2, Bolt: 4}"
FILES = '${folder(at == "home" ? "old notes plan" : "notes plan")}'
SAME_FILES = '${folder("old notes plan")}'


def tabs_marked(mark):
    return f'${{bar("Test Live", (name) => name == at ? "{mark}" : "")}}'


# The first state, the page, what a click does, and the controls to click: a name, and which one.
OTHER_RECORDS = {
    "a breadcrumb": (
        "['home']",
        '<nav>${each(at.join(" "), (name) => `<a href=#>${name}</a> `)}</nav>' + SAME_FILES,
        ADD,
        ["old", "Go 1"],
    ),
    "a folder with fewer files": ("'home'", FILES, NAME, ["old", "Go 1"]),
    "a folder chosen beside": ("'home'", '${bar("home usb")}' + FILES, NAME, ["usb", "Go 1"]),
    "a name above a bar": (
        "'Ann'",
        '<p>Editing: ${at}</p>${bar("Ann Bob Cy Delete")}',
        NAME,
        ["Bob", "Delete"],
    ),
    "a name that the bar lacks": (
        "'Zoe'",
        '<p>Editing: ${at}</p>${bar("Ann Bob Cy Delete")}',
        NAME,
        ["Bob", "Delete"],
    ),
    "a command among many names": (
        "'Ann'",
        '<p>Editing: ${at}</p>${bar("Ann Bob Cy Di Ed Delete", '
        '(name) => name == "Delete" ? "" : "data-name=" + name)}',
        NAME,
        ["Bob", "Delete"],
    ),
    "a week above": ("1", "<p>Week ${at}</p>" + DAYS, NEXT, ["Go 0", "Go 1"]),
    "a week below": ("1", DAYS + "<p>Week ${at}</p>", NEXT, ["Go 0", "Go 1"]),
    "a date below": ("4", DAYS + "<p>From May ${at}</p>", "at += 7", ["Go 0", "Go 1"]),
    "a week in the title": ("1", DAYS, "document.title = 'Week ' + ++at", ["Go 0", "Go 1"]),
    "a week, and a row that changed": (
        "7",
        '<p>Week ${at}</p>${rows("Mon Tue Wed", (name) => clicks.includes(name) ? "Full" : "")}',
        NEXT,
        ["Go 0", "Go 1"],
    ),
    "a row's next ticket": (
        "11",
        '${rows("Ann Bob Cy", (name) => name == "Ann" ? "No. " + at : "")}',
        NEXT,
        ["Go 0", "Go 0"],
    ),
    "a tab's style": ("'Test'", tabs_marked("style=color:red") + DAYS, NAME, ["Live", "Go 0"]),
    "a tab's class": ("'Test'", tabs_marked("class=on") + DAYS, NAME, ["Live", "Go 0"]),
    "a disabled tab": ("'Test'", tabs_marked("disabled") + DAYS, NAME, ["Live", "Go 0"]),
    "a command beside tabs": (
        "'Test'",
        '${bar("Test Live Wipe", (name) => name == at ? "class=on" : "")}',
        NAME,
        ["Live", "Wipe"],
    ),
    "tabs that are not redrawn": (
        "(app.insertAdjacentHTML('beforebegin', '<button>Test</button><button>Live</button>'), 0)",
        DAYS,
        "target.className = 'on'",
        ["Live", "Go 0"],
    ),
    "a photo": (
        "1",
        '<img width=99 height=99 alt="" src="${photo(at)}">${bar("Next Delete")}',
        NEXT,
        ["Next", "Delete"],
    ),
    "a background picture": (
        "1",
        '<div style="height:99px;background:url(/p${at}.png)"></div>${bar("Next Delete")}',
        NEXT,
        ["Next", "Delete"],
    ),
    "a drawing": (
        "1",
        '<svg><circle r="${at}0"/></svg>${bar("Keep Delete")}',
        NEXT,
        ["Keep", "Delete"],
    ),
}

THREE = ["Elm", "Oak", "Fir"]
SAME_RECORDS = {
    "a list of the picked": ("[]", "<p>Picked: ${at}</p>${options()}", ADD, THREE),
    "a single choice": ("'Ash'", "<p>Picked: ${at}</p>${options()}", NAME, THREE),
    "buttons as options": ("[]", '<p>Picked: ${at}</p>${bar("Oak Elm Fir")}', ADD, THREE),
    "marked and counted options": (
        "[]",
        '<p>${at.length} picked</p>${options((name) => at.includes(name) ? "class=on" : "")}',
        ADD,
        THREE,
    ),
    "ticked options": (
        "[]",
        '${options(undefined, (name) => at.includes(name) ? "&check; " : "")}',
        ADD,
        THREE,
    ),
    "a count from zero": ("0", "<p>Booked: ${at}</p>" + DAYS, NEXT, ["Go 0", "Go 1", "Go 2"]),
    "a total of prices": (
        "10",
        '${rows("Pin Nut Bolt", () => "3 EUR")}<p>Total: ${at}</p>',
        "at += 3",
        ["Go 0", "Go 0", "Go 2"],
    ),
    "one row again": (STOCK, CART + "<p>Total: ${sum() * 3}</p>", MORE, ["Go 0", "Go 0", "Go 1"]),
    "a count in the header and the title": (
        STOCK,
        '<header><a href=/cart>${document.title = "Cart (" + sum() + ")"}</a></header>' + CART,
        MORE,
        ["Go 0", "Go 1", "Go 1"],
    ),
}


def open_case(tabs, site, state, page, pick, names):
    tab = tabs.open(site.page(PAGE % (state, page, pick)))
    lines = tab.ok("observe", mode="controls")["view"].splitlines()
    clicks = []
    for name, _, place in (name.partition(" ") for name in names):
        refs = [line.split()[0] for line in lines if line.split()[2:3] == [name]]
        clicks.append(click(ref=refs[int(place or 0)]))
    return tab, clicks


def cases(named, in_ci):
    slow = pytest.mark.slow
    return [pytest.param(named[n], id=n, marks=[] if n in in_ci else slow) for n in named]


@pytest.mark.parametrize(
    "case",
    cases(
        OTHER_RECORDS,
        ["a breadcrumb", "a name above a bar", "a week above", "a tab's style", "a photo"],
    ),
)
def test_a_ref_does_not_follow_a_step_to_another_record(tabs, site, case):
    tab, clicks = open_case(tabs, site, *case)
    error = failure(tab, *clicks)
    assert (error["code"], error["step"]) == ("stale_ref", 1)
    assert tab.evaluate("clicks.length") == 1


@pytest.mark.parametrize("case", cases(SAME_RECORDS, ["a list of the picked", "one row again"]))
def test_a_ref_survives_the_report_of_a_step(tabs, site, case):
    tab, clicks = open_case(tabs, site, *case)
    tab.act(*clicks)
    rows = tab.evaluate("[...document.querySelectorAll('tr')].map((row) => row.dataset.row)")
    names = [rows[int(name[3:])] if rows else name for name in case[-1]]
    assert tab.evaluate("clicks") == names


def test_rows_do_not_follow_a_choice_in_a_select(tabs, site):
    page = '<select aria-label=Server>${each("Test Live", (name) => '
    page += '`<option ${name == at ? "selected" : ""}>${name}`)}</select>' + DAYS
    state = "(onchange = ({target}) => (at = target.value, draw()), 'Test')"
    tab, [go] = open_case(tabs, site, state, page, "return", ["Go 0"])
    error = failure(tab, select("Server", "Live"), go)
    assert (error["code"], error["step"]) == ("stale_ref", 1)
    assert "Mon" not in tab.evaluate("clicks")


FORM = """<main id=app></main><script>
  const state = {City: "", Street: "", Name: "", Note: ""};
  const draw = () => app.innerHTML = `<form>${Object.keys(state).map((name) =>
    `<p><label>${name} <input name=${name} value="${state[name]}"></label>`).join("")}
    <p>${Object.values(state).filter(Boolean).length} of 4 done</p>
    <button type=button onclick="report('sent', state)">Send</button></form>`;
  onchange = ({target}) => (state[target.name] = target.value, setTimeout(draw, %d));
  draw()</script>"""


@pytest.mark.parametrize("by", ["label", "ref"])
@pytest.mark.parametrize(
    "delay", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (10, 25, 40))]
)
def test_a_form_that_is_redrawn_a_moment_after_each_change(tabs, site, by, delay):
    tab = tabs.open(site.page(FORM % delay))
    lines = tab.ok("observe", mode="controls")["view"].splitlines()
    refs = {line.split()[2]: line.split()[0] for line in lines if len(line.split()) > 2}
    values = {"City": "Leeds", "Street": "Kirkgate", "Name": "Ann", "Note": "Ring"}
    fields = {refs[name] if by == "ref" else name: value for name, value in values.items()}
    tab.act(fill_fields(fields), click(ref=refs["Send"]))
    assert site.reports("sent") == [values]
