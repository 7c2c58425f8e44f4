"""Which element a target means, and how long a ref keeps its meaning."""

import pytest

from tests.support.views import ref_of

pytestmark = pytest.mark.reuse_tab

REPORT_CLICKS = """<script>addEventListener("click", ({target}) =>
    report("click", target.closest("[id]")?.id))</script>"""

ROWS = """<p>Signed in as Oak</p><table>
    <tr><td>Oak desk<td>12<td><button id=oak>Edit</button>
    <tr><td>Pine shelf<td>120<td><button id=pine>Edit</button><button id=drop>Delete</button>
    <tr><td>Elm chair<td>1<td></table>"""
CARDS = "".join(
    f"<div class=card><div class=part><b>{name}</b></div><div class=part>{button}</div></div>"
    for name, button in [
        ("Basic", "<button id=basic>Buy</button>"),
        ("Pro", "<button id=pro>Buy</button>"),
        ("Pro Max", "<button id=max>Buy</button><button>Trial</button>"),
    ]
)
SECTIONS = """<h2>Billing</h2><p><button id=billing>Change</button></p>
    <h2>Shipping</h2><p><button id=shipping>Change</button></p>"""
NESTED = """<ul><li>Food<ul><li>Rice <button>Remove</button></ul>
    <li>Drinks<ul><li>Tea <button id=tea>Remove</button></ul></ul>"""
PLANS = """<div class=plan><ul><li>Mail support</ul><button>Choose</button></div>
    <div class=plan><ul><li>Phone support</ul><button id=gold>Choose</button></div>"""
MAIL = """<div id=mail style="cursor:pointer;display:flex;justify-content:space-between">
    <span>Quarterly figures</span><span id=snooze>Snooze</span>
    <i id=archive title=Archive style="width:110px"></i></div>"""
MODAL = """<button>OK</button><dialog id=d><button id=inner>OK</button></dialog>
    <script>d.showModal()</script>"""

VIRTUAL_LIST = """<div id=list role=list aria-label=Orders style="height:200px;overflow:auto">
    <div id=space style="height:20000px;position:relative"></div></div><script>
    const rows = Array.from({length: 11}, () => space.appendChild(document.createElement("div")));
    function draw() {
      rows.forEach((row, index) => {
        const number = Math.floor(list.scrollTop / 20) + index;
        row.innerHTML ||= "<span></span> <button>Cancel</button>";
        row.style = `position:absolute;height:20px;top:${number * 20}px`;
        row.firstChild.textContent = `Order ${number}`;
        row.lastChild.onclick = () => report("cancelled", number);
      });
    }
    list.onscroll = draw; draw()</script>"""


@pytest.mark.parametrize(
    ("html", "target", "expected"),
    [
        ("<button>Save as</button><button id=a>Save</button>", {"text": "save"}, "a"),
        ("<h1>Log in</h1><button id=a>Log in</button>", {"text": "Log in"}, "a"),
        ("<button id=a aria-label='Add desk'>+</button>", {"text": "+"}, "a"),
        ("<p>Some <span id=a>inner words</span> here", {"text": "inner words"}, "a"),
        ("<a href=#>Go</a><button id=a>Go</button>", {"role": "button", "name": "Go"}, "a"),
        ("<button>X</button><button id=a>X</button>", {"text": "X", "nth": 1}, "a"),
        ("<p>Name</p><label>Name * <input id=a></label>", {"label": "Name"}, "a"),
        ("<button id=a>Don’t save</button>", {"text": "Don't save"}, "a"),  # noqa: RUF001
        (ROWS, {"text": "Edit", "within": "Oak"}, "oak"),
        (ROWS, {"text": "Edit", "within": "12"}, "oak"),
        (ROWS, {"text": "Edit", "within": "Pine shelf 120"}, "pine"),
        (CARDS, {"text": "Buy", "within": "Pro"}, "pro"),
        (SECTIONS, {"text": "Change", "within": "Shipping"}, "shipping"),
        (SECTIONS, {"text": "Change", "within": "Billing"}, "billing"),
        (MODAL, {"text": "OK"}, "inner"),
        (MAIL, {"role": "clickable", "name": "Quarterly figures"}, "mail"),
        (MAIL, {"text": "Snooze"}, "snooze"),
        (MAIL, {"text": "Archive"}, "archive"),
        (NESTED, {"text": "Remove", "within": "Drinks"}, "tea"),
        (PLANS, {"text": "Choose", "within": "Phone support"}, "gold"),
    ],
)
def test_a_target_finds_the_element_that_a_person_would(tabs, site, html, target, expected):
    tabs.open(site.page(html + REPORT_CLICKS)).act({"action": "click", **target})
    assert site.reports("click") == [expected]


