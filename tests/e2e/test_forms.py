"""Whole forms: many fields in one call, submit, form_invalid and undo."""

import json

import pytest

from tests.support.site import Reply
from tests.support.tokens import count_tokens
from tests.support.value_steps import UNDO, check, fill, fill_fields, press, refusal, select

pytestmark = pytest.mark.reuse_tab

SIGN_UP = """<form method=post action=/joined><h1>Join</h1>
  <p><label>First name <input name=first required></label>
  <p><label>Last name * <input name=last required></label>
  <p><input name=email type=email placeholder=Email>
  <p><label>Password <input name=password type=password></label>
  <p><label>Date of birth <input name=born type=date></label>
  <p><label>Seats <input name=seats type=number value=1></label>
  <p><label>Country <select name=country><option><option value=at>Austria</select></label>
  <fieldset><legend>Plan</legend>
    <label><input type=radio name=plan value=free checked>Free</label>
    <label><input type=radio name=plan value=team>Team</label></fieldset>
  <p><label>About you <textarea name=about></textarea></label>
  <p><label><input type=checkbox name=terms>I accept the terms</label>
  <p><button>Create account</button></form>"""
GIVEN = {
    "First name": "Ann",
    "Last name": "Lee",
    "Email": "ann@example.org",
    "Password": "correct horse",
    "Date of birth": "1990-02-03",
    "Seats": "12",
    "Country": "Austria",
    "Plan": "Team",
    "About you": "One\nTwo",
    "I accept the terms": "true",
}
POSTED = {
    "first": ["Ann"],
    "last": ["Lee"],
    "email": ["ann@example.org"],
    "password": ["correct horse"],
    "born": ["1990-02-03"],
    "seats": ["12"],
    "country": ["at"],
    "plan": ["team"],
    "about": ["One\r\nTwo"],
    "terms": ["on"],
}
SUBMIT = {"action": "submit", "label": "Email"}
FORM_DATA = "Object.fromEntries(new FormData(document.forms[0]))"


@pytest.mark.smoke
def test_ten_fields_are_filled_and_sent_in_one_small_call(open_tab, site, agent):
    tab = open_tab(site.page(SIGN_UP))
    result = agent.text("act", tabId=tab.id, steps=[fill_fields(GIVEN), SUBMIT])
    assert json.loads(result)["ok"], result
    assert [post.form for post in site.posts("/joined")] == [POSTED]
    assert count_tokens(result) <= 250


@pytest.mark.parametrize("place", ["shadow root", "frame"])
@pytest.mark.slow
def test_a_form_in_a_closed_shadow_root_or_another_origins_frame(open_tab, site, place):
    form = SIGN_UP + "<div id=host></div>"
    widget = """<script src=/combobox.js></script>
      <script>combobox(root.getElementById("host"), "City", ["Graz", "Linz"], {search: true})
      </script>"""
    if place == "frame":
        inner = site.page(f"{form}<script>root = document</script>{widget}", site.other_origin)
        html = f"<iframe src={inner} width=900 height=760></iframe>"
    else:
        html = f"""<div id=outer></div><script>root = outer.attachShadow({{mode: "closed"}});
          root.innerHTML = {json.dumps(form)}</script>{widget}"""
    tab = open_tab(site.page(html))
    assert "First name" in refusal(tab, "form_invalid", SUBMIT)
    tab.act(select("City", "Linz"), fill_fields(GIVEN), SUBMIT)
    assert site.wait_for_post("/joined").form == POSTED
    assert site.reports("chosen") == [["Linz"]]


def test_the_browsers_refusal_names_the_fields(tabs, site):
    tab = tabs.open(site.page(SIGN_UP))
    tab.act(fill_fields({"First name": "Ann", "Email": "ann"}))
    click = {"action": "click", "text": "Create account"}
    for step in (SUBMIT, click, press("Enter", label="Email")):
        message = refusal(tab, "form_invalid", step)
        assert "Last name" in message and "Email" in message and "First name" not in message
    assert site.posts() == []


@pytest.mark.parametrize(
    "refuse",
    [
        "iban.ariaInvalid = true; why.hidden = false",
        "fetch('/check').then(() => { iban.ariaInvalid = true; why.hidden = false })",
    ],
    ids=["at once", "by the server"],
)
def test_the_pages_own_refusal_gives_its_reason(tabs, site, refuse):
    tab = tabs.open(
        site.page(f"""<form onsubmit="{refuse}; return false">
        <input aria-label=IBAN id=iban value=AT1 aria-describedby="hint why">
        <p id=hint>20 characters<p id=why hidden>Unknown bank</p><button>Pay</button></form>""")
    )
    assert "Unknown bank" in refusal(tab, "form_invalid", {"action": "submit", "label": "IBAN"})


