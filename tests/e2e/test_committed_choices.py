"""Sliders and pickers that apply a value late, and options whose other words change the meaning."""

import pytest

from tests.support.value_steps import check, fill, refusal, select

pytestmark = pytest.mark.reuse_tab

# Like the libraries, it moves by its own state, and applies the value after its own keys.
THUMB = """<div id=thumb style="width: 20px; height: 20px; background: gray">
      <input type=range aria-label=Price id=range step=5 value=0
        style="position: absolute; width: 1px; height: 1px; clip-path: inset(50%)"></div><script>
    let value = 0;
    range.oninput = () => { value = range.valueAsNumber };
    thumb.onkeydown = (event) => {
      event.preventDefault();
      report("applied", range.value = value += event.key == "ArrowUp" ? 5 : -5);
    }</script>"""
BARE = """<p>Up to 100 rooms</p><div id=track style="position: relative; width: 200px; height: 8px">
      <span id=handle tabindex=0 aria-label=Rooms style="position: absolute; left: 0%;
        width: 16px; height: 16px; background: gray; cursor: pointer"></span></div>
    <p><b id=shown>10</b> <b id=price>30</b></p><script>
    handle.onkeydown = ({key}) => {
      shown.textContent -= {ArrowRight: -1, ArrowLeft: 1}[key] ?? 0;
      if (window.priced) price.textContent = shown.textContent * 3;
    }</script>"""
# Escape discards what was ticked. Only a click outside applies it.
PICKER = """<dialog id=modal onclick="if (event.target == this) close()"><div>
    <div><button onclick="report('clicked')">Delete</button></div>
    <form><div role=combobox aria-label=Crew tabindex=0 aria-expanded=false aria-controls=menu
      id=box>Crew<div role=listbox id=menu hidden><p role=option class=checked>Ada
    <p role=option>Bo<p role=option>Cy</div></div><p id=shown>Ada</p></form></div></dialog><script>
    modal.showModal();
    const show = (open) => { menu.hidden = !open; box.ariaExpanded = open };
    onkeydown = (event) => { if (event.key == "Escape") { event.preventDefault(); show(false) } };
    onclick = ({target}) => {
      if (target.role == "option") return target.classList.toggle("checked");
      if (box.contains(target) || menu.hidden) return show(box.contains(target));
      show(false);
      const names = [...menu.querySelectorAll(".checked")].map((row) => row.textContent.trim());
      if (!window.discards) shown.textContent = names.join(", ");
    }</script>"""
CHIPS = """<div><span id=chips></span><input role=combobox aria-label=An aria-controls=list></div>
    <div role=listbox id=list></div><script>const chosen = new Set(["Ada", "Bo"]);
    function draw() {
      chips.innerHTML = [...chosen].map((name) => `<span>${name}<button aria-label=Entfernen
        onclick="chosen.delete('${name}'); draw()"><svg width=8 height=8></svg></button></span>`
      ).join("");
      list.innerHTML = chosen.has("Cy") ? "" :
        `<p role=option onclick="chosen.add('Cy'); draw()">Cy`;
    }
    draw()</script>"""
# Its period has no value and takes no letter.
CLOCK = """<div lang=ja role=group aria-label=Start id=start></div><script>
    for (const most of [12, 59, 0]) {
      const part = start.appendChild(document.createElement("span"));
      Object.assign(part, {role: "spinbutton", tabIndex: 0, textContent: most ? "--" : "午前"});
      let typed = "";
      if (most) part.ariaValueMax = most;
      part.onkeydown = ({key}) => {
        if (most) part.ariaValueNow = +(part.textContent = typed += key);
        else if (key == "ArrowUp") part.textContent = part.textContent == "午前" ? "午後" : "午前";
      };
    }</script>"""


@pytest.mark.parametrize("event", ["input", "change", "keyup", "pointerup", "mouseup"])
def test_a_range_is_applied_once_whichever_event_the_page_waits_for(tabs, site, event):
    html = f"<input type=range aria-label=Price on{event}=\"report('applied', value)\">"
    tabs.open(site.page(html)).act(fill("Price", "80"))
    assert site.reports("applied") == ["80"]


def test_a_range_inside_a_drawn_thumb_is_applied_by_a_key(open_tab, site):
    open_tab(site.page(THUMB)).act(fill("Price", "80"), fill("Price", "20"))
    assert site.reports("applied") == [80, 20]


