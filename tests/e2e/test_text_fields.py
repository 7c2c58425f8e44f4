"""fill, type and press in inputs, text areas and plain editors."""

import json
import re

import pytest

from tests.support.value_steps import UNDO, fill, fill_fields, press, refusal, select, type_into

pytestmark = pytest.mark.reuse_tab

VALUE = "document.querySelector('input, textarea').value"


def field(attributes="", script=""):
    return f"""<form onsubmit="report('sent'); return false">
      <label>Field <input {attributes}></label><button>Send</button>
    </form><script>const field = document.querySelector("input"); {script}</script>"""


PHONE_MASK = r"""field.oninput = () => {
  field.value = field.value.replace(/\D/g, "").replace(/(\d{3})(\d{3})(\d+)/, "($1) $2-$3");
}"""
# It takes digits from key presses alone, and draws over whatever else gets in.
KEY_MASK = r"""let digits = "";
const draw = () => { field.value = digits.replace(/^(\d\d)(\d)/, "$1/$2"); };
field.oninput = draw;
field.onkeydown = (event) => {
  if (/^\d$/.test(event.key)) digits += event.key;
  else if (event.key === "Backspace") digits = "";
  event.preventDefault();
  draw();
}"""


@pytest.mark.parametrize(
    ("script", "given", "shown"),
    [
        (PHONE_MASK, "4155550123", "(415) 555-0123"),
        ("field.onblur = () => { field.value = '$1,250.50' }", "1250.5", "$1,250.50"),
        (KEY_MASK, "1231", "12/31"),
    ],
    ids=["phone", "amount on blur", "keys only"],
)
def test_a_mask_that_reformats_is_a_success_that_shows_the_value(tabs, site, script, given, shown):
    tab = tabs.open(site.page(field(script=script)))
    assert shown in tab.act(fill("Field", given))["delta"]
    assert tab.evaluate(VALUE) == shown


@pytest.mark.parametrize(
    ("attributes", "script"),
    [
        ("maxlength=4", ""),
        ("", "field.onbeforeinput = (event) => event.preventDefault()"),
        ("", "field.onblur = () => { field.value = 'old' }"),
        ("", "field.oninput = () => setTimeout(() => { field.value = 'old' }, 250)"),
        ("", "field.onchange = () => fetch('/check').then(() => { field.value = '' })"),
        ("", "field.onblur = () => { field.value = '1,234.56' }"),
        ("", "field.onchange = () => { field.outerHTML = '<input value=old>' }"),
    ],
    ids=["cut", "rejected", "on blur", "on a timer", "by the server", "other amount", "redrawn"],
)
def test_a_value_that_the_page_takes_back_stops_the_batch(tabs, site, attributes, script):
    tab = tabs.open(site.page(field(attributes, script)), background=True)
    refusal(tab, "value_not_kept", fill("Field", "123456"), {"action": "click", "text": "Send"})
    assert tab.evaluate(VALUE) != "123456"
    assert site.reports("sent") == []


def test_a_value_that_a_later_field_wipes_is_not_kept(tabs, site):
    tab = tabs.open(
        site.page("""<label>City <input id=city></label>
        <label>Country <input oninput="city.value = ''"></label>""")
    )
    assert "City" in refusal(tab, "value_not_kept", fill_fields({"City": "A", "Country": "B"}))


def test_text_that_becomes_a_chip_is_kept(tabs, site):
    tab = tabs.open(
        site.page("""<form><div><span id=chip></span>
        <input aria-label=To onblur="chip.textContent = value; value = ''"></div></form>""")
    )
    assert "ann@example.org" in tab.act(fill("To", "ann@example.org"))["delta"]
    assert tab.evaluate("chip.textContent") == "ann@example.org"


def test_chips_outside_the_fields_own_box(tabs, site):
    tab = tabs.open(
        site.page("""<span id=chips></span><label>To <input onblur="
          for (const entry of value.split(',')) chips.append(entry); value = ''"></label>""")
    )
    tab.act(fill("To", "ann@example.org"), fill("To", "bob@example.org, eve@example.org"))
    assert tab.evaluate("chips.childNodes.length") == 3


def test_an_error_that_quotes_the_text_is_no_chip(tabs, site):
    tab = tabs.open(
        site.page("""<div><input aria-label=To onblur="quoted.textContent = value; value = ''">
        <p class=error>No address: <b id=quoted></b></div>""")
    )
    refusal(tab, "value_not_kept", fill("To", "ann"))


def test_fill_reaches_a_page_that_listens_for_keys_alone(open_tab, site):
    script = """field.onkeyup = () => report("searched", field.value);
      onkeypress = () => report("typed")"""
    tab = open_tab(site.page(field(script=script)))
    tab.act(fill("Field", "cat"))
    assert site.reports("searched") == ["cat"]
    assert site.reports("typed") == site.reports("sent") == []