@pytest.mark.parametrize(
    "refuse",
    [
        "why.className = 'error'",
        "why.style.color = '#c00'",
        "zip.value = ''; zip.ariaInvalid = true",
    ],
    ids=["class", "colour", "emptied"],
)
def test_without_a_sign_in_the_structure_the_pages_words_get_no_verdict(tabs, site, refuse):
    tab = tabs.open(
        site.page(f"""<form onsubmit="{refuse}; why.hidden = false; return false">
        <label>Zip <input id=zip value=1></label><span id=why hidden>Unknown zip</span>
        <label>Email <input></label><p style=color:red>Payments cannot be undone</p>
        <button>Pay</button></form>""")
    )
    assert tab.act(SUBMIT)["effects"] == {"messages": ["Unknown zip"]}


@pytest.mark.parametrize("name", ["Save", "Speichern", "保存"])
def test_a_plain_button_that_marks_a_field_was_refused(tabs, site, name):
    tab = tabs.open(
        site.page(f"""<form><input aria-label=Zip id=zip value=1><input aria-label=City id=city>
        <button type=button onclick="zip.ariaInvalid = true">{name}</button>
        <button type=button onclick="zip.value = ''; city.ariaInvalid = true">Clear</button>
        <button type=button onclick="city.value = 'Graz'">Locate</button></form>""")
    )
    for _ in range(2):
        assert "Zip" in refusal(tab, "form_invalid", {"action": "click", "text": name})
    tab.act({"action": "click", "text": "Locate"}, {"action": "click", "text": "Clear"})


@pytest.mark.parametrize("background", [False, True])
def test_a_script_that_only_asks_for_validity_refuses_nothing(tabs, site, background):
    page = """<form id=f><input aria-label=Zip required><select id=s multiple></select><p id=out>
        <button type=button onclick="s.required = true; s.checkValidity(); s.required = false;
          s.className = 'x'; out.append('1')">Move</button>
        <button type=button onclick="out.append(f.checkValidity())">Count</button>
        <button type=button onclick="f.reportValidity()">Report</button>
        <button type=button onclick="f.requestSubmit()">Send</button>
        <button type=button onclick="f.checkValidity() || f.classList.add('x')">Style</button>"""
    tab = tabs.open(site.page(page), background=background)
    tab.act({"action": "click", "text": "Move"}, {"action": "click", "text": "Count"})
    for name in ["Report", "Report", "Send", "Style"]:
        assert "Zip" in refusal(tab, "form_invalid", {"action": "click", "text": name})


@pytest.mark.parametrize(("status", "code"), [(422, "form_invalid"), (500, None), (200, None)])
def test_the_servers_status_can_turn_a_form_down(tabs, site, status, code):
    site.route("/join", Reply(status=status))
    send = "fetch('/join', {method: 'POST'}).then(() => why.append('Vergeben.')); return false"
    tab = tabs.open(site.page(f'<form onsubmit="{send}"><input aria-label=Email><p id=why></form>'))
    result = tab.call("act", steps=[SUBMIT])
    assert result.get("error", {}).get("code") == code
    assert result["data"]["effects"]["messages"] == ["Vergeben."]


@pytest.mark.parametrize(
    "validate",
    [
        "this.closest('form').onsubmit = () => input.reportValidity()",
        """const internals = this.attachInternals();
        internals.setValidity({valueMissing: true}, 'Needed', input)""",
    ],
    ids=["shadow field", "form-associated"],
)
def test_a_component_that_blocks_its_form_is_named(tabs, site, validate):
    tab = tabs.open(
        site.page(f"""<form method=post><x-field></x-field><button>Pay</button></form><script>
        customElements.define("x-field", class extends HTMLElement {{
          static formAssociated = true;
          connectedCallback() {{
            this.attachShadow({{mode: "open"}}).innerHTML = "<label>Zip <input required></label>";
            const input = this.shadowRoot.querySelector("input");
            {validate};
          }}
        }})</script>""")
    )
    assert "Zip" in refusal(tab, "form_invalid", {"action": "click", "text": "Pay"})
    assert site.posts() == []


def test_a_form_that_the_server_sends_back_is_invalid(open_tab, site):
    form = """<form method=post action=/pay><input aria-label=IBAN name=iban {}>
      <p id=why>{}</p><button>Pay</button></form>"""
    site.route("/pay", Reply(form.format("aria-invalid=true aria-describedby=why", "Unknown bank")))
    tab = open_tab(site.page(form.format("", "")))
    assert "Unknown bank" in refusal(tab, "form_invalid", {"action": "submit", "label": "IBAN"})
    assert len(site.posts("/pay")) == 1


