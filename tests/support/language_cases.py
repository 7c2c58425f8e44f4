"""Pages full of the English words, classes and colours that tempt a guess, each with a batch."""

from dataclasses import dataclass, field
from typing import Any

from tests.support.agent import Json
from tests.support.site import PAGES, Reply


@dataclass(frozen=True)
class Case:
    """`outcome` is "ok" or an error code. A page reports what it did as `did`."""

    html: str
    steps: list[Json]
    outcome: str = "ok"
    routes: dict[str, Reply] = field(default_factory=dict)


def click(text: str, **rest: Any) -> Json:
    return {"action": "click", "text": text, **rest}


def fill(label: str, value: str) -> Json:
    return {"action": "fill", "label": label, "value": value}


def select(label: str, *values: str, **rest: Any) -> Json:
    return {"action": "select", "label": label, "values": list(values), **rest}


def upload(text: str) -> Json:
    files = [{"name": "rows.csv", "mimeType": "text/csv", "base64": "MSwy"}]
    return {"action": "upload", "text": text, "files": files}


def page(body: str, script: str = "") -> str:
    return f"""<!doctype html><style>.error {{ color: #c00 }} .success {{ color: green }}
      .toast {{ position: fixed; bottom: 9px; right: 9px; background: #eee }}</style>
      {body}<p id=note></p><script src=/combobox.js></script><script>
      const byId = (id) => document.getElementById(id);
      const say = (text) => {{ byId("note").textContent = text; report("did", text) }};
      {script}</script>"""


def form(on_submit: str) -> str:
    return page(
        """<form id=profile novalidate><p><label>Website <input id=site></label>
        <span id=hint class=error></span></p><button>Save</button></form>""",
        f"""byId("profile").onsubmit = async (event) => {{
          event.preventDefault(); {on_submit} }}""",
    )


def uploader(on_change: str) -> str:
    return page(
        "<label>Import file <input id=file type=file></label>",
        f"""byId("file").onchange = async () => {{ {on_change} }}""",
    )


def combobox(shape: str) -> str:
    return page(
        "<div id=host></div><button>Next</button>",
        f"""combobox(byId("host"), "City", ["Port Louis", "Portland East", "Portland West",
          "No city"], {shape})""",
    )


SAVE = [fill("Website", "nowhere"), click("Save")]
POST = """await fetch("/save", {method: "POST"});"""
POSTED_FORM = page(
    """<form method=post action=/save><label>Website <input name=site></label>
    <button>Save</button></form>"""
)
CHOICE = """<p>Save the changes?</p><button onclick="say('Discarded')">Do not save</button>
    <button onclick="say('Cancelled')">Cancel order</button>
    <button onclick="say('Printed')">Print (2)</button>"""
BRIEFLY = {"timeoutMs": 200}

FORMS = {
    "accepted form": Case(form(POST + """say("Your profile was saved")"""), SAVE),
    "accepted with the word error": Case(form(POST + """say("Saved with no error")"""), SAVE),
    "note by a field": Case(form("""byId("hint").textContent = "This is not valid" """), SAVE),
    "red banner": Case(
        form(POST + """byId("note").className = "error"; say("Error: saving failed")"""), SAVE
    ),
    "plain refusal": Case(form("""say("Please enter a valid address")"""), SAVE),
    "invalid field": Case(
        form("""byId("site").ariaInvalid = true; byId("hint").textContent = "Try again" """),
        SAVE,
        "form_invalid",
    ),
    "required field": Case(
        page("<form><label>Name <input required></label><button>Send</button></form>"),
        [click("Send")],
        "form_invalid",
    ),
    "refused by status": Case(
        POSTED_FORM, SAVE, "form_invalid", {"/save": Reply(POSTED_FORM + "Not allowed", 422)}
    ),
    "banner on the next page": Case(
        POSTED_FORM,
        SAVE,
        routes={"/save": Reply(POSTED_FORM + "<div class=error>The address is invalid</div>")},
    ),
    "button that is no submit": Case(
        page("""<div role=dialog><label>Mail <input id=mail></label>
          <button onclick="byId('mail').ariaInvalid = true">Save</button></div>"""),
        [fill("Mail", "nobody"), click("Save")],
        "form_invalid",
    ),
}

MESSAGES = {
    "toast": Case(
        page(
            """<button onclick="byId('note').className = 'toast';
          say('Link copied')">Share</button>"""
        ),
        [click("Share")],
    ),
    "loading text": Case(
        page(
            "<button id=go>Refresh</button>",
            """byId("go").onclick = async () => {
              byId("note").textContent = "Loading…"; await fetch("/rows"); say("Twelve rows") }""",
        ),
        [click("Refresh"), {"action": "read"}],
        routes={"/rows": Reply(delay=0.5)},
    ),
    "loading text that stays": Case(
        page("""<button onclick="say('Please wait')">Refresh</button>"""), [click("Refresh")]
    ),
    "slow request": Case(
        page("""<button onclick="say('Sending'); fetch('/pay', {method: 'POST'})">Pay</button>"""),
        [click("Pay")],
        routes={"/pay": Reply(delay=9)},
    ),
    "failed request": Case(
        form(POST + """say("Something went wrong")"""), SAVE, routes={"/save": Reply(status=500)}
    ),
    "sign-in page": Case(
        page("<a href=/next>Reports</a>"),
        [click("Reports")],
        routes={"/next": Reply("<h1>Access denied</h1><p>Session expired. Please log in.</p>")},
    ),
    "no effect": Case(page("<p>Error codes</p><button>Submit</button>"), [click("Submit")]),
}