def test_an_inline_editor_stays_open_for_enter(tabs, site):
    tab = tabs.open(
        site.page("""<button onclick="rate.hidden = false; rate.focus()">Edit</button>
        <input aria-label=Rate id=rate hidden onblur="hidden = true"
          onkeydown="if (event.key === 'Enter') report('saved', value)">""")
    )
    tab.act({"action": "click", "text": "Edit"}, fill("Rate", "12"))
    tab.act(press("Enter"))
    assert site.reports("saved") == ["12"]


def test_a_newline_never_submits(open_tab, site):
    chat = """<textarea aria-label=Chat></textarea>
      <div contenteditable aria-label=Note id=note></div>
      <script>onkeydown = ({key}) => { if (key === "Enter") report("sent") };
      document.querySelector("textarea").onbeforeinput = ({inputType}) => {
        if (inputType === "insertLineBreak") report("sent");
      }</script>"""
    tab = open_tab(site.page(field() + chat))
    for label in ("Field", "Chat", "Note"):
        tab.act(fill(label, "a\nb"), type_into(label, "\r\nc\n\nd"))
    assert site.reports("sent") == []
    assert tab.evaluate(VALUE) == "a b c  d"
    assert tab.evaluate("document.querySelector('textarea').value") == "a\nb\nc\n\nd"
    # Chromium parts the lines with <div>, and Firefox with <br>.
    lines = re.split("<div><br>|<div>|<br>", tab.evaluate("note.innerHTML").replace("</div>", ""))
    assert lines == [*"abc", "", "d"]


def test_a_locked_field_is_refused_and_left_alone(tabs, site):
    tab = tabs.open(
        site.page("""<input aria-label=Off disabled><input aria-label=Fixed readonly>
        <fieldset disabled><input aria-label=Inner></fieldset>
        <div role=checkbox aria-label=Agreed aria-checked=false aria-readonly=true
          onclick="report('changed')">x</div>
        <script>oninput = () => report("changed")</script>""")
    )
    briefly = {"timeoutMs": 50}
    refusal(tab, "target_disabled", fill("Off", "x") | briefly)
    refusal(tab, "target_disabled", type_into("Inner", "x") | briefly)
    refusal(tab, "target_readonly", fill("Fixed", "x"))
    refusal(tab, "target_readonly", fill("Agreed", "true"))
    assert site.reports("changed") == []


def test_a_field_that_unlocks_on_focus_is_filled(tabs, site):
    tab = tabs.open(site.page(field("readonly onfocus='readOnly = false'")))
    tab.act(fill("Field", "ann"))
    assert tab.evaluate(VALUE) == "ann"


def test_dates_times_ranges_colours_and_numbers(open_tab, site):
    values = {
        "date": "2031-12-24",
        "time": "18:30",
        "datetime-local": "2031-12-24T18:30",
        "month": "2031-12",
        "week": "2031-W52",
        "range": "35",
        "color": "#ff8800",
        "number": "-12.5",
    }
    inputs = "".join(f"<input type={kind} aria-label={kind}>" for kind in values)
    tab = open_tab(
        site.page(inputs + "<script>onchange = (e) => report('set', e.target.value)</script>")
    )
    tab.act(fill_fields(values))
    wrong = {"date": "24/12/2031", "time": "6pm", "range": "101", "color": "warm", "number": "ten"}
    for kind, value in wrong.items():
        refusal(tab, "value_not_kept", fill(kind, value))
    assert site.reports("set") == list(values.values())


def test_type_goes_key_by_key_and_replaces_one_passage(open_tab, site):
    tab = open_tab(
        site.page(field("value='to do, to be'", "onkeydown = (e) => report('key', e.key)"))
    )
    tab.act(type_into("Field", "!A"), type_into("Field", "$&", replace="do"))
    assert tab.evaluate(VALUE) == "to $&, to be!A"
    assert site.reports("key") == [*"!A$&"]
    refusal(tab, "ambiguous_target", type_into("Field", "x", replace="to"))
    refusal(tab, "target_not_found", type_into("Field", "x", replace="absent"))
    tab.act(UNDO, type_into("Field", "", replace=", to be"))
    assert tab.evaluate(VALUE) == "to do!A"


def test_type_appends_to_an_email_and_after_a_masks_placeholder(tabs, site):
    slots = """field.onbeforeinput = () => field.selectionStart < 4;
    field.oninput = () => {
      const digits = field.value.replace(/\\D/g, "");
      field.value = digits.padEnd(4, "_");
      field.setSelectionRange(digits.length, digits.length);
    }"""
    tab = tabs.open(
        site.page(
            field("value=____", slots) + "<input aria-label=Mail type=email id=mail value=a@b>"
        )
    )
    tab.act(type_into("Field", "12"), type_into("Mail", ".org"))
    assert tab.evaluate("[field.value, mail.value]") == ["12__", "a@b.org"]


