"""The side panel shows what the extension saw of an agent's work."""

import json

import pytest

from tests.support.devtools import attach, find_worker, move_clock, page_target
from tests.support.polling import wait_until
from tests.support.receipt import DELETE_ADA, SET_UP_TEAM, STORED_STEPS, TEAM, empty_panel
from tests.support.site import Reply

UNDO = "[aria-label^=Undo]"
RENAME = {"action": "fill", "label": "Team name", "value": "Research"}
SIGN_IN = """<label>Password <input type=password id=word></label>
<button onclick="fetch(`/?do=enter&w=${word.value}`, { method: 'POST',
  body: new URLSearchParams({ p: btoa(word.value) }) })">Enter</button>"""


@pytest.fixture
def panel(desk):
    with empty_panel(desk.browser) as panel:
        yield panel
    # After the person's undo, the agent would not act on a next page that it has not seen.
    desk.tab.call("observe")


def open_to_content_scripts(panel):
    """In Firefox, which cannot close this storage to them."""
    return json.dumps(panel.page.evaluate("chrome.storage.local.get()"))


def test_a_deleted_account_is_named_and_steps_that_never_ran_are_not(desk, site, panel):
    site.route("/accounts/7", Reply(status=204))
    url = desk.visit(TEAM, site.origin)
    absent = {"action": "click", "text": "Absent", "timeoutMs": 100}
    skipped = {"action": "hover", "text": "Banner", "optional": True, "timeoutMs": 100}
    error = desk.tab.error("act", steps=[DELETE_ADA, skipped, absent, RENAME])
    assert error["step"] == 2

    panel.row("Failed: target not found")
    place, failure, click = panel.rows()
    assert "Team members" in place and url.removeprefix("http://") in place
    assert failure == "Try a step Failed: target not found"
    assert click == (
        "Click Delete in the row Ada Lovelace Dialog (confirm) Delete this account? accepted"
        " DELETE /accounts/7?… Sent · 204"
    )
    assert "query-secret" not in str(panel.page.evaluate(STORED_STEPS))
    exposed = open_to_content_scripts(panel)
    assert "Lovelace" not in exposed and "/accounts" not in exposed


def test_values_are_as_the_page_held_them_with_secrets_masked(desk, site, panel):
    shouting = "<label><b>Code</b> <input oninput='value = value.toUpperCase()'></label>"
    desk.visit(TEAM + shouting + "<label>Note <input></label>", site.origin)
    desk.tab.act(
        SET_UP_TEAM,
        {"action": "fill", "label": "Password", "value": "hunter2-hunter2"},
        {"action": "press", "label": "Password", "key": "Z"},
        {"action": "fill", "label": "Note", "value": "4242 4242 4242 4242"},
        {"action": "fill", "label": "Code", "value": "<img src=x>"},
    )
    assert panel.row("Code", "Undo") == "Set Code empty → <IMG SRC=X> Undo"
    assert panel.row("3 fields") == (
        "Set 3 fields Team name Analysts → Research Plan Free → Business Weekly digest off → on"
    )
    assert panel.row("Set Password") == "Set Password empty → ••••••••"
    assert panel.row("Press").startswith("Press •••••••• in Password")
    assert panel.row("Set Note") == "Set Note empty → ••••••••"
    stored = str(panel.page.evaluate(STORED_STEPS))
    assert "Research" in stored and "hunter2" not in stored and "4242 4242" not in stored


def test_each_write_shows_with_its_end_but_not_the_persons(desk, site, panel):
    site.route("/slow", Reply(status=500, delay=1.5))
    site.route("/form", Reply(status=303, headers={"Location": site.page("<h1>Saved</h1>")}))
    url = desk.visit(
        """<button onclick="navigator.sendBeacon('/beacon'); fetch('/read');
          setTimeout(() => fetch('/slow', { method: 'PUT' }), 400)">Go</button>
        <form method=post action=/form><button>Save</button></form>
        <button style="position: fixed; inset: 200px 0 0 0; width: 100%; height: 200px"
          onclick="fetch('/own', { method: 'POST' })">Mine</button>""",
        site.origin,
    )
    desk.tab.act({"action": "click", "text": "Go"})
    row = panel.row("PUT /slow Sent · 500")
    assert "POST /beacon Sent · 200" in row and "/read" not in row

    with attach(page_target(desk.browser, url)) as page:
        for kind in ("mousePressed", "mouseReleased"):
            page.send(
                "Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, x=50, y=300
            )
    site.wait_for_post("/own")
    desk.tab.act({"action": "click", "text": "Save"})
    panel.row("Click Save", "POST /form Sent · 303")
    assert "/own" not in str(panel.rows())


