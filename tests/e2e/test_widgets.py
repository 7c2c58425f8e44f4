"""Ways of building a widget that are common in libraries and older pages."""

import pytest

from tests.support.steps import click, step
from tests.support.value_steps import fill, refusal, select, type_into

pytestmark = pytest.mark.reuse_tab

CARDS = "".join(
    f"""<div class=card style="display:inline-block"><div>{name}</div>
    <div><button onclick="report('added', '{name}')">Add</button></div></div>"""
    for name in ["Soup", "Salad"]
)
LOOKS = """<style>i { display:inline-block; width:16px; height:16px; cursor:pointer }
    .a { content:url(/art/delete.png) } .b { background:url(/art/star.svg) }</style>
    <div><p>Lunch on Friday</p><p><i class=a></i><i class=b></i></p></div>
    <p><i style="background-color:teal"></i><i style="background-color:navy"></i></p>
    <ul onclick=""><li>Rice<li>Tea</ul>
    <ul role=tablist><li role=tab><a href=#news>News</a></ul>
    <div onclick=""><span role=spinbutton aria-label=Hours aria-valuenow=4>4</span>:</div>
    <span style="position:relative;cursor:pointer"><input type=checkbox aria-label=Urgent
      style="position:absolute;opacity:0;margin:0"><svg width=16 height=16></svg></span>
    <div><input><div>Genre</div></div>
    <table role=grid><tr onclick=""><td onclick="">Oak<td onclick="">12</table>
    <table role=grid aria-rowcount=9><tr><td aria-colindex=1 onclick="">Elm</table>
    <div><span role=gridcell>Fir</span><i class=resize-handle></i></div>
    <div><span id=size class=label onclick="">Size</span>
      <button aria-haspopup=listbox aria-labelledby="now size"><span id=now>Small</span></button>
      <div aria-hidden=true style="opacity:0"><select tabindex=-1><option>Small</select></div></div>
    <div><label for=day>Day</label><input id=day type=hidden><input></div>
    <div><label for=tags>Tags</label>
      <div><div role=textbox contenteditable aria-label="New tag"></div></div>
      <input id=tags tabindex=-1 style="opacity:0"></div>"""
DATE_PARTS = """<div role=group aria-label=Due id=due></div><script>
    for (const [name, most] of [["Tag", 31], ["Monat", 12], ["Jahr", 9999]]) {
      const part = due.appendChild(document.createElement("span"));
      Object.assign(part, {role: "spinbutton", ariaLabel: name, ariaValueMax: most, tabIndex: 0});
      part.textContent = "--";
      let typed = "";
      part.onblur = () => { typed = ""; due.ariaInvalid = due.lastChild.textContent > 2031 };
      part.onkeydown = ({key}) => { part.ariaValueNow = +(part.textContent = typed += key) };
    }</script>"""
TIME_PARTS = """<div role=group aria-label=Due id=due></div><script>
    for (const most of [12, 31, 9999, 12, 59, 1]) {
      const part = due.appendChild(document.createElement("span"));
      Object.assign(part, {role: "spinbutton", ariaValueMax: most, tabIndex: 0, textContent: "--"});
      let typed = "";
      part.onblur = () => { typed = "" };
      part.onkeydown = ({key}) => {
        part.textContent = typed += key;
        part.ariaValueNow = most == 1 ? +(key == "p") : +typed;
      };
    }</script>"""
# It is built around a hidden select, shows its choices as options, and drops one at the press.
AROUND_A_SELECT = """<label for=real>Cities</label>
    <div role=combobox aria-expanded=false tabindex=0 id=box>
      <select id=real multiple hidden><option selected>Paris<option>Rome</select>
      <div role=listbox id=chips></div>
      <div role=listbox id=list hidden><div role=option>Rome</div></div></div><script>
    const draw = () => chips.replaceChildren(...[...real.selectedOptions].map((option) => {
      const chip = document.createElement("div");
      Object.assign(chip, {role: "option", ariaSelected: true});
      chip.innerHTML = `${option.text}<button aria-label="Remove it">Remove item</button>`;
      chip.lastChild.onmousedown = () => { option.selected = false; draw() };
      return chip;
    }));
    const show = (open) => { box.ariaExpanded = open; list.hidden = !open };
    box.onkeydown = ({key}) => show(key != "Escape");
    list.onclick = () => { real[1].selected = true; show(false); draw() };
    draw()</script>"""
# Its search box is in the popup, and hides the options that do not match.
WITH_A_SEARCH_BOX = """<div role=combobox aria-label=City aria-expanded=false aria-controls=list
      tabindex=0 id=box>Choose</div><div id=popup hidden><input aria-label=Search id=search>
      <div role=listbox id=list><div role=option>Rome</div>
      <div role=option aria-disabled=true>Oslo</div></div></div><script>
    const show = (open) => { box.ariaExpanded = open; popup.hidden = !open; search.focus() };
    onkeydown = ({key}) => show(key != "Escape");
    search.oninput = () => {
      for (const row of list.children) row.hidden = !row.textContent.includes(search.value);
    }</script>"""
