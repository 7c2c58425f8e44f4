"""Controls go by the names that a person would say, and each printed name works as a target."""

import re

import pytest

from tests.support.named_pages import named_page
from tests.support.steps import click, failure, step
from tests.support.views import all_pages, without_refs

pytestmark = pytest.mark.reuse_tab

LINE = re.compile(
    r"(?P<ref>e\d+) (?P<role>button|link|clickable|icon|checkbox|textbox|group) (?P<name>.+?)"
    r"( \[[a-z, ]+\])*( \(in: (?P<within>.+?)\))?( \(nth: (?P<nth>\d+)\))?"
)
CLIP = "<style>.clip::before { content: '\\1F4CE'; float: left; width: 20px; height: 20px }</style>"


def controls_of(tab):
    return without_refs(tab.ok("observe", mode="controls")["view"])


def test_a_visible_label_beats_a_placeholder_which_still_works(site, tabs):
    page = """<div><label>Description</label>
        <textarea id=a placeholder="Add details..."></textarea></div>
      <div style="display: flex">
        <div><label for=gone>Start</label><input placeholder=YYYY-MM-DD></div>
        <div><div>End</div><input id=b placeholder=YYYY-MM-DD></div></div>
      <table><tr><td>Town<td><input placeholder="e.g. Leeds"></table>"""
    tab = tabs.open(site.page(page))
    assert controls_of(tab) == [
        f"textbox {name}" for name in ("Description", "Start", "End", "Town")
    ]
    tab.act(step("fill", fields=[["Add details...", "Rent"], ["End", "2027-03-01"]]))
    assert tab.evaluate("[a.value, b.value]") == ["Rent", "2027-03-01"]


def test_a_title_a_link_or_a_sign_is_no_label(site, tabs):
    page = """<div><h3>Sign in</h3><input placeholder=Email></div>
      <form><p>Welcome back</p><input placeholder=User><button>Go</button></form>
      <nav><a href=/>Home</a><input placeholder=Search></nav>
      <div><span>€</span><input placeholder=Price></div>
      <div><p>We never share it.</p><input placeholder=Phone></div>"""
    fields = [line for line in controls_of(tabs.open(site.page(page))) if "textbox" in line]
    assert fields == [f"textbox {name}" for name in ("Email", "User", "Search", "Price", "Phone")]


def test_a_section_or_a_row_beats_an_id(site, tabs):
    page = """<nav><a href=#b>Body</a></nav>
      <section aria-labelledby=h><h2 id=h onclick=0 style="cursor: pointer">Body</h2>
        <div><button>Bold</button>
          <div id=x1 contenteditable role=textbox style="height: 2em"></div></div>
      </section>
      <table><tr><td>Oak desk<td><button>Copy</button>
        <td><input id=x2 type=checkbox></table>
      <p><input id=x3> <label>Nickname</label></p>
      <div><span>Dark mode</span>
        <button class=x4 aria-pressed=false style="height: 20px"></button></div>"""
    tab = tabs.open(site.page(page))
    named = {"textbox Body", "checkbox Oak desk", "textbox Nickname", "button Dark mode"}
    assert named <= set(controls_of(tab))
    tab.act(step("fill", label="Body", value="Hello"))
    assert tab.evaluate("x1.textContent") == "Hello"


def test_an_icon_with_a_title_is_seen_and_can_be_clicked(site, tabs):
    page = f"""{CLIP}<table onclick="report('hit', event.target.closest('td').id)">
      <tr><td>Rent<td id=file style="width: 200px"><span class=clip title="Has a file"></span>
        <td id=flag><span onclick=0><span class=clip title="Flag it"></span></span>
      <tr><td>Lunch<td id=lock>
        <svg width=16 height=16><title>Locked</title><path d="M0 0h16v16"/></svg>
        <td><span title="Draws nothing"></span>
          <span title="Unseen" class=clip style="opacity: 0"></span>
      </table>"""
    tab = tabs.open(site.page(page))
    for mode in ("outline", "text"):
        view = tab.ok("observe", mode=mode)["view"]
        assert re.search(r"Rent \| !?\[Has a file\]", view) and "[Locked]" in view
        assert "Draws nothing" not in view and "Unseen" not in view
    tab.act(click("Flag it"), click("Has a file", within="Rent"), click("Locked"))
    assert site.reports("hit") == ["flag", "file", "lock"]


def test_a_clickable_row_shows_its_icon_and_is_hovered_for_its_action(site, tabs):
    page = f"""{CLIP}<style>tr:not(.over) .flag::before {{ content: none }}</style><table>
      <tr onclick=0 onmouseover="this.className = 'over'"><td>Rent
        <td width=30><span class=clip title="Has a file"></span>
        <td width=30><span class="clip flag" title="Flag it" onclick="report('hit', 1)"></span>
      </table>"""
    tab = tabs.open(site.page(page))
    assert "row Rent [Has a file]" in controls_of(tab)
    tab.act(click("Flag it", within="Rent"))
    assert site.reports("hit") == [1]


def test_a_button_or_a_header_beats_the_field_of_its_name(site, tabs):
    page = """<input aria-label=Search><button onclick="report('hit', 'button')">Search</button>
      <table><tr><th>Name<th onclick="report('hit', 'header')">Rush
        <tr><td>Ash<td><input type=checkbox><tr><td>Elm<td><input type=checkbox></table>"""
    tabs.open(site.page(page)).act(click("Search"), click("Rush"))
    assert site.reports("hit") == ["button", "header"]


