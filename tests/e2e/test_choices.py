"""check and select: checkboxes, radio buttons, native and ARIA lists, sliders."""

import json

import pytest

from tests.support.site import Reply
from tests.support.value_steps import UNDO, check, fill, fill_fields, refusal, select

pytestmark = pytest.mark.reuse_tab

PLACES = ["Austria", "Guinea", "Guinea-Bissau", "Niger", "Nigeria", "Papua New Guinea"]
MANY = [f"Item {number}" for number in range(150)]
REPORT_CHANGES = "<script>onchange = ({target}) => report('changed', target.value)</script>"


def combobox(labels=PLACES, around="<div id=host></div>", **shape):
    return f"""{around}<script src=/combobox.js></script>
      <script>combobox(host, "Place", {json.dumps(labels)}, {json.dumps(shape)})</script>"""


def test_a_label_that_points_at_a_widget_names_it(tabs, site):
    tab = tabs.open(
        site.page("""<label for=speed>Speed</label>
        <span id=speed role=combobox tabindex=0 aria-labelledby=slow aria-owns=menu
          onclick="menu.hidden = false">Slow</span>
        <ul id=menu role=listbox hidden
          onclick="speed.textContent = event.target.textContent; hidden = true">
          <li role=option id=slow>Slow</li><li role=option>Fast</li></ul>""")
    )
    tab.act(select("Speed", "Fast"))
    assert tab.evaluate("speed.textContent") == "Fast"


def test_check_clicks_only_what_has_to_change(open_tab, site):
    tab = open_tab(
        site.page("""<label><input type=checkbox checked onclick="report('click', 'on')">On</label>
        <label><input type=checkbox id=styled hidden>Styled, see <a href=/terms>terms</a></label>
        <label><input type=checkbox id=mixed>Mixed</label>
        <button role=switch aria-checked=false id=dark
          onclick="fetch('/save').then(() => { ariaChecked = true })">Dark</button>
        <label><input type=checkbox onclick="return false">Stuck</label>
        <script>mixed.indeterminate = true</script>""")
    )
    tab.act(check("On"), check("Styled, see terms"), check("Dark"), check("Mixed", False))
    assert site.reports("click") == []
    state = "[styled.checked, dark.ariaChecked, mixed.checked, mixed.indeterminate]"
    assert tab.evaluate(state) == [True, "true", False, False]
    refusal(tab, "value_not_kept", check("Stuck"))


def test_a_radio_group_is_set_by_its_name_or_by_a_button(tabs, site):
    radios = "".join(f"<label><input type=radio name=size value={s}>{s}</label>" for s in "SML")
    tab = tabs.open(
        site.page(f"<fieldset><legend>Size</legend>{radios}</fieldset>{REPORT_CHANGES}")
    )
    tab.act(fill_fields({"Size": "M"}), select("Size", "L"), check("S"), UNDO)
    assert "S; M; L" in refusal(tab, "option_not_found", select("Size", "XL"))
    refusal(tab, "unsupported_action", check("L", False))
    refusal(tab, "invalid_tool_input", select("Size", "S", "M"))
    assert site.reports("changed") == [*"MLSL"]


def test_a_native_select(open_tab, site):
    tab = open_tab(
        site.page(f"""<select aria-label=Plan><option>Free<option value=t>Team
          <option>Team plus<option disabled>Legacy</select>
        <select aria-label=Days multiple id=days><option selected>Mon<option>Tue<option>Wed</select>
        <select aria-label=Stuck onchange="selectedIndex = 0"><option>A<option>B</select>
        {REPORT_CHANGES}""")
    )
    tab.act(select("Plan", "Team plus"), select("Plan", "t"), select("Plan", "Team"))
    assert "Free; Team; Team plus" in refusal(tab, "option_not_found", select("Plan", "Gold"))
    refusal(tab, "target_disabled", select("Plan", "Legacy") | {"timeoutMs": 50})
    assert site.reports("changed") == ["Team plus", "t"]
    tab.act(select("Days", "Tue", "Wed"))
    assert tab.evaluate("[...days.selectedOptions].map((day) => day.text)") == ["Tue", "Wed"]
    refusal(tab, "value_not_kept", select("Stuck", "B"))