@pytest.mark.parametrize(
    ("html", "target"),
    [
        (ROWS, {"text": "Delete", "within": "Elm chair"}),
        (ROWS, {"text": "Delete", "within": "Oak desk"}),
        (f"{ROWS}<button>Archive</button>", {"text": "Archive", "within": "Elm chair"}),
        (
            "<div><b>Basic</b> plan</div><div><b>Pro</b> <button>Buy</button></div>",
            {"text": "Buy", "within": "Basic"},
        ),
        ("<button>Don't save</button>", {"text": "Save"}),
        ("<li>a@b.example.org <button>Drop</button>", {"text": "Drop", "within": "a@b.example"}),
        (CARDS, {"text": "Trial", "within": "Basic"}),
        ("<button>Row 12</button>", {"text": "Row 1"}),
        ("<button>Unsubscribe</button>", {"text": "subscribe"}),
        ("<button hidden>Gone</button>", {"text": "Gone"}),
    ],
)
def test_a_target_never_settles_for_a_neighbour(tabs, site, html, target):
    tab = tabs.open(site.page(html + REPORT_CLICKS))
    error = tab.error("act", steps=[{"action": "click", "timeoutMs": 50, **target}])
    assert error["code"] == "target_not_found"
    assert site.reports("click") == []


def test_equal_matches_are_listed_and_none_is_clicked(tabs, site):
    tab = tabs.open(site.page(ROWS + REPORT_CLICKS))
    error = tab.error("act", steps=[{"action": "click", "text": "Edit"}])
    pine = ref_of(tab.ok("observe", query="Pine")["view"], "button Edit")
    assert error["code"] == "ambiguous_target"
    assert f"{pine} button Edit (in: Pine shelf | 120)" in error["message"]
    assert site.reports("click") == []


def test_a_ref_stays_with_its_element_as_the_page_changes(tabs, site):
    row = """<li>{0} <span>0 votes</span> <button onclick="report('vote', '{0}');
        this.previousElementSibling.textContent = ++n + ' votes'; this.textContent = 'Again'"
        >Vote</button>"""
    rows = "".join(row.format(name) for name in ["Oak", "Elm", "Ash"])
    tab = tabs.open(site.page(f"<ul id=list>{rows}</ul><script>n = 0</script>"))
    ref = ref_of(tab.ok("observe", query="Elm")["view"], "button Vote")
    tab.act({"action": "click", "ref": ref}, {"action": "click", "ref": ref})
    tab.evaluate("list.prepend(list.lastElementChild)")
    tab.act({"action": "click", "ref": ref})
    assert site.reports("vote") == ["Elm"] * 3


@pytest.mark.parametrize("change", ["b.remove()", "b.outerHTML = '<button>Go</button>'", "reload"])
def test_the_ref_of_an_element_that_is_gone_is_stale(tabs, site, change):
    tab = tabs.open(site.page(f"<button id=b>Go</button>{REPORT_CLICKS}"))
    ref = ref_of(tab.ok("observe")["view"], "button")
    tab.act({"action": "reload"}) if change == "reload" else tab.evaluate(change)
    assert ref not in tab.ok("observe")["view"].split()
    assert tab.error("click_element", id=ref)["code"] == "stale_ref"
    assert site.reports("click") == []


def test_a_ref_tells_its_tab(agent, tabs, site):
    first = tabs.open(site.page(f"<button id=first>Go</button>{REPORT_CLICKS}"))
    ref = ref_of(first.ok("observe")["view"], "button")
    tabs.open(site.page(f"<button id=second>Go</button>{REPORT_CLICKS}"))
    assert agent.ok("act", steps=[{"action": "click", "ref": ref}])["tabId"] == first.id
    assert site.reports("click") == ["first"]


