"""What the result of `act` shows of the page: the content first, and nothing twice."""

import re

import pytest

from tests.support.views import ref_of, without_refs

OMITTED = "Repeated header and menu items omitted."
WORDS = {
    "en": ["Start", "Orders", "Parcels", "Billing", "People", "Reports", "Imports", "Account"],
    "ja": ["ホーム", "注文", "荷物", "請求", "担当者", "報告", "取込", "口座"],
}
FILLER = "".join(f"<p>Clause {n} says how parcels of this kind are handled." for n in range(40))


def click(text, **more):
    return {"action": "click", "text": text, **more}


def go(url):
    return {"action": "navigate", "url": url}


def layout(content, has_landmarks, names=WORDS["en"]):
    """A header with a search box, a long menu, the content and a footer."""
    header, nav, main, footer = (
        ["header", "nav", "main", "footer"] if has_landmarks else ["div"] * 4
    )
    items = "".join(
        f"<li><a href=#{n} onclick='report(\"menu\", {n})'>{name}</a>"
        for n, name in enumerate(names)
    )
    return f"""<!doctype html><meta charset=utf-8><style>li {{ display: inline }}</style>
        <{header} class=top><b>Depot</b> <input aria-label=Lookup>
        <button>Sign out</button></{header}>
        <{nav} class=side><ul>{items}</ul></{nav}><{main} id=content>{content}</{main}>
        <{footer} class=end><a href=/terms>Terms</a> <a href=/press>Press</a></{footer}>"""


def orders(count=30):
    rows = "".join(
        f"<div class=order><input type=checkbox> <a href=/o/{n}>Order {n} for the harbour</a>"
        f"<div>placed in week {n}</div></div>"
        for n in range(count)
    )
    return f"<h2>Open orders</h2><a href=/new>New order</a><div>{rows}</div>"


FORM = f"""<h2>Send a parcel</h2><form>{FILLER}<p><label>Recipient <input></label>
    <p><label>Note <textarea></textarea></label><p><button>Dispatch</button></form>"""


@pytest.mark.parametrize(("has_landmarks", "language"), [(True, "en"), (False, "ja")])
def test_the_next_page_of_a_site_leaves_out_the_menus(tabs, site, has_landmarks, language):
    names = WORDS[language]
    tab = tabs.open(site.page("<p>Elsewhere", origin=site.other_origin))
    first = tab.act(go(site.page(layout(orders(), has_landmarks, names))))["delta"]
    assert all(name in first for name in names)
    assert first.index("Order 0 for") < first.index("Order 3 for") < first.index(names[0])
    assert "link New order" in first
    assert OMITTED not in first

    second = tab.act(go(site.page(layout(FORM, has_landmarks, names))))["delta"]
    assert {"textbox Recipient", "textbox Note", "button Dispatch", OMITTED} <= set(
        without_refs(second)
    )
    assert not [name for name in [*names, "Lookup", "Sign out", "Terms"] if name in second]
    assert all(name in tab.ok("observe")["view"] for name in names)
    tab.act(click(names[3]))
    assert site.reports("menu") == [3]


@pytest.mark.parametrize("redraws", ["content", "document.body"])
def test_a_change_of_route_is_a_new_page(tabs, site, redraws):
    html = FORM if redraws == "content" else layout(FORM, False)
    tab = tabs.open(site.page(layout(orders(3) + "<button id=next>Compose</button>", False)))
    route = f"history.pushState(0, '', '/send'), {redraws}.innerHTML = {html!r}"
    tab.evaluate(f"void (next.onclick = () => ({route}))")
    tab.ok("observe")
    delta = tab.act(click("Compose"))["delta"]
    assert {"h2 Send a parcel", "button Dispatch", OMITTED} <= set(without_refs(delta))
    assert "Billing" not in delta


@pytest.mark.parametrize(
    ("content", "button"),
    [
        ("{}<div style=cursor:pointer onclick=0>Buchen</div>", "clickable Buchen"),
        (
            "<form>{}<input type=submit value=Buchen> <button>Zurück</button></form>",
            "button Buchen",
        ),
    ],
)
def test_the_main_form_wins_over_those_of_the_header_and_footer(tabs, site, content, button):
    fields = "".join(f"<div><label>Posten {n} <input></label></div>" for n in range(30))
    page = layout("<h2>Beleg</h2>" + content.format(fields), False)
    tab = tabs.open(site.page("<p>Elsewhere", origin=site.other_origin))
    delta = tab.act(go(site.page(f"{page}<div><input aria-label=Post><button>Abo</button>")))[
        "delta"
    ]
    assert {"textbox Posten 0", button} <= set(without_refs(delta))
    assert "Abo" not in delta


