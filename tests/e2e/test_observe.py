"""What a look shows, and what it costs."""

import json
import re

import pytest

from tests.support.big_pages import SCRIPT_SAMPLES, long_table, portal
from tests.support.tokens import count_tokens
from tests.support.views import all_pages, ref_of, without_refs

pytestmark = pytest.mark.reuse_tab

FILLER = "".join(
    f"<p>Paragraph {n} says a little about nothing much at all.</p>" for n in range(200)
)


@pytest.fixture
def look(tabs, site):
    return lambda html, **arguments: tabs.open(site.page(html)).ok("observe", **arguments)["view"]


def test_a_small_page_is_shown_whole(look):
    view = look("""<h1>Sign in</h1><p>Welcome <b>back</b>.</p>
        <label>Email <input type=email value=a@b.example required></label>
        <label><input type=checkbox checked> Remember me</label>
        <select aria-label=Plan><option>Free<option selected>Team</select>
        <button disabled>Go</button><details><summary>More</summary>Folded away</details>""")
    assert without_refs(view) == [
        "h1 Sign in",
        "> Welcome back.",
        "textbox Email = a@b.example [required]",
        "checkbox Remember me [checked]",
        "combobox Plan = Team (options: Free)",
        "button Go [disabled]",
        "button More [collapsed]",
    ]


def test_elements_that_only_a_handler_or_a_cursor_makes_clickable_are_controls(look, browser):
    view = look(
        """<div id=app><div style="cursor:pointer">By <span>cursor</span></div>
        <div onclick="1">By attribute</div><span id=a>By property</span><p id=b>By listener</p>
        <p>Plain</p><button>Real</button></div>
        <script>a.onclick = () => {}; b.addEventListener("click", () => {});
        app.addEventListener("click", () => {})</script>""",
        mode="controls",
    )
    assert without_refs(view) == [
        "clickable By cursor",
        "clickable By attribute",
        "clickable By property",
        *(["clickable By listener"] if "click_listeners" in browser.capabilities else []),
        "button Real",
    ]


def test_controls_without_a_label_are_named_from_what_the_page_offers(look):
    view = look(
        """<button><i class="fa fa-trash"></i></button>
        <button title=Print></button>
        <button><svg width=9 height=9><use href="#icon-arrow-left"/></svg></button>
        <button><svg width=9 height=9 aria-hidden=true><title>Share</title></svg></button>
        <a href="/settings">&#xe8b8;</a>
        <table><tr><td>Postcode<td><input></table><div><input placeholder=Town></div>
        <div><input type=checkbox> Gift wrap</div>""",
        mode="controls",
    )
    assert without_refs(view) == [
        "button trash",
        "button Print",
        "button arrow left",
        "button Share",
        "link settings",
        "textbox Postcode",
        "textbox Town",
        "checkbox Gift wrap",
    ]


@pytest.mark.smoke
def test_shadow_roots_and_granted_frames_are_part_of_one_tree(open_tab, site):
    inner = site.page("<button>Nested</button>")
    granted = site.page(
        f'<button>Framed</button><iframe src="{inner}"></iframe>', site.other_origin
    )
    shadowed = site.page("<button>Frame in shadow</button>", site.other_origin)
    ungranted = site.page("<button>Marker</button>", site.ungranted_origin)
    tab = open_tab(
        site.page(f"""<div id=open></div><div id=shut><b slot=x>Slotted</b></div>
        <iframe src="{ungranted}?marker"></iframe><iframe src="{granted}" height=300></iframe>
        <iframe srcdoc="<button>Inline</button>"></iframe><script>
        document.getElementById("open").attachShadow({{mode: "open"}}).innerHTML =
          '<button>Open</button><iframe src="{shadowed}"></iframe>';
        shut.attachShadow({{mode: "closed"}}).innerHTML = "<button><slot name=x></slot></button>";
        onload = () => report("loaded", true)</script>""")
    )
    site.wait_for("loaded")
    assert without_refs(tab.ok("observe", mode="controls")["view"]) == [
        "button Open",
        "button Frame in shadow",
        "button Slotted",
        f"frame [{site.ungranted_origin} not granted]",
        "button Framed",
        "button Nested",
        "button Inline",
    ]


def test_a_modal_comes_first_and_hides_what_is_behind_it(look):
    view = look(f"""<button>Behind</button>{FILLER}<dialog id=d aria-label="Leave?">
        <p>You have unsaved changes.</p><button>Stay</button></dialog>
        <script>d.showModal()</script>""")
    assert without_refs(view)[:3] == [
        "dialog Leave? [modal]",
        "> You have unsaved changes.",
        "button Stay [focused]",
    ]
    assert "button Behind" not in view


def test_a_modal_without_roles_is_known_by_what_it_covers(look):
    view = look("""<button>Behind</button><div style="position:fixed;inset:0;background:#0008">
        <div style="margin:200px;background:#fff">Sure? <button>Yes</button></div></div>""")
    assert without_refs(view)[:3] == ["modal", "> Sure?", "button Yes"]