CODE = """<div role=group aria-label=Code id=code
    oninput="event.target.nextElementSibling?.focus()"><input aria-label=First maxlength=1
    autocomplete=one-time-code><input aria-label=Second maxlength=1></div>"""
# Only a script knows that these buttons send anything.
BY_SCRIPT = """<div role=dialog><input id=mail aria-label=Email value=nope>
    <button type=button onclick="mail.ariaInvalid = !mail.value.includes('@')">Save</button>
    <button type=button onclick="mail.value = ''; mail.ariaInvalid = true">Clear</button></div>"""
# While a tile is held, only a gap moves through the grid.
GAPS = """<ul id=tiles style="width:200px;user-select:none"><li>A<li>B<li>C<li>D</ul>
    <style>li { float:left; width:90px; height:60px; list-style:none }</style><script>
    const gap = document.createElement("li");
    let held;
    onpointerdown = ({target}) => {
      (held = target).after(gap);
      held.style = "position:absolute; pointer-events:none";
    };
    onpointerup = () => { gap.replaceWith(held); held.style = ""; held = null };
    onpointermove = ({x, y}) => {
      const over = document.elementFromPoint(x, y).closest("li");
      if (!held || !over || over === gap) return;
      over[over.previousSibling === gap ? "after" : "before"](gap);
    };</script>"""
SLOW_TO_CLOSE = """<div id=host></div><script>
    host.attachShadow({mode: "open"}).innerHTML = `<button onclick="this.className = 'closing';
      this.animate({opacity: 0.5}, 400).onfinish = () => this.remove()">Close</button>`</script>"""
TERMINAL = """<pre id=shown>$ </pre><input aria-label=Shell style="opacity:0"
    oninput="shown.append(value); value = ''">
    <input aria-label=Sink style="opacity:0" oninput="value = ''">"""
# Like the libraries, it places the tile by the way that the pointer last went.
TILES = """<ul id=tiles style="width:200px;user-select:none"><li>A<li>B<li>C<li>D</ul>
    <style>li { float:left; width:90px; height:60px; list-style:none }</style><script>
    let held, lastX;
    onpointerdown = ({target}) => { held = target };
    onpointerup = () => { held = null };
    onpointermove = ({x, y}) => {
      const over = document.elementFromPoint(x, y).closest("li");
      const box = over?.getBoundingClientRect();
      if (held && over && over !== held && x < lastX && x < box.x + 30) over.before(held);
      lastX = x;
    };</script>"""


def test_controls_without_a_name_or_a_role_are_listed_once_and_told_apart(site, tabs):
    view = tabs.open(site.page(LOOKS)).ok("observe", mode="controls")["view"]
    assert [line.split(" ", 1)[1] for line in view.splitlines()] == [
        "clickable delete",
        "clickable star",
        "clickable color teal",
        "clickable color navy",
        "tab News",
        "spinbutton Hours = 4",
        "checkbox Urgent",
        "textbox Genre",
        "row Oak | 12",
        "table [1 of 9 rows loaded, scroll for more]",
        "clickable resize handle",
        "combobox Size = Small",
        "textbox Day",
        "textbox New tag",
    ]


def test_within_finds_a_card_that_flows_inline(site, tabs):
    tabs.open(site.page(CARDS)).act(click("Add", within="Salad"))
    assert site.reports("added") == ["Salad"]


def test_a_click_on_words_of_a_passage_lands_on_those_words(site, tabs):
    script = "ondblclick = (e) => report('at', document.caretPositionFromPoint(e.x, e.y).offset)"
    tab = tabs.open(site.page(f"<script>{script}</script><p>Category of the cat that sat on a mat"))
    tab.act(step("double_click", "cat"))
    assert site.reports("at")[0] in range(16, 20)


def test_a_date_is_spread_over_its_parts_unless_the_page_refuses_it(site, tabs):
    tab = tabs.open(site.page(DATE_PARTS))
    tab.act(fill("Due", "2031-05-04"))
    assert "like 2031-12-24" in refusal(tab, "value_not_kept", fill("Due", "2031-02-30"))
    assert tab.evaluate("due.textContent") == "04052031"
    assert "invalid" in refusal(tab, "value_not_kept", fill("Due", "2032-05-04"))


def test_a_time_is_spread_over_parts_that_count_twelve_hours(site, tabs):
    tab = tabs.open(site.page(TIME_PARTS))
    tab.act(fill("Due", "2031-05-04T18:30"))
    assert "like 2031-12-24T18:30" in refusal(tab, "value_not_kept", fill("Due", "2031-05-04"))
    assert tab.evaluate("due.textContent") == "050420310630p"


def test_a_range_takes_both_of_its_dates(site, tabs):
    tab = tabs.open(site.page(TIME_PARTS.replace("12, 59, 1]", "12, 31, 9999]")))
    tab.act(fill("Due", "2031-05-04/2031-06-09"))
    assert "24/2031" in refusal(tab, "value_not_kept", fill("Due", "2031-05-04"))
    assert tab.evaluate("due.textContent") == "0504203106092031"