def test_a_list_beside_the_record_that_it_opened_is_not_repeated(tabs, site):
    rows = "".join(f"<li onclick=show({n})><b>Sender {n}</b><p>About lot {n}" for n in range(15))
    tab = tabs.open(
        site.page(f"""<ul style=cursor:pointer>{rows}</ul><div id=pane><h2>Mail</h2><p>None</div>
        <script>const show = (n) => {{ location.hash = `/mail/${{n}}`; pane.innerHTML =
            `<h2>Lot ${{n}}</h2><p>Body ${{n}}<p><textarea></textarea><button>Reply</button>` }}
        </script>""")
    )
    tab.ok("observe")
    delta = tab.act(click("Sender 3"))["delta"]
    assert {"h2 Lot 3", "> Body 3", "button Reply"} <= set(without_refs(delta))
    assert "Sender 4" not in delta


def test_another_site_with_the_same_menu_shows_it(tabs, site):
    tab = tabs.open(site.page(layout(orders(), True)))
    tab.ok("observe")
    delta = tab.act(go(site.page(layout(FORM, True), origin=site.other_origin)))["delta"]
    assert "Billing" in delta
    assert OMITTED not in delta


def test_a_value_that_the_last_record_had_too_is_shown(tabs, site):
    def record(number):
        fields = f"<dt>Weight<dd>{number} kg<dt>State<dd>Held at customs"
        return site.page(layout(f"<h2>Parcel {number}</h2><dl>{fields}</dl>", False))

    tab = tabs.open(record(7))
    tab.ok("observe")
    delta = tab.act(go(record(8)))["delta"]
    assert "Held at customs" in delta
    assert "Terms" not in delta


@pytest.mark.parametrize(
    "box",
    [
        "<div style='position:fixed;inset:0;background:#0008'><div style=background:#fff>",
        "<div role=menu style='position:absolute;top:90px'><div>",
        "<div style='position:absolute;top:90px'><div>",
    ],
    ids=["modal", "menu", "plain"],
)
def test_what_opens_is_whole_though_the_page_had_its_words(tabs, site, box):
    tab = tabs.open(
        site.page(f"""<div id=app></div><script>
        const pick = (text) => `<div style="cursor:pointer" onclick=0>${{text}}</div>`;
        const popup = `{box}<h2>Aussehen</h2>${{pick("Dunkel")}}<p>Gilt sofort</p>
            <button>Sichern</button></div></div>`;
        const draw = (isOpen) => app.innerHTML = `<button onclick="draw(true)">Optionen</button>`
            + (isOpen ? popup : "") + pick(isOpen ? "Hell" : "Dunkel") + "<p>Ende</p>"
            + "<button>Sichern</button>" + "<button>Werkzeug</button>".repeat(12);
        draw(false)</script>""")
    )
    tab.ok("observe")
    result = tab.act(click("Optionen"))
    added = result["delta"].split("added:\n")[1]
    assert re.search(r"h2 Aussehen\ne\d+ clickable Dunkel\n(> .*\n)?e\d+ button Sichern", added)
    assert "Gilt sofort" in added


def test_a_long_dialog_is_whole_and_its_end_is_one_word(tabs, site):
    fields = "".join(f"<label>Limit for depot {n} <input size=2></label>" for n in range(55))
    tab = tabs.open(
        site.page(f"""<button onclick=d.showModal()>Limits</button>
        <dialog id=d>{fields}<button onclick=d.close()>Apply</button></dialog>""")
    )
    opened = tab.act(click("Limits"))
    assert len(re.findall(r"textbox Limit for depot \d+", opened["delta"])) == 55
    assert "button Apply" in opened["delta"]
    assert tab.act(click("Apply"))["delta"] == "removed: dialog [modal]"


@pytest.mark.parametrize(
    ("menu", "item", "row"),
    [
        ("nav", "<div class=go onclick=0>{}</div>", "<div class=go onclick=0>{}</div>"),
        ("div", "<button>{}</button>", "<a href=/m style=display:block>{}</a>"),
        ("aside", "<a href=/x>{}</a><br>", "<div class=mail>{}</div>"),
    ],
)
def test_a_small_outline_has_the_whole_menu_and_each_row_once(tabs, site, menu, item, row):
    names = [*WORDS["en"], "Archive", "Drafts", "Labels", "Rules"]
    text = "the parcel that you sent to the harbour office last week has still not been signed for"
    rows = "".join(
        row.format(f"<div>Sender {n}.</div><div>Re {n}: {text}, so please call</div><div>May</div>")
        for n in range(25)
    )
    tab = tabs.open(
        site.page(f"""<style>.go {{ cursor: pointer }}</style><div style=display:flex>
        <{menu}>{"".join(map(item.format, names))}</{menu}><section>{rows}</section></div>""")
    )
    view = tab.ok("observe", maxTokens=250)["view"]
    assert [name for name in names if name not in view] == []
    assert view.count("Sender 0.") == view.count("Re 0:") == 1