def test_a_write_is_named_by_its_query_unless_that_may_hold_a_password(desk, site, panel):
    send = "fetch('/mail?_task=mail&_token=a81Kq02LmZ&_action=send', { method: 'POST' })"
    desk.visit(f'<button onclick="{send}">Send</button>', site.origin)
    desk.tab.act({"action": "click", "text": "Send"})
    panel.row("Click Send POST /mail?_task=mail&_action=send&… Sent")

    desk.visit(SIGN_IN, site.origin)
    desk.evaluate("word.value = 'tulipgarden'")
    desk.tab.act({"action": "click", "text": "Enter"})
    assert "POST /?… Sent" in panel.row("Click Enter", "Sent")


@pytest.mark.slow
def test_a_query_is_left_out_after_the_password_field_has_gone(desk, site, panel):
    page = """<input type=password id=word value=tulipgarden>
      <button onclick="kept = word.value; word.remove()">Next</button>
      <button onclick="fetch(`/?w=${kept}`, { method: 'POST' })">Enter</button>"""
    desk.visit(page, site.origin)
    desk.tab.act({"action": "click", "text": "Next"}, {"action": "click", "text": "Enter"})
    assert "POST /?… Sent" in panel.row("Click Enter", "Sent")


@pytest.mark.slow
def test_downloads_tabs_and_scripts_show(desk, site, person, panel):
    target = site.route("/preview", Reply("<script>setTimeout(close, 1000)</script>"))
    form = f"<form method=post action={target} target=_blank><button>Preview</button></form>"
    desk.visit(TEAM + form, site.origin)
    desk.tab.act({"action": "click", "text": "Export"}, {"action": "click", "text": "Preview"})
    panel.row("Click Export", "Download members.csv")
    panel.row("Click Preview", f"New tab {target}", "POST /preview Sent · 200")

    call = desk.start("evaluate", expression="fetch('/x', { method: 'POST' }).then(() => 1)")
    panel.wait_for("#questions", "Run a script?")
    assert "Run a script" not in str(panel.rows())
    person.allow("once")
    assert call.result()["ok"]
    panel.row("Run a script fetch('/x'", "POST /x Sent · 200")


def test_undo_works_after_stop_and_spares_a_newer_value(desk, site, panel):
    desk.visit(TEAM, site.origin)
    desk.tab.act(SET_UP_TEAM)
    panel.row("3 fields", "Undo")
    panel.press("#toggle")
    panel.wait_for("#headline", "Agents are stopped")
    try:
        assert desk.tab.error("observe")["code"] == "stopped_by_user"
        panel.press(UNDO)
        panel.row("You undid", "Research → Analysts", "on → off")
        assert desk.evaluate("[team.value, plan.value, digest.checked]") == [
            "Analysts",
            "Free",
            False,
        ]
        wait_until(lambda: not panel.text(UNDO), "the button to go")
    finally:
        panel.press("#toggle")
        panel.wait_for("#toggle", "Stop")

    desk.tab.act(RENAME)
    desk.evaluate("team.value = 'Mine'")
    panel.press(UNDO)
    panel.wait_for(".step .problem", "has changed since")
    assert desk.evaluate("team.value") == "Mine"


def test_what_was_sent_cannot_be_undone(desk, site, panel):
    autosave = "<script>team.onchange = () => fetch('/save', { method: 'POST' })</script>"
    desk.visit(TEAM + autosave, site.origin)
    desk.tab.act({"action": "check", "label": "Weekly digest", "checked": True})
    panel.row("Weekly digest", "Undo")
    desk.tab.act(RENAME)
    panel.row("Team name", "POST /save Sent")
    assert not panel.text(UNDO)


PAY = """<title>Checkout</title>
<form method=post action=/order><input type=hidden name=amount value=900>
<button>Order</button></form>
<button onclick="fetch('/pay', { method: 'POST', body: new URLSearchParams({ amount: 900 }) })">
Pay</button>"""


