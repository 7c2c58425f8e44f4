"""An audit works the widgets that component libraries build, and says where it could not."""

import pytest

from tests.support.exploring import calls_of, step_of

HELPERS = """<style>.popup { position: fixed; top: 200px; background: white }</style><script>
const send = (name) => fetch(`/api/${name}`, {method: "POST"});
const chosen = {};
function popup(html, onClick) {
  const box = document.body.appendChild(document.createElement("div"));
  Object.assign(box, {className: "popup", innerHTML: html});
  box.addEventListener("click", ({target}) => { box.remove(); onClick(target); });
}
function offer(field, html) {
  field.ariaExpanded = "true";
  popup(html, ({textContent}) => {
    field.ariaExpanded = "false";
    chosen[field.id] = field.value = field.textContent = textContent;
  });
}
const options = "<div role=listbox><p role=option>None<p role=option>Team</div>";
const days = Array.from({length: 31}, (_, day) => `<button>${day + 1}</button>`).join("");
const calendar = `<div role=dialog><button onclick="send('page')">Next</button>${days}</div>`;
const check = (field, isValid) => (field.ariaInvalid = !isValid, isValid);
</script>"""

# Each field, and what the page's script asks of it.
FIELDS = {
    "read-only combobox": (
        '<input id=f role=combobox readonly aria-expanded=false onclick="offer(f, options)">',
        "chosen.f === 'Team'",
    ),
    "combobox that is no input": (
        '<div id=f role=combobox aria-expanded=false onclick="offer(f, options)">Choose</div>',
        "chosen.f === 'Team'",
    ),
    "calendar": (
        '<button id=f type=button aria-haspopup=dialog onclick="offer(f, calendar)">Day</button>',
        "chosen.f > 0",
    ),
    "rule in a script": ("<input id=f>", "check(f, f.value.includes('@'))"),
    "message beside the field": (
        "<div><input id=f><span id=note></span></div>",
        "!(note.textContent = /^[a-z]{5,}$/.test(f.value) ? '' : 'Nur Buchstaben')",
    ),
    "unmarked checkbox": ("<input id=f type=checkbox>", "f.checked"),
    "unchanged value": ("<input id=f value=Uta>", "f.value !== 'Uta'"),
    "editor": ("<div id=f contenteditable=true style='height: 2em'></div>", "f.textContent"),
}


def form(field, rule):
    return f"""{HELPERS}<form novalidate onsubmit="event.preventDefault(); {rule} && send('save')">
        {field}<button>Save</button></form>"""


@pytest.mark.parametrize("kind", FIELDS)
def test_a_form_is_filled_until_the_page_sends_it(auditor, site, kind):
    audit = auditor.audit(site.page(form(*FIELDS[kind])))

    assert calls_of(step_of(audit, "Save")) == ["POST /api/save"]
    assert "Next" not in [action.name for action in audit.plan]
    assert not any(step.unsent for step in audit.steps)


def test_a_form_without_a_button_is_sent(auditor, site):
    page = """<form onsubmit="event.preventDefault(); send('find')"><input aria-label=Find>"""

    assert calls_of(step_of(auditor.audit(site.page(HELPERS + page)), "Find")) == ["POST /api/find"]


def test_a_form_that_sends_nothing_is_a_gap(auditor, site):
    audit = auditor.audit(site.page(form("<input>", "false")))

    assert audit.gaps[0] == 'Filled in, but no request followed: a1 "Save".'


def test_the_items_of_a_menu_in_a_portal_are_run_with_nothing_filled_in(auditor, site):
    items = "<button role=menuitem>Archive</button><button role=menuitem>Delete</button>"
    opens = f"popup('<div role=menu>{items}</div>', (item) => send(item.textContent))"
    page = f"""{HELPERS}<input placeholder=Find><div onclick="void 0" class="modal-root"></div>
        <button aria-haspopup=menu onclick="{opens}">More</button>"""

    audit = auditor.audit(site.page(page))

    assert [action.name for action in audit.plan] == ["Find", "More", "Archive", "Delete"]
    for name in ("Archive", "Delete"):
        step = step_of(audit, name)
        assert (step.what, calls_of(step)) == (f"click menuitem {name}", [f"POST /api/{name}"])


def test_a_dialog_that_asks_for_a_name_is_confirmed_only_in_a_dry_run(auditor, site):
    page = f"""{HELPERS}<button onclick="ask.showModal()">Remove</button>
        <dialog id=ask>Type <b>Atlas</b> <input oninput="yes.disabled = value !== 'Atlas'">
        <button id=yes disabled onclick="send('remove')">Yes</button></dialog>"""

    audit = auditor.audit(site.page(page))

    assert calls_of(step_of(audit, "Yes")) == ["POST /api/remove"]
    assert step_of(auditor.execute(audit, allow_writes=True), "Yes").unsent
    assert site.posts() == []


def test_rows_that_are_clicked_as_a_whole_are_one_action(auditor, site):
    rows = "".join(
        f"<tr onclick=\"send('row')\"><td>{name}<td>Open" for name in ("Ada", "Bo", "Cy")
    )

    audit = auditor.audit(site.page(f"{HELPERS}<table>{rows}</table>"))

    assert [calls_of(step) for step in audit.steps[1:]] == [["POST /api/row"]]


def test_a_view_that_is_drawn_long_after_its_address_is_explored(auditor, site):
    # A channel's message is no timer or request, which a step would wait for.
    page = f"""{HELPERS}<a href="/orders" id=link>Orders</a>
        <button id=pay hidden onclick="send('pay')">Pay</button><script>
        link.onclick = (event) => {{
          event.preventDefault();
          history.pushState(null, "", link.href);
          const [{{port1, port2}}, end] = [new MessageChannel(), Date.now() + 1500];
          port1.onmessage = () => (Date.now() < end ? port2.postMessage(0) : (pay.hidden = false));
          port2.postMessage(0);
        }}</script>"""

    assert calls_of(step_of(auditor.audit(site.page(page)), "Pay")) == ["POST /api/pay"]


def test_a_crowded_region_leaves_steps_for_the_other_views(auditor, site):
    buttons = "".join(f"<button>Tool {number}</button>" for number in range(30))
    page = f"""{HELPERS}{buttons}<button role=tab onclick="more.hidden = false">Billing</button>
        <button id=more hidden onclick="send('pay')">Pay</button>"""

    audit = auditor.audit(site.page(page), max_steps=14)

    assert step_of(audit, "Billing").outcome == "ok"
