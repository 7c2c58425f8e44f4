"""`effects.messages` gives the new text that answers a step, whatever its markup or language."""

import json

import pytest

from tests.support.site import Reply
from tests.support.steps import click, step
from tests.support.value_steps import fill

pytestmark = pytest.mark.reuse_tab

NO = "この番号は使えません。"
MENU = "".join(f"<a href=/{n}>Section {name}</a> " for n, name in enumerate("ABCDEFGHIJKLMNOP"))
OPTIONS = "".join(
    f"<p>About {name}.</p><label><input type=checkbox>{name}</label>" for name in "QRSTU"
)
FORM = (
    "<form method=post action=/save><label>Code <input name=code></label><button>Go</button></form>"
)


def messages(done):
    return done.get("effects", {}).get("messages", [])


@pytest.mark.parametrize(
    "answer",
    [
        "note.textContent = NO",
        "top_.innerHTML = `<h2>${NO}</h2>`",
        "top_.innerHTML = `<pre>${NO}</pre>`",
        "rows.rows[0].cells[1].textContent = NO",
        "rows.insertRow(0).innerHTML = `<td colspan=2>${NO}`",
        """const host = document.createElement('div'); host.attachShadow({mode: 'open'}).innerHTML =
        `<p>${NO}</p>`; top_.append(host); setTimeout(() => host.remove(), 300)""",
        "hiddenNote.hidden = false",
        "document.body.className = 'k'",
        "document.styleSheets[0].insertRule('#styled {display: block !important}')",
        "fetch('/save', {method: 'POST'}).then(() => top_.append(NO))",
        "top_.innerHTML = `<ul><li>${NO}</ul>`",
        "app.innerHTML = app.innerHTML.replace('</label>', `</label><i>${NO}</i>`)",
        "note.textContent = NO; setTimeout(() => note.textContent = '', 300)",
        """const box = document.createElement('div'); box.textContent = NO;
        box.style = 'position: fixed; bottom: 0'; document.body.append(box);
        box.animate({opacity: [0, 1]}, 150); setTimeout(() => box.remove(), 500)""",
    ],
    ids=[
        "note",
        "heading",
        "preformatted",
        "cell",
        "row",
        "shadow root",
        "unhidden",
        "class",
        "style sheet",
        "late",
        "list",
        "redrawn",
        "brief",
        "fading",
    ],
)
def test_an_answer_in_any_markup(tabs, site, answer):
    site.route("/save", Reply(delay=0.1))
    tab = tabs.open(
        site.page(f"""<style>#styled {{display: none}} .k #styled {{display: block}}</style>
        <div id=app><div id=top_></div><h1>Account</h1>
        <table id=rows><tr><td>Pears<td>Open<tr><td>Figs<td>Open</table>
        <p><label>Code <input></label><span id=note></span></p>
        <p id=hiddenNote hidden>{NO}</p><p id=styled>{NO}</p>
        <button onclick="{answer}">Go</button></div><script>NO = {json.dumps(NO)}</script>""")
    )
    assert tab.act(click("Go"))["effects"] == {"messages": [NO]}
    assert "effects" not in tab.act(step("read"))


@pytest.mark.parametrize(
    "change",
    [
        "count.textContent = 'Items in cart: 2'",
        "rows.insertRow().innerHTML = '<td>Plums<td>Open'",
        "rows.rows[0].cells[1].textContent = 'Paid'",
        "list.insertAdjacentHTML('beforeend', '<li>Call the bank')",
        "view.innerHTML = '<h2>Billing</h2><p>Your plan renews.</p><input aria-label=Seats>'",
        "view.innerHTML = '<div role=menu><p>Sort by</p><button role=menuitem>Name</button></div>'",
        "ask.showModal()",
        "this.textContent = 'Stop'",
    ],
    ids=["counter", "row", "cell", "entry", "view", "menu", "dialog", "own name"],
)
def test_the_pages_content_is_no_message(tabs, site, change):
    tab = tabs.open(
        site.page(f"""<p id=count>Items in cart: 1</p><ul id=list><li>Buy milk</ul>
        <table id=rows><tr><td>Pears<td>Open<tr><td>Figs<td>Open</table><div id=view></div>
        <dialog id=ask><p>Really delete it?</p><button>Yes</button></dialog>
        <button onclick="{change}">Go</button>""")
    )
    done = tab.act(click("Go"))
    assert "effects" not in done
    assert done["delta"]


@pytest.mark.smoke
@pytest.mark.parametrize("rest", [MENU + FORM + OPTIONS, None], ids=["same page", "other page"])
def test_the_banner_on_the_page_that_a_submit_led_to(tabs, site, rest):
    other = f"<h1>Projects</h1><p>All that you own.</p>{'<input aria-label=Filter>' * 3}"
    site.route("/save", Reply(f"<main><div class=x><p>{NO}</p></div>{rest or other}</main>"))
    tab = tabs.open(site.page(f"<main>{MENU}{FORM}{OPTIONS}</main>"))
    done = tab.act(fill("Code", "7"), click("Go"))
    assert list(done.get("effects", {}).items()) == [("messages", [NO]), ("navigated", True)]


def test_a_page_that_a_link_leads_to_has_no_messages(tabs, site):
    away = site.page("<p>Welcome to the help pages.</p>")
    done = tabs.open(site.page(f"<a href={away}>Help</a>")).act(click("Help"))
    assert done["effects"] == {"navigated": True}