def test_a_select_waits_for_options_that_depend_on_another(tabs, site):
    site.route("/cities", Reply("<option>Graz<option>Linz", delay=0.4))
    tab = tabs.open(
        site.page("""<select aria-label=Country onchange="fetch('/cities').then((r) => r.text())
          .then((html) => { city.innerHTML = html })"><option><option>Austria</select>
        <select aria-label=City id=city></select>""")
    )
    tab.act(fill_fields({"Country": "Austria", "City": "Linz"}))
    assert tab.evaluate("city.value") == "Linz"


@pytest.mark.parametrize(
    "shape",
    [{}, {"portal": True, "silent": True}, {"search": True}, {"search": True, "remote": "/find"}],
    ids=["button", "portalled", "searchable", "remote"],
)
def test_a_combobox_takes_the_exact_option(open_tab, site, shape):
    site.route("/find", Reply(delay=0.3))
    tab = open_tab(site.page(combobox(**shape)))
    tab.act(select("Place", "Guinea"))
    tab.act(fill_fields({"Place": "Nigeria"}))
    assert site.reports("chosen") == [["Guinea"], ["Nigeria"]]


@pytest.mark.parametrize("search", [False, True])
@pytest.mark.slow
def test_a_missing_option_lists_the_others_and_leaves_the_dialog_open(tabs, site, search):
    modal = "<dialog id=box><div id=host></div></dialog><script>box.showModal()</script>"
    tab = tabs.open(site.page(combobox(around=modal, search=search, chosen=["Niger"])))
    briefly = {"timeoutMs": 600}
    assert "Austria; Guinea" in refusal(tab, "option_not_found", select("Place", "Peru") | briefly)
    refusal(tab, "option_not_found", fill_fields({"Place": "Austr"}))
    assert site.reports("chosen") == []
    tab.act(select("Place", "Austria"), UNDO)
    assert tab.evaluate("[box.open, host.dataset.chosen]") == [True, "Niger"]


@pytest.mark.parametrize(
    "shape",
    [{"search": True, "remote": "/find"}, {"chosen": ["Papua New Guinea"]}],
    ids=["the search text stays", "a longer name is shown"],
)
def test_a_click_that_chooses_nothing_is_not_kept(tabs, site, shape):
    site.route("/find", Reply())
    tab = tabs.open(site.page(combobox(ignores=True, **shape)))
    refusal(tab, "value_not_kept", select("Place", "Guinea"))


def test_fill_chooses_in_a_list_unless_the_next_step_does(tabs, site):
    tab = tabs.open(site.page(combobox(search=True) + "<input aria-label=Note>"))
    tab.act(fill("Place", "Austria"), fill("Note", "x"))
    tab.act(fill("Place", "Niger"), {"action": "click", "role": "option", "name": "Nigeria"})
    assert site.reports("chosen") == [["Austria"], ["Nigeria"]]


def test_a_combobox_that_takes_free_text_keeps_it(tabs, site):
    tab = tabs.open(site.page(combobox(search=True)))
    tab.evaluate("document.querySelector('input').onblur = null")
    tab.act(fill_fields({"Place": "Nig"}))
    assert tab.evaluate("document.querySelector('input').value") == "Nig"
    assert site.reports("chosen") == []


def test_chips_whose_options_leave_the_list(tabs, site):
    tab = tabs.open(
        site.page("""<div><span id=chips></span>
        <input role=combobox aria-label=To aria-controls=list></div><div role=listbox id=list></div>
        <script>const chosen = new Set(["Ann", "Bob"]);
        function draw() {
          chips.innerHTML = [...chosen].map((name) => `<span>${name}<button aria-label=Remove
            onclick="chosen.delete('${name}'); draw()">&times;</button></span>`).join("");
          list.innerHTML = ["Ann", "Ann Lee", "Bob", "Cy"].filter((name) => !chosen.has(name)).map(
            (name) => `<p role=option onclick="chosen.add('${name}'); draw()">${name}`).join("");
        }
        draw()</script>""")
    )
    tab.act(select("To", "Ann", "Cy"))
    assert tab.evaluate("[...chosen]") == ["Ann", "Cy"]