def test_a_slider_without_a_role_goes_by_the_one_number_that_follows_it(tabs, site):
    tab = tabs.open(site.page(BARE))
    tab.act(fill("Rooms", "7"))
    assert tab.evaluate("shown.textContent") == "7"
    tab.evaluate("window.priced = true")
    refusal(tab, "unsupported_action", fill("Rooms", "12"))
    assert tab.evaluate("shown.textContent") == "7"


@pytest.mark.slow
def test_a_picker_without_a_label_goes_by_what_it_shows(tabs, site):
    tab = tabs.open(site.page(PICKER.replace("aria-label=Crew", "")))
    tab.act(select("Crew", "Bo"))
    assert tab.evaluate("shown.textContent") == "Bo"


def test_a_picker_that_applies_on_close(open_tab, site):
    tab = open_tab(site.page(PICKER))
    state = "[shown.textContent, menu.hidden, modal.open]"
    tab.act(select("Crew", "Ada", "Bo"))
    assert tab.evaluate(state) == ["Ada, Bo", True, True]
    tab.act(select("Crew", "Cy"))
    assert tab.evaluate(state) == ["Cy", True, True]
    assert site.reports("clicked") == []


@pytest.mark.slow
def test_ticks_that_the_search_hides_are_taken_back_too(tabs, site):
    with_search = """<script>const search = document.createElement("input");
      const rows = [...menu.children];
      menu.prepend(search, Object.assign(document.createElement("input"), {hidden: true}));
      for (const row of rows) row.hidden = true;
      search.oninput = () => {
        for (const row of rows) row.hidden = !row.textContent.includes(search.value);
      };
      box.onclick = () => setTimeout(() => search.focus())</script>"""
    tab = tabs.open(site.page(PICKER + with_search))
    tab.act(select("Crew", "Cy"))
    assert tab.evaluate("shown.textContent") == "Cy"


def test_the_avatar_in_a_link_is_not_taken_for_a_remove_button(tabs, site):
    links = """<script>shown.innerHTML = ["Ada", "Bo"].map((name) =>
      `<a href=# onclick="report('clicked')"><svg width=9 height=9></svg>${name}</a>`).join("");
      menu.children[1].className = "checked";
      box.parentElement.appendChild(document.createElement("div")).append(box, shown)</script>"""
    tab = tabs.open(site.page(PICKER + links))
    tab.act(select("Crew", "Bo"))
    assert (tab.evaluate("shown.textContent"), site.reports("clicked")) == ("Bo", [])


def test_a_tick_that_closing_does_not_apply_is_not_kept(tabs, site):
    tab = tabs.open(site.page(f"{PICKER}<script>discards = true</script>"))
    refusal(tab, "value_not_kept", select("Crew", "Bo"))


def test_a_cancelled_click_is_named_as_the_cause(tabs, site):
    tab = tabs.open(site.page('<label><input type=checkbox onclick="return false">Share</label>'))
    assert "The page cancelled the click" in refusal(tab, "value_not_kept", check("Share"))


def test_an_option_is_not_chosen_by_a_part_that_the_rest_may_reverse(tabs, site):
    reversed_by = {
        "Smoking": "No smoking",
        "保存": "保存しない",
        "Guardar": "No guardar",
        "Alerts": "Alerts (off)",
    }
    safe = {"Germany": "Germany (+49)", "Express": "Express - 2 days", "A-12": "A-12 | Blue mug"}
    options = "".join(f"<option>{label}" for label in (reversed_by | safe).values())
    tab = tabs.open(site.page(f"<select aria-label=Kind id=kind><option>{options}</select>"))
    for part, label in reversed_by.items():
        assert label in refusal(tab, "option_not_found", select("Kind", part))
    assert tab.evaluate("kind.value") == ""
    for part, label in safe.items():
        tab.act(select("Kind", part))
        assert tab.evaluate("kind.value") == label


def test_a_chip_is_removed_whatever_its_button_is_called(tabs, site):
    tab = tabs.open(site.page(CHIPS))
    tab.act(select("An", "Ada", "Cy"))
    assert tab.evaluate("[...chosen]") == ["Ada", "Cy"]


def test_the_afternoon_is_set_in_the_language_of_the_page(tabs, site):
    tab = tabs.open(site.page(CLOCK))
    tab.act(fill("Start", "18:30"))
    assert tab.evaluate("start.textContent") == "0630午後"