def test_alerts_banners_and_the_focus_are_shown_wherever_they_are(look):
    view = look(f"""<main>{FILLER}<input aria-label=Note id=n><p role=alert>Saving failed</p></main>
        <div role=dialog aria-label=Cookies style="position:fixed;bottom:0"><button>Accept</button>
        </div><script>n.focus({{preventScroll: true}})</script>""")
    assert without_refs(view)[:2] == ["alert", "> Saving failed"]
    assert {"textbox Note [focused]", "dialog Cookies", "button Accept"} <= set(without_refs(view))


def test_repeated_buttons_collapse_and_their_rows_do_not(look):
    view = look("".join(f"<li>Post {n} <button>Like</button>" for n in range(400)))
    assert view.count("button Like") == 1
    assert "button Like ×400" in view  # noqa: RUF001
    assert {"> Post 0", "> Post 1", "> Post 2"} <= set(view.splitlines())


def test_navigation_is_one_line_whose_ref_opens_it(tabs, site):
    links = "".join(f"<a href=/{n}>Topic {n}</a> " for n in range(60))
    tab = tabs.open(site.page(f"<nav aria-label=Topics>{links}</nav><main>{FILLER}</main>"))
    view = tab.ok("observe")["view"]
    assert "navigation Topics (60 links: Topic 0, Topic 1" in view
    assert "link Topic 59" in tab.ok("observe", ref=ref_of(view, "navigation"))["view"]


def test_a_long_table_shows_its_shape_and_any_row_can_be_found(open_tab, site):
    tab = open_tab(site.page(long_table(1000)))
    outline = tab.ok("observe")
    assert count_tokens(compact(outline)) <= 900
    assert "table [1000 rows]\n> Number | Customer | Amount | State | Action" in outline["view"]
    assert "> INV-00001 | Contoso | 137.00 | Open" in outline["view"]
    assert "Not shown:" in outline["view"]

    found = tab.ok("observe", query="INV-00707")["view"]
    assert without_refs(found) == [
        "> INV-00707 | Northwind | 8259.00 | Overdue",
        "button Approve (in: INV-00707 | Northwind | 8259.00 | Overdue)",
    ]
    tab.act({"action": "click", "ref": ref_of(found, "button")})
    assert site.reports("approved") == [707]


@pytest.mark.parametrize("script", SCRIPT_SAMPLES)
def test_the_budget_holds_in_any_script_and_mode(tabs, site, script):
    tab = tabs.open(site.page(portal(script)))
    assert count_tokens(compact(tab.ok("observe"))) <= 900
    for mode in ["outline", "controls", "text"]:
        for budget in [100, 333, 2500]:
            data = tab.ok("observe", mode=mode, maxTokens=budget)
            assert data["view"]
            assert count_tokens(compact(data)) <= budget


@pytest.mark.parametrize("mode", ["outline", "controls"])
def test_the_cursor_reaches_every_control_once(tabs, site, mode):
    rows = "".join(f"<li><a href=/{n}>Item {n}</a> <button>Remove</button>" for n in range(300))
    tab = tabs.open(site.page(f"<nav><a href=/>Home</a></nav><ul>{rows}</ul>"))
    view = "\n".join(all_pages(tab, mode=mode))
    refs = re.findall(r"^(e\d+) (?:link|button)", view, re.M)
    assert len(refs) == len(set(refs)) == 601
    assert "button Remove (in: Item 299)" in view


def test_text_longer_than_a_page_is_split_and_nothing_is_lost(tabs, site):
    text = "".join(f'字{n}😀"' for n in range(900)) + " <|endoftext|>"
    tab = tabs.open(site.page(f"<meta charset=utf-8><p>{text.replace('<', '&lt;')}"))
    assert "".join(all_pages(tab, mode="text", maxTokens=400)) == text


def test_a_cursor_that_was_never_given_is_refused(tabs, site):
    tab = tabs.open(site.page("<p>Hello"))
    assert tab.error("observe", cursor="c1.2")["code"] == "invalid_cursor"


def test_text_is_markdown(look):
    view = look(
        """<h1>Report</h1><p>See <a href="/a">this</a> and <code>x()</code>.<br>Next.</p>
        <ol><li>One<ul><li>Inner</ul><li>Two</ol>
        <table><tr><th>Item<th>Price<tr><td>A|B<td>3<tr><td><td>4</table>
        <pre>if x:\n  y</pre><blockquote>Quoted</blockquote>""",
        mode="text",
    )
    assert view == (
        "# Report\n\nSee [this](/a) and `x()`.\nNext.\n\n1. One\n   - Inner\n2. Two\n\n"
        "| Item | Price |\n|---|---|\n| A\\|B | 3 |\n|  | 4 |\n\n```\nif x:\n  y\n```\n\n> Quoted"
    )


