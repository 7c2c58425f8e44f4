"""A hidden <select> whose widget gets its options from a server."""

import json

from tests.support.site import Reply
from tests.support.value_steps import fill, refusal, select

PAGE = """<form><label for=who>Kunde</label>
<select id=who tabindex=-1 aria-hidden=true
  style="position:absolute;width:1px;height:1px;clip:rect(0 0 0 0)"></select>
<span><span id=box role=combobox aria-expanded=false tabindex=0
  style="display:inline-block;width:200px;height:24px;border:1px solid"></span></span></form>
<div id=drop hidden><input id=term type=search><ul id=list role=listbox></ul></div>
<script>
const show = (isOpen) => {
  drop.hidden = !isOpen; box.ariaExpanded = isOpen; term.value = list.innerHTML = "";
  (isOpen ? term : box).focus();
};
box.onclick = () => show(drop.hidden);
term.onkeydown = ({ key }) => { if (key === "Escape") show(false) };
term.oninput = async () => {
  const names = await (await fetch("/people")).json();
  list.innerHTML = names.filter((name) => name.includes(term.value))
    .map((name) => `<li role=option>${name}`).join("");
};
list.onclick = ({ target: { textContent: name } }) => {
  who.replaceChildren(new Option(name, name, true, true)); box.textContent = name; show(false);
};
</script>"""


def test_the_widget_is_searched_for_what_its_select_lacks(tabs, site):
    site.route("/people", Reply(json.dumps(["Zoe Quist", "Zoe", "Ann Ott"])))
    tab = tabs.open(site.page(PAGE))
    for step, name in [(select, "Zoe Quist"), (fill, "Zoe"), (select, "Ann Ott")]:
        tab.act(step("Kunde", name))
        assert tab.evaluate("who.value") == name
    refusal(tab, "option_not_found", select("Kunde", "Nobody"))
    assert tab.evaluate("[who.value, drop.hidden]") == ["Ann Ott", True]