UPLOADS = {
    "upload with a count of failures": Case(
        uploader("""say("12 rows imported, 0 failed")"""), [upload("Import file")]
    ),
    "upload with a red refusal": Case(
        uploader("""byId("note").className = "error"; say("File is too large")"""),
        [upload("Import file")],
    ),
    "upload that is emptied": Case(
        uploader("""byId("file").value = ""; say("Invalid file type")"""),
        [upload("Import file")],
    ),
}

CHOICES = {
    "native list": Case(
        page("""<label>Room <select onchange="say(this.value)"><option>Any<option>No smoking
          <option>Quiet (3)</select></label>"""),
        [select("Room", "Quiet"), select("Room", "smoking", **BRIEFLY)],
        "option_not_found",
    ),
    "custom list": Case(combobox("{portal: true}"), [select("City", "Portland West")]),
    "list with chips": Case(
        combobox("""{search: true, multiple: true, chosen: ["No city"]}"""),
        [select("City", "Port Louis")],
    ),
    "two suggestions": Case(
        combobox("{search: true}"), [fill("City", "Portland"), click("Next")], "ambiguous_target"
    ),
    "list that ignores the choice": Case(
        combobox("{ignores: true}"), [select("City", "Port Louis")], "value_not_kept"
    ),
    "toggles without labels": Case(
        page("""<div><span>Share screen</span> <input type=checkbox onchange="say('First')"></div>
          <div><span>Mute all</span> <input type=checkbox onchange="say('Second')"></div>"""),
        [{"action": "check", "label": "Mute all", "checked": True}],
    ),
    "cancelled toggle": Case(
        page("""<label><input type=checkbox onclick="return false"> Allow copies</label>"""),
        [{"action": "check", "label": "Allow copies", "checked": True}],
        "value_not_kept",
    ),
    "drag": Case(
        page("""<ul><li id=card draggable=true>Write report</ul>
          <ul style=min-height:60px aria-label="Done" ondragover="return false"
            ondrop="this.append(byId('card')); say('Moved')"><li>Send invoice</ul>"""),
        [{"action": "drag", "text": "Write report", "to": "Send invoice", "position": "after"}],
    ),
}

VALUES = {
    "mask that changes an amount": Case(
        page("""<label>Price <input oninput="value = value.replace(/[.,]/, '')"></label>"""),
        [fill("Price", "2.5")],
        "value_not_kept",
    ),
    "mask that groups digits": Case(
        page("""<label>Total <input onchange="value = (+value).toLocaleString()"></label>"""),
        [fill("Total", "12500")],
    ),
    "text that is cut": Case(
        page("""<label>Title <input oninput="value = value.slice(0, 4)"></label>"""),
        [fill("Title", "Quarterly figures")],
        "value_not_kept",
    ),
}

NAMES = {
    "negated name": Case(page(CHOICE), [click("save", **BRIEFLY)], "target_not_found"),
    "longer name": Case(page(CHOICE), [click("order", **BRIEFLY)], "target_not_found"),
    "name with a count": Case(page(CHOICE), [click("Print")]),
    "label with a word in brackets": Case(
        page("<label>Name (required) <input></label>"),
        [fill("Name", "Robin") | BRIEFLY],
        "target_not_found",
    ),
    "link that is styled as disabled": Case(
        page("<style>.disabled { pointer-events: none }</style><a href=/ class=disabled>Next</a>"),
        [click("Next", **BRIEFLY)],
        "target_disabled",
    ),
}

APPS = {
    "expenses": Case(
        (PAGES / "expenses.html").read_text(),
        [
            click("New expense"),
            select("Category", "Travel: rail"),
            {"action": "fill", "fields": [["Date", "2031-05-04"], ["Amount", "1250"]]},
            upload("Attach receipt"),
            click("File expense"),
        ],
        routes={"/categories": Reply()},
    ),
    "inbox": Case(
        (PAGES / "inbox.html").read_text(),
        [
            click("Payment failed"),
            click("Reply"),
            fill("Message body", "Try again"),
            click("Send"),
        ],
        routes={
            "/mail/list": Reply(
                '[{"id": 1, "from": "Robin", "subject": "Payment failed"}]',
                headers={"Content-Type": "application/json"},
            ),
            "/mail/body": Reply("Error in the last invoice"),
        },
    ),
    "sign-up form": Case(
        (PAGES / "trees/form.html").read_text(),
        [
            {"action": "fill", "fields": [["Name", "Ada Lovelace"], ["Plan", "Company"]]},
            {"action": "check", "label": "Accept the terms", "checked": True},
            click("Save", **BRIEFLY),
        ],
        "target_not_found",
    ),
    "plans": Case(
        (PAGES / "trees/modal.html").read_text(),
        [click("Buy", within="Pro"), click("Change")],
        "ambiguous_target",
    ),
}

CASES = FORMS | MESSAGES | UPLOADS | CHOICES | VALUES | NAMES | APPS