def test_a_form_that_was_sent_and_emptied_is_not_invalid(tabs, site):
    tab = tabs.open(
        site.page("""<form onsubmit="report('sent'); reset(); task.ariaInvalid = true;
          return false">
        <input aria-label=Task id=task required><input type=hidden value=token>
        <label><input type=checkbox>Urgent</label><button value=add>Add</button></form>""")
    )
    tab.act(fill("Task", "Call Ann"), {"action": "submit", "label": "Task"})
    assert site.reports("sent") == [True]


def test_undo_takes_back_one_step_at_a_time(open_tab, tabs, site):
    # In a reused tab, the navigation to this page could be undone too.
    tabs.close_spare()
    tab = open_tab(site.page(SIGN_UP))
    at_first = tab.evaluate(FORM_DATA)
    tab.act(fill_fields(GIVEN))
    filled = tab.evaluate(FORM_DATA)
    tab.act(fill("Seats", "3"), check("I accept the terms", False), select("Country", ""))
    tab.act(UNDO, UNDO, UNDO)
    assert tab.evaluate(FORM_DATA) == filled != at_first
    tab.act(UNDO)
    assert tab.evaluate(FORM_DATA) == at_first
    refusal(tab, "unsupported_action", UNDO)


def test_undo_says_when_it_cannot(tabs, site):
    tab = tabs.open(
        site.page("""<input aria-label=Name id=who>
        <button onclick="textContent = 'Saved'">Save</button>
        <div contenteditable aria-label=Note id=note><b>Bold</b></div>""")
    )
    refusal(tab, "unsupported_action", fill("Note", "plain"), UNDO)
    refusal(
        tab, "unsupported_action", fill("Name", "Ann"), {"action": "click", "text": "Save"}, UNDO
    )
    tab.act(fill("Name", "Bob"))
    tab.evaluate("who.value = 'Typed by the person'")
    refusal(tab, "unsupported_action", UNDO)
    assert tab.evaluate("who.value") == "Typed by the person"


def test_a_submit_whose_confirmation_is_declined_is_no_success(tabs, site):
    form = "<form method=post onsubmit=\"return confirm('Sure?')\"><button>Send</button></form>"
    tab = tabs.open(site.page(form))
    error = tab.error("act", steps=[{"action": "submit", "text": "Send"}])
    assert (error["code"], site.posts()) == ("dialog_open", [])
    tab.act({"action": "submit", "text": "Send", "dialog": "accept"})
    assert len(site.posts()) == 1


def test_submit_presses_no_button_that_sends_no_form(tabs, site):
    tab = tabs.open(site.page("<input><button onclick=\"report('deleted', 1)\">Delete</button>"))
    structure = tab.ok("read_current_page")["context"]["structure"]
    for element in [*structure["forms"], *structure["actions"]]:
        assert tab.error("submit_form", formId=element["id"])["code"] == "unsupported_action"
    assert site.reports("deleted") == []


def test_enter_sends_a_form_that_a_key_release_marks_as_unsaved(open_tab, site):
    tab = open_tab(
        site.page("""<form method=post action=/save onsubmit="dirty = false">
        <input aria-label=Name name=n onkeyup="dirty = true"></form>
        <script>dirty = 0; onbeforeunload = (e) => { if (dirty) e.preventDefault() }</script>""")
    )
    tab.act(fill("Name", "Ann"), press("Enter"))
    assert [post.form for post in site.posts("/save")] == [{"n": ["Ann"]}]


@pytest.mark.chromium_only("only trusted input lets a page ask to stay")
def test_a_form_that_the_page_holds_back_is_no_success(tabs, site):
    stays = "<script>onbeforeunload = (e) => e.preventDefault()</script>"
    tab = tabs.open(site.page(f"<form method=post><button>Send</button></form>{stays}"))
    click = {"action": "click", "text": "Send"}
    assert "not sent" in refusal(tab, "navigation_failed", click)
    assert site.posts() == []
    tab.act(click | {"dialog": "accept"})
    assert len(site.posts()) == 1


def test_an_address_that_loses_a_sign_is_not_kept(tabs, site):
    tab = tabs.open(
        site.page("<input aria-label=Email oninput=\"value = value.replace('_', '')\">")
    )
    refusal(tab, "value_not_kept", fill("Email", "jo_ann@example.org"))


def test_an_amount_that_is_formatted_as_the_field_is_left(tabs, site):
    german = """value = Number(value.replaceAll('.', '').replace(',', '.'))
        .toLocaleString('de', {minimumFractionDigits: 2})"""
    tab = tabs.open(site.page(f'<form><input id=sum aria-label=Sum onchange="{german}"></form>'))
    tab.act(fill("Sum", "1234.5"))
    assert tab.evaluate("sum.value") == "1.234,50"