def test_a_virtual_list_says_so_and_its_recycled_rows_are_stale(open_tab, site):
    tab = open_tab(site.page(VIRTUAL_LIST))
    assert "list Orders [11 rows loaded, scroll for more]" in tab.ok("observe")["view"]
    ref = ref_of(tab.ok("observe", query="Order 3")["view"], "button Cancel")
    scrolled = tab.act({"action": "scroll", "label": "Orders", "direction": "down"})
    assert "Order 15" in scrolled["delta"]
    assert tab.error("click_element", id=ref)["code"] == "stale_ref"
    tab.act({"action": "click", "text": "Cancel", "within": "Order 15"})
    assert site.reports("cancelled") == [15]


def test_a_row_that_moves_up_into_a_deleted_one_is_not_deleted_by_the_same_ref(tabs, site):
    rows = "<li><span></span> <button>Delete</button>" * 3
    tab = tabs.open(
        site.page(f"""<ul id=list>{rows}</ul><script>
        const names = ["Oak", "Elm", "Ash"];
        const draw = () => [...list.children].forEach((row, index) => {{
          if (!names[index]) return row.remove();
          row.firstChild.textContent = names[index];
          row.lastElementChild.onclick = () => (report("deleted", names.splice(index, 1)), draw());
        }});
        draw()</script>""")
    )
    click = {"action": "click", "ref": ref_of(tab.ok("observe", query="Oak")["view"], "button")}
    error = tab.error("act", steps=[click, click])
    assert (error["code"], error["step"]) == ("stale_ref", 1)
    assert site.reports("deleted") == [["Oak"]]


def test_a_partial_match_is_named_in_the_result(tabs, site):
    tab = tabs.open(site.page("<button>Remove (3)</button>"))
    assert "Remove (3)" in tab.act({"action": "click", "text": "Remove"})["matched"]
    assert "matched" not in tab.act({"action": "click", "text": "remove (3)"})


def test_rows_that_are_only_updated_keep_their_refs(tabs, site):
    rows = "".join(f"<tr><td>Build {n}<td>Queued<td><button id=b{n}>Cancel</button>" for n in "123")
    tab = tabs.open(site.page(f"<table id=t>{rows}</table>{REPORT_CLICKS}"))
    ref = ref_of(tab.ok("observe", query="Build 2")["view"], "button")
    tab.evaluate("[...t.rows].forEach((row) => row.cells[1].textContent = 'Running')")
    tab.act({"action": "click", "ref": ref})
    assert site.reports("click") == ["b2"]


def test_a_pane_that_shows_another_record_makes_its_refs_stale(tabs, site):
    pane = "<div><h2 id=h>Order 1</h2><p id=p>Oak desk</p><button>Refund</button></div>"
    tab = tabs.open(site.page(pane + REPORT_CLICKS))
    ref = ref_of(tab.ok("observe")["view"], "button")
    tab.evaluate("(h.textContent = 'Order 2', p.textContent = 'Elm chair')")
    assert tab.error("click_element", id=ref)["code"] == "stale_ref"
    assert site.reports("click") == []


def test_a_row_whose_age_goes_up_keeps_its_refs(tabs, site):
    rows = "".join(
        f"<tr><td>vor 5 Minuten<td>{name}<td><button id={name}>Öffnen</button>"
        for name in ["Eiche", "Ulme"]
    )
    tab = tabs.open(site.page(f"<table id=t>{rows}</table>{REPORT_CLICKS}"))
    ref = ref_of(tab.ok("observe", query="Ulme")["view"], "button")
    tab.evaluate("[...t.rows].forEach((row) => row.cells[0].textContent = 'vor 6 Minuten')")
    tab.act({"action": "click", "ref": ref})
    assert site.reports("click") == ["Ulme"]


def test_a_row_is_never_taken_by_a_part_of_a_word_or_number(tabs, site):
    names = ["bug-triage", "1,100", "Not paid", "Anna-Lena", "Ben Okri"]
    row = "<tr><td>{0}<td><button onclick=\"report('deleted', '{0}')\">Delete</button>"
    tab = tabs.open(site.page(f"<table>{''.join(map(row.format, names))}</table>"))
    for part in ["bug", "100", "Paid", "Lena"]:
        steps = [{"action": "click", "text": "Delete", "within": part, "timeoutMs": 0}]
        assert tab.error("act", steps=steps)["code"] == "target_not_found"
    done = tab.act({"action": "click", "text": "Delete", "within": "Ben"})
    assert (site.reports("deleted"), done["matched"]) == (["Ben Okri"], 'within "Ben Okri"')