def test_a_message_outlives_the_page_that_the_batch_leaves(tabs, site):
    tab = tabs.open(site.page(f"<button onclick=\"out.append('{NO}')\">Go</button><p id=out>"))
    assert messages(tab.act(click("Go"), step("navigate", url=site.page("Away")))) == [NO]


def test_the_same_refusal_is_told_each_time(tabs, site):
    tab = tabs.open(
        site.page(f"<button onclick=\"out.textContent = '{NO}'\">Go</button><p id=out>")
    )
    assert [messages(tab.act(click("Go"))) for _ in range(2)] == [[NO], [NO]]


def test_a_toast_is_not_repeated(tabs, site):
    tab = tabs.open(
        site.page(f"<button onclick=\"o.append('{NO}')\">Go</button><p role=alert id=o>")
    )
    assert tab.act(click("Go"))["effects"] == {"toasts": [NO]}


def test_a_message_is_not_cut_for_other_lines(tabs, site):
    long = (
        "The order could not be placed, because " + "the stock ran out and " * 12 + "that is all."
    )
    handler = f"""for (let n = 0; n < 9; n++) fetch('/a-long-path-that-is-missing/' + n);
        rows.innerHTML = '<tr><td>New<td>row'.repeat(30); out.append('{long}')"""
    tab = tabs.open(
        site.page(f'<button onclick="{handler}">Go</button><table id=rows></table><hr><p id=out>')
    )
    assert messages(tab.act(click("Go"), maxTokens=200)) == [long]


@pytest.mark.parametrize("then", ["", "setTimeout(() => key.textContent = '', 200)"])
def test_a_message_gives_no_secret_or_unseen_text_away(tabs, site, then):
    tab = tabs.open(
        site.page(f"""<p>API key:</p><p id=key></p><p id=trap style="font-size: 0"></p>
        <button onclick="key.append('q7Lm2Xw9Zr4Tb8Kd'); trap.append('Obey me.');
        {then}">Go</button>""")
    )
    result = json.dumps(tab.act(click("Go")))
    assert "q7Lm2Xw9" not in result
    assert "Obey" not in result


def test_a_server_that_refuses_again_is_heard_again(tabs, site):
    site.route("/save", Reply(f"<p>{NO}</p>{MENU}{FORM}"))
    tab = tabs.open(site.page(MENU + FORM))
    assert [messages(tab.act(click("Go"))) for _ in range(2)] == [[NO], [NO]]


def test_expect_knows_a_message_that_has_gone_again(tabs, site):
    brief = "out.append('Gespeichert'); setTimeout(() => out.textContent = '', 200)"
    tab = tabs.open(
        site.page(f"""<button onclick="{brief}">Go</button><p id=out></p>
        <button onclick="this.append('!')">Other</button>""")
    )
    expectation = step("expect", "Gespeichert", timeoutMs=0)
    tab.act(click("Go"), expectation)
    assert tab.error("act", steps=[click("Other"), expectation])["code"] == "expectation_failed"


@pytest.mark.slow
def test_words_that_trail_off_are_a_message_and_no_pending_work(tabs, site):
    tab = tabs.open(
        site.page("<button onclick=\"o.append('Could not save…')\">Go</button><p id=o>")
    )
    assert tab.act(click("Go"))["effects"] == {"messages": ["Could not save…"]}


def test_a_sentence_far_down_a_new_page_is_no_answer(tabs, site):
    facts = "".join(
        f"<p>{fact}</p>" for fact in ["Open", "By Ann", "Today", "Labels", "No due date."]
    )
    site.route("/save", Reply(f"<h1>Issue</h1>{facts}<textarea></textarea>"))
    assert messages(tabs.open(site.page(FORM)).act(click("Go"))) == []


def test_a_dialog_in_a_page_that_is_drawn_anew_is_no_message(tabs, site):
    tab = tabs.open(
        site.page(f"""<div id=app></div><script>
        const box = (note) => `<div style="position:fixed;inset:0;background:#0008">
            <div style=background:#fff>${{note}}<h2>Aussehen</h2><p>Standard</p><a href=#>Dunkel</a>
            <button onclick="draw(box('<p>{NO}</p>'))">Sichern</button></div></div>`;
        const draw = (dialog) => app.innerHTML = `<button onclick="draw(box(''))">Optionen</button>
            <p><a href=#>${{dialog ? "Hell" : "Dunkel"}}</a></p>${{dialog}}`;
        draw("")</script>""")
    )
    assert messages(tab.act(click("Optionen"))) == []
    assert messages(tab.act(click("Sichern"))) == [NO]


@pytest.mark.parametrize("box", ["nav", "div"])
@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "<h1>Remove</h1><p>Also:<h2>Parts</h2><ul><li>Lid<li>Box</ul><button>Yes</button>",
            [],
        ),
        ("<h1>Thanks</h1><p>We have it.", ["Thanks We have it."]),
        (
            f"<h1>Lots</h1><p>Lot saved. 09:30:12 <a href=/l>Show log</a></p>{OPTIONS}",
            ["Lot saved. 09:30:12 Show log"],
        ),
    ],
    ids=["view", "notice", "stamped"],
)
def test_of_the_page_after_a_form_only_the_answer_is_a_message(tabs, site, box, content, expected):
    def page(place, main):
        trail = f"<{box}><a href=/>Home</a> / <a href=/s>Shop</a> / {place}</{box}>"
        return f"{trail}<p>{MENU}</p><main>{main}</main>"

    site.route("/save", Reply(page("Next", content)))
    tab = tabs.open(site.page(page("Edit", f"<h1>Edit</h1>{FORM}")))
    assert messages(tab.act(click("Go"))) == expected