@pytest.mark.parametrize("step", [fill, type_into])
def test_a_code_goes_into_its_row_of_boxes(tabs, site, step):
    box = "<input maxlength=1 aria-label='Digit {}' oninput='nextElementSibling?.focus()'>"
    tab = tabs.open(site.page(f"<p>{''.join(map(box.format, range(1, 5)))}</p>"))
    tab.act(step("Digit 1", "4711"))
    assert tab.evaluate("[...document.querySelectorAll('input')].map((box) => box.value)") == [
        *"4711"
    ]


def test_typing_stops_when_the_page_moves_the_focus_elsewhere(tabs, site):
    elsewhere = "<div contenteditable id=chat>.</div>"
    tab = tabs.open(site.page(field("type=password oninput='chat.focus()'") + elsewhere))
    refusal(tab, "value_not_kept", type_into("Field", "hunter2"))
    assert tab.evaluate("chat.textContent") == "."


def test_enter_after_a_fill_goes_to_that_field(open_tab, site):
    tab = open_tab(site.page(field()))
    tab.act(fill("Field", "one"), press("Enter"))
    tab.act(fill("Field", "two"))
    tab.act(press("Enter"))
    assert len(site.reports("sent")) == 2
    tab.act(press("Control+a", label="Field"), press("Delete"))
    assert tab.evaluate(VALUE) == ""


def test_the_clipboard_is_neither_read_nor_written(tabs, site):
    watch = """for (const type of ["copy", "cut", "paste"])
      addEventListener(type, (event) => event.isTrusted && report("clipboard"))"""
    tab = tabs.open(site.page(field(script=watch) + "<div contenteditable aria-label=Note></div>"))
    tab.act(fill("Note", "one\ntwo"), fill("Field", "text"))
    for key in ("Control+c", "Meta+V", "ctrl+shift+v", "Shift+Insert", "Shift+Delete"):
        refusal(tab, "unsupported_action", press("Control+a", label="Field"), press(key))
    assert site.reports("clipboard") == []


def test_a_secret_is_in_no_result(tabs, site):
    tab = tabs.open(
        site.page("""<form><input aria-label=Password type=password value=kept-by-a-manager>
        <input aria-label=Short type=password maxlength=9>
        <input aria-label=Card autocomplete=cc-number
          oninput="value = value.replace(/\\d{4}(?=\\d)/g, '$& ')">
        <input aria-label=Code autocomplete=one-time-code required pattern=x value=918273>
        </form>""")
    )
    batches = [
        [type_into("Password", "!")],
        [type_into("Password", "x", replace="kept")],
        [fill("Password", "swordfish-9"), UNDO],
        [fill("Short", "swordfish-too-long")],
        [fill("Card", "4242424242424242")],
        [{"action": "select", "label": "Code", "values": ["nothing"]}],
        [{"action": "submit", "label": "Code"}],
    ]
    results = [tab.call("act", steps=steps) for steps in batches]
    assert [result["ok"] for result in results] == [True, False, True, False, True, False, False]
    assert tab.evaluate(VALUE) == "kept-by-a-manager!"
    for secret in ("a-manager", "swordfish", "4242 4242", "918273"):
        assert secret not in json.dumps(results)


def test_typing_in_a_closed_shadow_root(open_tab, site):
    tab = open_tab(
        site.page("""<div id=host></div><script>root = host.attachShadow({mode: "closed"});
        root.innerHTML = `<input aria-label=Mail type=email value=a@b>
          <div contenteditable aria-label=Note>old <b>text</b></div>`</script>""")
    )
    tab.act(
        type_into("Mail", ".org"), fill("Note", "one two"), type_into("Note", "1", replace="one")
    )
    held = "[root.firstChild.value, root.lastChild.textContent]"
    assert tab.evaluate(held) == ["a@b.org", "1 two"]


CONSOLE = """<pre id=screen1>&gt; </pre><textarea aria-label=Console id=keys></textarea><script>
  let command = "";
  keys.oninput = ({data}) => { command += data ?? ""; screen1.append(data ?? "") };
  keys.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    report("ran", command);
    screen1.append("\\n> ");
    command = keys.value = "";
  }</script>"""


@pytest.mark.parametrize(
    "step", [type_into("Console", "ls\npwd"), fill("Console", "ls\n")], ids=["type", "fill"]
)
def test_a_newline_that_a_terminal_loses_stops_the_batch(tabs, site, step):
    tab = tabs.open(site.page(CONSOLE))
    assert "press" in refusal(
        tab, "unsupported_action", step, type_into("Console", "x"), press("Enter")
    )
    tab.act(press("Enter", label="Console"))
    # It is known for a terminal now, so nothing goes in.
    refusal(tab, "unsupported_action", type_into("Console", "id\n"))
    tab.act(type_into("Console", "date"), press("Enter"))
    assert site.reports("ran") == ["ls", "date"]