def test_cells_in_wrappers_are_cells_of_their_row(site, tabs):
    cells = "<div><div role=gridcell>{}</div><div role=gridcell>{}</div></div>"
    row = f"<div role=row>{cells.format('Oak', 12)}{cells.format('Elm', 7)}</div>"
    tab = tabs.open(site.page(f"<div role=grid>{row * 2}</div>"))
    assert "| Oak | 12 | Elm | 7 |" in tab.ok("observe", mode="text")["view"]


def test_a_refusal_names_the_list_in_place_of_a_hidden_select(site, tabs):
    form = """<form><div><button type=button role=combobox aria-label=Size>Choose</button>
      <select required aria-hidden=true tabindex=-1 style="opacity:0"></select></div>
      <button>Order</button></form>"""
    assert "Size" in refusal(tabs.open(site.page(form)), "form_invalid", click("Order"))


def test_a_list_around_a_hidden_select_goes_by_its_label_and_its_choices(site, tabs):
    tab = tabs.open(site.page(AROUND_A_SELECT))
    tab.act(select("Cities", "Rome"))
    assert tab.evaluate("[...real.selectedOptions].map((option) => option.text)") == ["Rome"]


@pytest.mark.parametrize(
    ("city", "code"), [("Bern", "option_not_found"), ("Oslo", "target_disabled")]
)
def test_a_list_is_closed_again_when_its_option_cannot_be_had(site, tabs, city, code):
    tab = tabs.open(site.page(WITH_A_SEARCH_BOX))
    refusal(tab, code, select("City", city) | {"timeoutMs": 600})
    assert tab.evaluate("popup.hidden")


def test_text_that_a_one_line_editor_turns_into_a_tag_is_kept(site, tabs):
    editor = """<div><span id=tag></span><div role=textbox contenteditable aria-multiline=false
      aria-label=Tags oninput="tag.textContent = textContent; textContent = ''"></div></div>"""
    tab = tabs.open(site.page(editor))
    tab.act(fill("Tags", "urgent"))
    assert tab.evaluate("tag.textContent") == "urgent"


def test_a_modal_that_announces_itself_is_no_toast(site, tabs):
    modal = "<div role=dialog aria-modal=true aria-live=assertive>Are you sure?</div>"
    page = f"""<button onclick="out.innerHTML = '{modal}'">Delete</button><div id=out></div>"""
    result = tabs.open(site.page(page)).act(click("Delete"))
    assert "toasts" not in result.get("effects", {})
    assert "Are you sure?" in result["delta"]


def test_a_group_of_boxes_takes_a_code_and_keeps_all_of_it_secret(site, tabs):
    tab = tabs.open(site.page(CODE))
    tab.act(fill("Code", "47"))
    assert tab.evaluate("[...code.children].map((box) => box.value)") == ["4", "7"]
    assert "Second [secret, filled]" in tab.ok("observe")["view"]


def test_a_plain_button_is_turned_down_only_if_its_words_say_that_it_sends(site, tabs):
    tab = tabs.open(site.page(BY_SCRIPT))
    assert "Email" in refusal(tab, "form_invalid", click("Save"))
    tab.act(fill("Email", "a@b.example"), click("Save"), click("Clear"))
    assert tab.evaluate("mail.ariaInvalid") == "true"


def test_a_step_waits_for_an_animation_in_a_shadow_root(site, tabs):
    tab = tabs.open(site.page(SLOW_TO_CLOSE))
    tab.ok("observe")
    assert "removed: button Close" in tab.act(click("Close"))["delta"]


@pytest.mark.slow
def test_a_step_waits_for_an_animation_that_ends_later_than_it_was_to(site, tabs):
    page = """<button onclick="this.className = 'closing'; fade = this.animate({opacity: 0.5}, 300);
      fade.onfinish = () => this.remove(); fade.playbackRate = 0.6">Close</button>"""
    tab = tabs.open(site.page(page))
    tab.ok("observe")
    assert "removed: button Close" in tab.act(click("Close"))["delta"]


def test_a_field_with_a_calendar_is_left_so_that_it_takes_the_date(site, tabs):
    field = (
        "<input role=combobox aria-haspopup=dialog aria-label=Due onblur='report(`due`, value)'>"
    )
    tabs.open(site.page(field)).act(fill("Due", "2031-05-04"))
    assert site.reports("due") == ["2031-05-04"]


def test_keys_for_a_hidden_field_count_if_the_page_draws_them(site, tabs):
    tab = tabs.open(site.page(TERMINAL))
    tab.act(type_into("Shell", "ls"))
    assert tab.evaluate("shown.textContent") == "$ ls"
    refusal(tab, "value_not_kept", type_into("Sink", "ls"))


def test_a_tile_is_dragged_before_another_in_a_grid(site, tabs):
    tab = tabs.open(site.page(TILES))
    tab.act(step("drag", "C", to="B", position="before"))
    assert tab.evaluate("tiles.textContent") == "ACBD"


def test_a_tile_is_dropped_once_a_gap_holds_its_place(site, tabs):
    tab = tabs.open(site.page(GAPS))
    tab.act(step("drag", "C", to="B", position="before"))
    assert tab.evaluate("tiles.textContent") == "ACBD"