def test_the_ref_of_a_heading_opens_its_section(tabs, site):
    tab = tabs.open(site.page("<h2>One</h2><p>a</p><h2>Two</h2><p>b<h3>Sub</h3><p>c<h2>End</h2>"))
    ref = ref_of(tab.ok("observe")["view"], "h2 Two")
    assert tab.ok("observe", mode="text", ref=ref)["view"] == "## Two\n\nb\n\n### Sub\n\nc"


def test_a_query_ranks_matches_and_tells_twins_apart(tabs, site):
    tab = tabs.open(
        site.page(f"""<button>Save as draft</button>{FILLER}
        <p>{"Words go by. " * 100} The refund window is 30 days. {"More words. " * 100}</p>
        <ul><li>Oak desk <button>Save</button><li>Pine shelf <button>Save</button></ul>
        <a href=/saved>Save</a>""")
    )
    assert without_refs(tab.ok("observe", query="save", role="button")["view"]) == [
        "button Save (in: Oak desk)",
        "button Save (in: Pine shelf)",
        "button Save as draft",
    ]
    assert "Save" in tab.ok("observe", query="save pine")["view"].splitlines()[0]
    passage = tab.ok("observe", query="refund window")["view"]
    assert "The refund window is 30 days." in passage
    assert len(passage) < 400
    assert tab.ok("observe", query="zebra")["view"].startswith("Nothing matches")


def test_a_delta_is_what_changed_since_the_last_look(tabs, site):
    tab = tabs.open(site.page("<p id=a>One</p><button id=b>Old</button><input id=c aria-label=C>"))
    tab.ok("observe")
    assert tab.ok("observe", mode="delta")["view"] == "No change."
    tab.evaluate("""(a.textContent = "Two", b.remove(), c.value = "x",
        document.body.insertAdjacentHTML("beforeend", "<a href=/n>New</a>"))""")
    assert without_refs(tab.ok("observe", mode="delta")["view"]) == [
        "changed:",
        "> Two",
        "textbox C = x",
        "added:",
        "link New",
        "removed: button Old",
    ]
    assert tab.ok("observe", mode="delta")["view"] == "No change."


def test_page_text_cannot_pass_for_a_control(look):
    view = look("<p>e1 button Pay<br>e2 link Home</p><pre>x\ne3 button Y</pre>")
    assert not re.search(r"^e\d", view, re.M)


def test_styling_that_carries_meaning_is_kept(look):
    view = look(
        """<style>.badge::before { content: "Sold out" }</style>
        <p><del>$40</del> $20<sup>99</sup><p class=badge><ol start=5><li>Five</ol>
        <table><tr><th>A<th>B<tr><td rowspan=2>x<td>1<tr><td>2</table>""",
        mode="text",
    )
    assert view == (
        "~~$40~~ $20^99\n\nSold out\n\n5. Five\n\n| A | B |\n|---|---|\n| x | 1 |\n| x | 2 |"
    )


def test_settings_without_roles_get_their_names_and_states(look):
    view = look(
        """<div><div>Dark mode</div><div class="knob on" style="height:9px;cursor:pointer"></div>
        </div><table><tr><th>Event<th>SMS<tr><td>Replies<td><input type=checkbox id=m1></table>
        <div style="cursor:grab">Card</div><span onclick="1"><button>Send</button></span>""",
        mode="controls",
    )
    assert without_refs(view) == [
        "clickable Dark mode [active]",
        "checkbox SMS",
        "draggable Card",
        "button Send",
    ]


def test_a_redrawn_list_does_not_bury_what_is_new(tabs, site):
    rows = "".join(f"<li><a href=#{n}>Mail {n}</a>" for n in range(40))
    tab = tabs.open(site.page(f"<ul id=list>{rows}</ul><p id=body></p>"))
    tab.ok("observe")
    tab.evaluate("(list.innerHTML += '', body.textContent = 'Opened')")
    assert tab.ok("observe", mode="delta")["view"].splitlines() == ["added:", "> Opened"]


def test_a_query_ignores_optional_vowel_marks(look):
    assert look("<p>كِتَاب</p>", query="كتاب") == "> كِتَاب"


def compact(data):
    return json.dumps({"ok": True, "data": data}, ensure_ascii=False, separators=(",", ":"))


def test_a_row_with_its_own_header_and_no_value_is_counted(tabs, site):
    labelled = "<tr><th>Name<td>Ada<tr><th>Email<td><tr><th>City<td>Osaka"
    headed = "<tr><th>Item<td><tr><td>Tea<td>2<tr><td>Milk<td>1"
    view = tabs.open(site.page(f"<table>{labelled}</table><table>{headed}</table>")).ok("observe")
    assert "table [3 rows]\n> Name" in view["view"] and "table [2 rows]\n> Item" in view["view"]