def test_a_text_area_with_a_preview_takes_newlines(tabs, site):
    tab = tabs.open(
        site.page("""<textarea aria-label=Text oninput="raw.textContent = 'Raw: ' + value;
          trimmed.textContent = value.trim(); prose.textContent = 'Says ' + value"></textarea>
        <pre id=raw></pre><p id=prose></p><pre id=trimmed></pre>""")
    )
    tab.act(fill("Text", "one\n"), type_into("Text", "two\nthree\n"))
    assert tab.evaluate(VALUE) == "one\ntwo\nthree\n"


def test_select_never_clicks_what_shows_no_sign_of_a_list(tabs, site):
    tab = tabs.open(
        site.page("""<div class=dropdown><button>Merge</button><button aria-label=More>v</button>
          <ul hidden><li>Squash<li>Rebase</ul></div><a href=/gone>Leave</a>
        <div><button>Ship</button><div>v<div role=menu hidden></div></div></div>
        <form><label>Name <input></label><button>Pay</button></form>
        <script>onclick = oninput = () => { report("touched"); return false }</script>""")
    )
    for label in ("Merge", "Leave", "Ship", "Name", "Pay"):
        refusal(tab, "unsupported_action", select(label, "Squash"))
    refusal(tab, "unsupported_action", fill("Merge", "Squash"))
    assert site.reports("touched") == []


def test_select_opens_a_button_with_a_closed_list_beside_it(tabs, site):
    tab = tabs.open(
        site.page("""<div><button id=size aria-label=Size
          onclick="sizes.hidden = false">None</button>
        <ul id=sizes hidden style="cursor:pointer"
          onclick="size.textContent = event.target.textContent; hidden = true"
          ><li role=option>Small<li role=option>Large</ul></div>""")
    )
    tab.act(select("Size", "Large"))
    assert tab.evaluate("size.textContent") == "Large"


def test_enter_after_a_date_sends_its_form(open_tab, site):
    tab = open_tab(site.page(field("type=date")))
    tab.act(fill("Field", "2031-05-04"), press("Enter"))
    tab.act(fill("Field", "2031-05-05"))
    tab.act(press("Enter"))
    assert len(site.reports("sent")) == 2


@pytest.mark.parametrize(
    "chip", ["<b title=${value}>Ann Lee</b>", "<b>Ann Lee <button>x</button></b>"]
)
def test_a_chip_may_show_a_name_for_the_address(tabs, site, chip):
    tab = tabs.open(
        site.page(f"""<form><div><span id=chips></span>
        <input aria-label=To onblur="chips.innerHTML += `{chip}`; value = ''"></div></form>""")
    )
    assert "Ann Lee" in tab.act(fill("To", "ann@example.org"))["delta"]


def test_a_rejected_date_is_noticed_in_a_field_that_was_invalid_already(tabs, site):
    checks = "field.oninput = () => { field.ariaInvalid = field.value.endsWith('1900') }"
    tab = tabs.open(site.page(field("value=01/01/1900 aria-invalid=true", checks)))
    refusal(tab, "value_not_kept", fill("Field", "02/02/1900"))
    tab.act(fill("Field", "02/02/2000"))


def test_a_mark_that_is_left_from_a_submit_rejects_no_date(tabs, site):
    tab = tabs.open(site.page(field("value=01/01/1900 aria-invalid=true")))
    tab.act(fill("Field", "02/02/2000"))
    assert tab.evaluate(VALUE) == "02/02/2000"


def test_each_field_is_found_in_the_page_that_the_one_before_it_left(tabs, site):
    tab = tabs.open(
        site.page("""<form><label>Code <input onchange="first.firstChild.data = 'Gone'"></label>
        <label id=first>City <input></label>
        <label>Kind <input onchange="second.hidden = false"></label>
        <label id=second hidden>Extra <input></label></form>""")
    )
    error = tab.error("act", steps=[fill_fields({"Code": "1", "City": "A"}) | {"timeoutMs": 50}])
    assert (error["code"], error["field"]) == ("target_not_found", 1)
    tab.act(fill_fields({"Kind": "b", "Extra": "c"}))
    assert tab.evaluate("[...document.forms[0]].map(({value}) => value)") == ["1", "", "b", "c"]


def test_no_text_goes_into_a_field_after_one_that_lost_its_own(tabs, site):
    tab = tabs.open(
        site.page(field("onblur=\"value = 'old'\"") + "<input aria-label=Next id=next>")
    )
    error = tab.error("act", steps=[fill_fields({"Field": "new", "Next": "text"})])
    assert (error["code"], error["field"]) == ("value_not_kept", 0)
    assert tab.evaluate("next.value") == ""