def test_a_remove_button_beside_a_list_is_left_alone(tabs, site):
    row = """<div><span>Ann Lee <button aria-label="Remove member" onclick="report('removed')"
      ></button></span><span id=host></span></div>"""
    tab = tabs.open(site.page(combobox(around=row, chosen=["Niger"])))
    tab.act(select("Place", "Austria"))
    assert (site.reports("chosen"), site.reports("removed")) == ([["Austria"]], [])


def test_a_list_whose_visible_rows_have_no_roles(tabs, site):
    tab = tabs.open(
        site.page("""<div><span id=shown></span><input role=combobox aria-label=Place readonly
          aria-controls=list aria-expanded=false id=field
          onclick="popup.hidden = false; ariaExpanded = true"></div>
        <div id=popup hidden>
          <div role=listbox id=list style="height: 0; overflow: hidden"><p role=option>v1</div>
          <div style="cursor: pointer" onclick="pick(this)">Graz</div>
          <div style="cursor: pointer" onclick="pick(this)">Linz</div></div>
        <script>function pick(row) {
          report("chosen", shown.textContent = row.textContent);
          popup.hidden = true;
          field.ariaExpanded = false;
        }</script>""")
    )
    tab.act({"action": "click", "label": "Place"})
    tab.act(select("Place", "Linz"))
    assert site.reports("chosen") == ["Linz"]


def test_opening_a_list_chooses_nothing_under_the_pointer(tabs, site):
    tab = tabs.open(
        site.page("""<div role=combobox aria-label=Place tabindex=0 aria-controls=list id=field
          onmousedown="list.hidden = false" onkeydown="list.hidden = false">None</div>
        <div role=listbox id=list hidden style="position: fixed; inset: 8px; background: white"
          onmouseup="report('chosen', field.textContent = event.target.textContent); hidden = true"
          ><div role=option>Graz</div><div role=option>Linz</div></div>""")
    )
    tab.act(select("Place", "Linz"))
    assert site.reports("chosen") == ["Linz"]


def test_a_virtual_list_is_scrolled_to_the_option(open_tab, site):
    tab = open_tab(site.page(combobox(MANY, virtual=True, portal=True)))
    tab.act(select("Place", "Item 61"))
    assert site.reports("chosen") == [["Item 61"]]


@pytest.mark.parametrize("search", [False, True])
def test_a_multiple_choice_ends_as_exactly_the_values(tabs, site, search):
    tab = tabs.open(site.page(combobox(multiple=True, search=search, chosen=["Austria", "Niger"])))
    tab.act(select("Place", "Niger", "Guinea"))
    assert tab.evaluate("host.dataset.chosen") == "Niger,Guinea"


def test_a_single_choice_takes_one_value(tabs, site):
    tab = tabs.open(site.page(combobox()))
    refusal(tab, "value_not_kept", select("Place", "Nigeria", "Niger"))


def test_a_listbox_that_is_always_open(tabs, site):
    option = "<li role=option aria-selected={} onclick=\"ariaSelected = ariaSelected != 'true'\">{}"
    options = option.format("true", "Red") + option.format("false", "Green")
    tab = tabs.open(
        site.page(f"<ul role=listbox aria-multiselectable=true aria-label=Tags>{options}</ul>")
    )
    chosen = "[...document.querySelectorAll('[aria-selected=true]')].map((o) => o.textContent)"
    tab.act(select("Tags", "Green"))
    assert tab.evaluate(chosen) == ["Green"]
    tab.act(UNDO)
    assert tab.evaluate(chosen) == ["Red"]


def test_an_aria_slider(open_tab, site):
    tab = open_tab(
        site.page("""<div role=slider aria-label=Volume tabindex=0 id=slider aria-valuenow=10
          aria-valuemin=0 aria-valuemax=100>o</div>
        <script>slider.onkeydown = ({key}) => {
          const stride = {ArrowRight: 2, ArrowLeft: -2, PageUp: 20, PageDown: -20}[key] ?? 0;
          slider.ariaValueNow = Math.max(0, Math.min(100, Number(slider.ariaValueNow) + stride));
        }</script>""")
    )
    tab.act(fill("Volume", "64"))
    refusal(tab, "value_not_kept", fill("Volume", "150"))
    assert tab.evaluate("slider.ariaValueNow") == "64"
    refusal(tab, "value_not_kept", fill("Volume", "33"))