@pytest.mark.parametrize(
    ("button", "path"), [("Pay", "/pay"), pytest.param("Order", "/order", marks=pytest.mark.slow)]
)
def test_a_held_write_shows_once_with_its_fate(desk, site, person, panel, button, path):
    grant = {"origin": desk.new_origin(), "level": "guard"}
    command = json.dumps({"command": "setGrant", "grant": grant})
    panel.page.evaluate(f"chrome.runtime.sendMessage({command})")
    # Without the test's own WebSocket, beside which nothing can be held.
    checkout = Reply(PAY, headers={"Content-Security-Policy": "connect-src http:"})
    opening = {"action": "open_tab", "url": site.route("/checkout", checkout, grant["origin"])}
    here = {"tabId": desk.tab.act(opening)["tabId"]}
    click = {"action": "click", "text": button}

    desk.tab.act(click, dryRun=True, **here)
    dry = f"Click {button} Dry run POST {path} amount=900 Not sent Dry run 1 field"
    assert panel.row("Not sent") == dry
    for answer in (person.deny, person.allow):
        call = desk.act(click, **here)
        panel.wait_for("#questions", "Let this be sent?")
        answer()
        call.result()
    assert panel.row("Sent · 200").count("POST") == 1 and len(site.posts(path)) == 1
    assert f"POST {path} amount=900 Sent · 200 You allowed it" in panel.row("Sent · 200")
    denied = f"Click {button} Not approved POST {path} amount=900 Not sent You denied it 1 field"
    assert panel.row("You denied it") == denied
    call = desk.act({"action": "close_tab"}, **here)
    assert call.result()["ok"]


COMPOSE = """<title>Compose</title><form method=post action="/compose?task=mail">
<input type=hidden name=id value=5468832286b387e59079cd><input type=hidden name=task value=mail>
<button name=do value=send>Send</button><button name=do value=draft>Save</button></form>"""


@pytest.mark.slow
def test_held_writes_to_one_address_are_told_apart_under_one_heading(desk, site, panel):
    grant = {"origin": desk.new_origin(), "level": "guard"}
    command = json.dumps({"command": "setGrant", "grant": grant})
    panel.page.evaluate(f"chrome.runtime.sendMessage({command})")
    page = Reply(COMPOSE, headers={"Content-Security-Policy": "connect-src http:"})
    url = site.route("/compose", page, grant["origin"]) + "?id=5468832286b387e59079cd"
    here = {"tabId": desk.tab.act({"action": "open_tab", "url": url})["tabId"]}
    for button, action in (("Send", "send"), ("Save", "draft")):
        desk.tab.act({"action": "click", "text": button}, dryRun=True, **here)
        panel.row(f"Click {button}", f"POST /compose?task=mail do={action} Not sent")
    (heading,) = (row for row in panel.rows() if row.startswith("Compose"))
    assert "/compose?id=…" in heading
    assert desk.act({"action": "close_tab"}, **here).result()["ok"]


@pytest.mark.slow
def test_an_encoded_password_is_masked_wherever_its_write_shows(desk, site, person, panel):
    grant = {"origin": desk.new_origin(), "level": "guard"}
    command = json.dumps({"command": "setGrant", "grant": grant})
    panel.page.evaluate(f"chrome.runtime.sendMessage({command})")
    page = Reply(SIGN_IN, headers={"Content-Security-Policy": "connect-src http:"})
    opening = {"action": "open_tab", "url": site.route("/sign-in", page, grant["origin"])}
    here = {"tabId": desk.tab.act(opening)["tabId"]}
    steps = [
        {"action": "fill", "label": "Password", "value": "tulipgarden"},
        {"action": "click", "text": "Enter"},
    ]
    assert "p=[secret]" in str(desk.tab.act(*steps, dryRun=True, **here)["wouldSend"])
    call = desk.act(*steps, **here)
    assert "p [secret]" in " ".join(person.writes()[0].split())
    person.deny()
    call.result()
    panel.row("POST /?do=enter&… Not sent You denied it")
    wait_until(lambda: '"denied"' in str(panel.page.evaluate(STORED_STEPS)), "the step's saving")
    stored = str(panel.page.evaluate(STORED_STEPS))
    assert '["p","[secret]"]' in stored and "dHVsaXB" not in stored and "tulip" not in stored
    assert desk.act({"action": "close_tab"}, **here).result()["ok"]


@pytest.mark.slow
def test_a_cell_is_named_by_its_column_and_row(desk, site, panel):
    rows = "".join(
        f"<tr><td>{name}<td><input aria-label=Hours value=8>" for name in ("Ada", "Alan", "Grace")
    )
    desk.visit(f"<table><tr><th>Name<th>Hours{rows}</table>", site.origin)
    desk.tab.act({"action": "fill", "label": "Hours", "within": "Alan", "value": "6"})
    panel.row("Set Hours in the row Alan", "8 → 6")