def test_a_long_card_is_printed_once(tabs, site):
    words = " ".join(f"w{n}x" for n in range(90))
    tab = tabs.open(site.page(f"<a href=/c style=display:block><h3>Oak desk</h3><p>{words}</a>"))
    view = tab.ok("observe")["view"]
    assert view.count("Oak desk") == 1
    shown = re.findall(r"w\d+x", view)
    assert shown == words.split()


def test_a_box_around_a_button_is_not_a_second_button(tabs, site):
    tab = tabs.open(
        site.page("<div style=cursor:pointer><button>Watch</button><a href=/w>3</a></div>")
    )
    assert without_refs(tab.ok("observe")["view"]) == ["button Watch", "link 3"]


def test_what_was_read_is_not_in_the_delta(tabs, site):
    tab = tabs.open(site.page("<p>Start"))
    result = tab.act(go(site.page(f"<title>Send</title><main>{FORM}</main>")), {"action": "read"})
    assert "Clause 0 says" in result["reads"][0]
    assert result["delta"] == "New page: Send"


def test_a_change_outside_what_was_read_is_in_the_delta(tabs, site):
    tab = tabs.open(
        site.page("""<button onclick="out.innerHTML = '<h2>Sum</h2><input aria-label=Net>';
        side.innerHTML = '<button>Undo</button>'">Add</button><main id=out>.</main><p id=side>""")
    )
    result = tab.act(click("Add"), {"action": "read"})
    assert "Sum" in result["reads"][0]
    assert "button Undo" in result["delta"]
    assert "Sum" not in result["delta"]


def test_the_page_after_a_form_starts_with_its_answer(tabs, site):
    answer = f"<h2>Colis</h2><p>Rien ne fut gardé.</p>{orders()}"
    url = site.page(layout(answer, False))
    form = f"<form action={url}><input aria-label=Poids><button>Garder</button></form>"
    tab = tabs.open(site.page(layout(form, False)))
    tab.ok("observe")
    lines = tab.act(click("Garder"))["delta"].splitlines()
    assert (lines[1], lines[-1]) == ("> Rien ne fut gardé.", OMITTED)


def test_a_toast_that_takes_clicks_is_told_once(tabs, site):
    tab = tabs.open(
        site.page("""<div id=out role=status></div><button onclick="this.disabled = true;
        out.innerHTML = '<div style=cursor:pointer>Marked as read.</div>'">Mark</button>""")
    )
    result = tab.act(click("Mark"))
    assert result["effects"]["toasts"] == ["Marked as read."]
    assert "Marked as read" not in result["delta"]


def test_a_query_takes_the_place_of_the_delta(tabs, site):
    tab = tabs.open(site.page("<p>Start"))
    steps = [go(site.page("<title>Orders</title>" + layout(orders(), True)))]
    found = tab.ok("act", steps=steps, query="Order 27")["delta"]
    assert found == "New page: Orders\n" + tab.ok("observe", query="Order 27")["view"]
    assert ref_of(found, "link Order 27")

    steps = [go(site.page(layout(FORM, True)))]
    found = tab.ok("act", steps=steps, query="textbox, zebra")["delta"]
    assert without_refs(found)[1:] == [
        "textbox Lookup",
        "textbox Recipient",
        "textbox Note",
        "button Dispatch",
        "Nothing matches: zebra",
    ]


def test_a_query_for_several_rows_gives_the_controls_of_each(tabs, site):
    rows = "".join(
        f"<tr><td><input type=checkbox aria-label=Pick><td><ul><li><a href=/{n}>Memo {n}</a></ul>"
        for n in range(9)
    )
    tab = tabs.open(site.page(f"<table><tr><th>Pick<th>Title{rows}</table>"))
    assert without_refs(tab.ok("observe", query="Memo 2, Memo 7")["view"]) == [
        "link Memo 2",
        "checkbox Pick (in: Memo 2)",
        "link Memo 7",
        "checkbox Pick (in: Memo 7)",
    ]


def test_a_query_that_finds_nothing_leaves_the_delta(tabs, site):
    tab = tabs.open(site.page("<button onclick='this.disabled = true'>Lock</button>"))
    delta = tab.ok("act", steps=[click("Lock")], query="zebra")["delta"]
    assert delta.startswith("Nothing matches")
    assert "button Lock [disabled]" in delta