def test_the_fields_of_a_row_go_by_its_header_and_a_link_keeps_its_name(site, tabs):
    page = """<table><tr><th>Code<td><select id=how><option>as is<option>upper</select>
      <td><textarea id=what></textarea></table>
      <p><input type=checkbox> <a href=# onclick="report('hit', 'link')">edit</a></p>"""
    tab = tabs.open(site.page(page))
    choice = step("select", label="Code", values=["upper"])
    tab.act(step("fill", fields=[["Code", "K-1"]]), choice, click("edit"))
    assert tab.evaluate("[how.value, what.value]") == ["upper", "K-1"]
    assert site.reports("hit") == ["link"]
    assert failure(tab, step("fill", label="Code", value="as is"))["code"] == "ambiguous_target"


def test_a_labels_own_link_and_a_files_size_may_be_left_out(site, tabs):
    page = """<div><label>Due <a onclick=0>Clear</a></label><input id=a></div>
      <div><label for=b>User <a href=/>Forgot it?</a></label><input id=b></div>
      <p><a href=# onclick="report('hit', 'file')"><span>a.pdf</span> <span>(~5 KB)</span></a>
      <p><a href=#><span>Alerts</span> <span>(off)</span></a>"""
    tab = tabs.open(site.page(page))
    tab.act(step("fill", fields=[["Due", "1"], ["User", "2"]]), click("a.pdf"))
    assert (tab.evaluate("a.value + b.value"), site.reports("hit")) == ("12", ["file"])
    assert failure(tab, click("Alerts", timeoutMs=0))["code"] == "target_not_found"


def test_the_name_of_a_form_is_nothing_to_click(site, tabs):
    tab = tabs.open(site.page("<form aria-label=Checkout><button>Pay</button></form>"))
    assert failure(tab, click("Checkout", timeoutMs=0))["code"] == "target_not_found"
    assert "Pay" in tab.act(step("read", "Checkout"))["reads"][0]


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 24))]
)
def test_each_printed_name_works_as_a_target(site, tabs, seed):
    tab = tabs.open(site.page(named_page(seed)), background=True)
    view = "\n".join(
        all_pages(tab, mode="controls" if seed % 3 == 2 else "outline", maxTokens=9000)
    )
    lines = [found for line in view.splitlines() if (found := LINE.fullmatch(line))]
    # Only an icon may have to give way to a control of its name, and then says so.
    assert not re.search(r"^e\d+ (?!icon).*use its ref", view, re.M)
    lines = [line for line in lines if "use its ref" not in line[0]]
    assert len(lines) > 5
    # A line that stands for many says so, and names none of them.
    for line in (line for line in lines if "pick one by" not in line[0]):
        ref, role, name, within, nth = line.group("ref", "role", "name", "within", "nth")
        hint = {"within": within, "nth": nth and int(nth), "timeoutMs": 1000}
        if role == "textbox":
            tab.act(step("fill", label=name, value=ref, **hint))
            assert tab.act(step("read", ref=ref))["reads"] == [ref], line[0]
            tab.act(step("fill", ref=ref, value=""))
        elif name.startswith("March"):
            tab.act(*(step("drag", "Card", to=to) for to in (ref, name)))
            assert_same_element(tab, line)
        elif role != "group":
            named = click(label=name, **hint) if role == "checkbox" else click(name, **hint)
            tab.act(click(ref=ref), named)
            assert_same_element(tab, line)


def assert_same_element(tab, line):
    by_ref, by_name = tab.evaluate("seen.splice(0)")
    assert by_ref == by_name, line[0]


def test_an_icon_is_named_neither_after_a_link_nor_after_its_looks(site, tabs):
    icon = "cursor:pointer;display:inline-block;width:14px;height:14px;background:#888"
    tab = tabs.open(
        site.page(
            f"<style>i {{ {icon} }}</style>"
            "<p><a href=# onclick=\"report('sorted', 1)\">Amount</a> <i></i></p>"
            '<div><i class="p-1 hover:opacity-50 transition-opacity"></i></div>'
        )
    )
    view = tab.ok("observe")["view"]
    assert "clickable Amount" not in view and "opacity" not in view
    tab.act({"action": "click", "text": "Amount"})
    assert site.reports("sorted") == [1]


def test_a_field_goes_by_the_headers_above_it_whatever_spans(site, tabs):
    def fields(row):
        return "".join(f"<td><input size=3 id={row}{n}>" for n in range(4))

    page = f"""<table><thead><tr><th rowspan=2>Region<th rowspan=2>Item
        <th colspan=2>2026<th colspan=2>2027<tr><th>Qty<th>Price<th>Qty<th>Price<tbody>
        <tr><td rowspan=2>North<td>Oak{fields("oak")}<tr><td>Elm{fields("elm")}</table>"""
    tab = tabs.open(site.page(page))
    step = {"action": "fill", "within": "Elm", "value": "7", "timeoutMs": 300}
    assert tab.error("act", steps=[step | {"label": "Price"}])["code"] == "ambiguous_target"
    tab.error("act", steps=[step | {"label": "2027"}])
    tab.act(step | {"label": "2027 / Qty"})
    filled = "[...document.querySelectorAll('input')].filter((at) => at.value).map((at) => at.id)"
    assert tab.evaluate(filled) == ["elm2"]


def test_an_editor_goes_by_the_label_of_the_text_area_that_it_replaced(site, tabs):
    def editor(name):
        return f"""<label for=of{name}>{name}</label><textarea id=of{name} hidden></textarea>
            <div><div><button>Bold</button></div><div><div contenteditable role=textbox id={name}
            aria-label="Editing area">old</div></div></div>"""

    tab = tabs.open(site.page(editor("Summary") + editor("Article")))
    tab.act({"action": "fill", "label": "Article", "value": "new"})
    assert tab.evaluate("[Summary.innerText, Article.innerText]") == ["old", "new"]