LAYOUT = """<table>
<tr><td>Welcome to the portal<td><button>Sign out</button> <button>Help</button>
<tr><td>News of the week<td><label>Search <input></label>
<tr><td><table><tr><td>Opening hours<td>9 to 5<tr><td>Lunch<td>12</table><td><button>Help</button>
</table>
<ul><li>Apples <input type=checkbox><li>Pears <input type=checkbox></ul>"""


@pytest.mark.slow
def test_a_row_is_named_only_where_it_tells_controls_apart(desk, site, panel):
    desk.visit(LAYOUT, site.origin)
    desk.tab.act(
        {"action": "click", "text": "Sign out"},
        {"action": "fill", "label": "Search", "value": "rota"},
        {"action": "click", "text": "Help", "nth": 1},
        {"action": "check", "role": "checkbox", "within": "Pears", "checked": True},
    )
    assert "Pears" in panel.row("off → on")
    for start in ("Click Sign out", "Set Search", "Click Help"):
        assert "in the row" not in panel.row(start)


@pytest.mark.slow
def test_the_persons_undo_asks_no_question_and_spares_their_choice(desk, site, person, panel):
    desk.visit(TEAM, site.origin)
    desk.tab.act({"action": "check", "label": "Weekly digest", "checked": True})
    panel.press(UNDO)
    panel.row("You undid Weekly digest on → off")

    desk.visit(TEAM)
    desk.tab.ok("observe")
    call = desk.act({"action": "select", "label": "Plan", "values": ["Business"]}, RENAME)
    person.allow()
    assert call.result()["ok"]
    panel.row("Team name", "Undo")
    panel.press("[aria-label='Undo: Team name']")
    panel.row("You undid Team name Research → Analysts")
    desk.evaluate("plan.add(new Option('Mine', 'Mine', true, true))")
    panel.press("[aria-label='Undo: Plan']")
    panel.wait_for(".step .problem:not([hidden])", "has changed since")
    assert desk.evaluate("[team.value, plan.value]") == ["Analysts", "Mine"]


@pytest.mark.slow
def test_a_denied_step_is_told_in_brief(desk, person, panel):
    desk.visit(TEAM)
    call = desk.act(DELETE_ADA)
    panel.wait_for("#questions", "Allow these steps?")
    person.deny()
    assert call.result()["error"]["code"] == "approval_denied"
    panel.row("Try a step Not approved")
    assert "Click" not in str(panel.rows()) and not panel.text("#questions")


@pytest.mark.slow
def test_new_entries_move_neither_the_focus_nor_what_is_read(desk, site, panel):
    desk.visit(TEAM, site.origin)
    desk.tab.act(*[{**RENAME, "value": f"Name {number}"} for number in range(20)])
    panel.row("Name 19", "Undo")
    panel.page.evaluate(f"""window.held = document.querySelector({UNDO!r}); held.focus();
      window.read = document.querySelectorAll(".step")[8]; read.scrollIntoView()""")
    state = "[document.activeElement === held, Math.round(read.getBoundingClientRect().top)]"
    before = panel.page.evaluate(state)
    desk.tab.act({"action": "select", "label": "Plan", "values": ["Business"]})
    desk.tab.ok("observe")
    panel.row("Read page")
    assert panel.page.evaluate(state) == before and before[0]


def test_values_are_erased_after_a_day(desk, site, panel):
    desk.visit(TEAM, site.origin)
    desk.tab.act(RENAME)
    wait_until(lambda: "Research" in str(panel.page.evaluate(STORED_STEPS)), "the step's saving")
    due = "chrome.alarms.get('receipt expiry').then((at) => at && at.scheduledTime - Date.now())"
    assert 23 < wait_until(lambda: panel.page.evaluate(due), "the alarm") / 3_600_000 < 24
    panel.page.evaluate("location.href = 'welcome.html'")

    move_clock(desk.browser, 24 * 3600)
    try:
        with attach(find_worker(desk.browser)) as worker:
            worker.evaluate("chrome.alarms.create('receipt expiry', { when: 1 })")
            wait_until(lambda: worker.evaluate(STORED_STEPS) == [], "the step to be erased")
    finally:
        move_clock(desk.browser, -24 * 3600)
    log = panel.page.evaluate("chrome.runtime.sendMessage({ command: 'readLog' })")["log"]
    assert [(each["origin"], each["action"]) for each in log] == [(site.origin, "fill")]