def test_a_query_leaves_out_no_modal_and_loses_no_change(tabs, site):
    tab = tabs.open(
        site.page("""<p id=sum>Balance 100</p><button>Export</button>
        <button onclick="sum.textContent = 'Balance 40'; d.showModal()">Pay</button>
        <dialog id=d><h2>Confirm</h2><p>Really pay 60?</p><button>Yes</button></dialog>""")
    )
    tab.ok("observe")
    found = without_refs(tab.ok("act", steps=[click("Pay")], query="Export")["delta"])
    assert found[:3] == ["dialog [modal]", "h2 Confirm", "> Really pay 60?"]
    assert found[4:] == ["Behind the modal:", "button Export", "Other changes: observe mode delta."]
    assert tab.ok("observe", mode="delta")["view"] == "changed:\n> Balance 40"


@pytest.mark.parametrize("has_landmarks", [True, False])
def test_what_has_changed_in_the_header_is_shown(tabs, site, has_landmarks):
    def page(header, title):
        html = layout(f"<h1>{title}</h1>{FILLER}", has_landmarks)
        return site.page(html.replace("<b>Depot</b>", header))

    tab = tabs.open(page("<a href=/>Depot</a> Konto: Bob <button>Korb (3)</button>", "Eins"))
    tab.ok("observe")
    header = "<a href=/>Depot</a> Konto: Zoe <button>Korb (4)</button><p>Zahlung fehlgeschlagen</p>"
    delta = tab.act(go(page(header, "Zwei")))["delta"]
    assert [text for text in ["Zoe", "Korb (4)", "fehlgeschlagen"] if text not in delta] == []
    assert "Billing" not in delta


def test_a_text_is_shown_from_its_start(tabs, site):
    text = "".join(f"<p>Absatz {n} {'lang ' * (12 if n < 10 else 18)}" for n in range(40))
    tab = tabs.open(site.page(layout("<h1>Eins</h1>", True)))
    tab.ok("observe")
    delta = tab.act(go(site.page(layout(f"<h1>Zwei</h1>{text}", True))))["delta"]
    numbers = [int(n) for n in re.findall(r"Absatz (\d+)", delta)]
    assert numbers == list(range(max(len(numbers), 3)))


def test_short_content_is_whole_after_signing_in(tabs, site):
    names = ["Groups", "Users", "Depots", "Routes", "Vans"]
    rows = "".join(
        f"<tr><th><a href=/{n}>{n}</a><td><a href=/{n}/a>Add</a><td><a href=/{n}/c>Change</a>"
        for n in names
    )
    recent = "".join(f"<li><a href=/r{n}>Lot {n}</a><div>Parcel</div>" for n in range(6))
    home = site.page(layout(f"<h1>Home</h1><table>{rows}</table><ul>{recent}</ul>", True))
    tab = tabs.open(site.page(f"<form action={home}><input aria-label=User><button>Enter</button>"))
    delta = tab.act({"action": "fill", "label": "User", "value": "ann"}, click("Enter"))["delta"]
    assert {f"link {name}" for name in names} <= set(without_refs(delta))
    assert "Lot 5" in delta
    assert "Sign out" in delta
    assert OMITTED not in delta


def test_a_list_comes_with_its_search_its_action_and_its_pictures(tabs, site):
    picture = "<svg role=img aria-label={} width=13 height=13><circle r=6 cx=6 cy=6 /></svg>"
    rows = "".join(
        f"<tr><td><input type=checkbox><td>Van {n}<td>{picture.format(n > 0)}" for n in range(50)
    )
    content = f"""<h1>Vans</h1><form role=search><input aria-label=Find></form>
        <form><select aria-label=Action><option>Sell</select><button>Go</button><table>
        <thead><tr><td><input type=checkbox> All<th>Name<th>Ready</thead>{rows}</table></form>"""
    tab = tabs.open(site.page("<p>Start"))
    delta = tab.act(go(site.page(layout(content, True))))["delta"]
    wanted = ["textbox Find", "combobox Action", "button Go", "[50 rows]", "Van 0 | [False]"]
    assert [text for text in wanted if text not in delta] == []
    read = tab.act({"action": "read", "all": True})["reads"][0]
    assert read.startswith("50 rows")
    assert "Van 1,[True]" in read


def test_a_role_in_a_query_finds_an_invisible_input(tabs, site):
    tab = tabs.open(site.page("<input type=range aria-label=Least style=opacity:0><input>"))
    for query in ["slider", "field"]:
        assert "slider Least" in tab.ok("observe", query=query)["view"]
