"""Where a drag goes: to a title, a late zone, a cell or another frame. And where it ends."""

import pytest

from tests.support.steps import failure, step

TAKES = 'ondragover="event.preventDefault()" ondrop="this.append(card)"'
PAGE = f"""<div class=column><div class=top style="padding: 30px"><h2>To do</h2></div>
      <div class=cards><p draggable=true id=card>Fix login</div></div>
    <div class=column><div class=top style="padding: 30px"><h2>Doing</h2></div>
      <div class=cards id=doing style="min-height: 60px" {TAKES}></div></div>
    <div id=done style="padding: 20px" {TAKES}><h2>Done</h2></div><ul><li>Help<li>Legal</ul>"""


@pytest.mark.chromium_only("where to drop is chosen alike in every browser")
def test_a_title_stands_for_its_zone_or_for_the_list_under_its_header(site, tabs):
    tab = tabs.open(site.page(PAGE))
    for title in ("Doing", "Done"):
        tab.act(step("drag", "Fix login", to=title))
        assert tab.evaluate("card.parentElement.id") == title.lower()


@pytest.mark.slow
def test_a_zone_goes_by_a_name_that_it_does_not_show(site, tabs):
    zone = f"<div role=group aria-label='May 29' id=day style='padding: 20px' {TAKES}>29</div>"
    tab = tabs.open(site.page(PAGE + zone))
    tab.act(step("drag", "Fix login", to="May 29"))
    assert tab.evaluate("card.parentElement.id") == "day"


LATE_ZONE = """<p id=zone hidden style="position: fixed; top: 200px; padding: 20px">Add here</p>
    <p id=item onclick="report('clicked')" style="user-select: none">Chart</p>"""
BY_HTML = """<script>item.draggable = true;
    item.ondragstart = () => { timer = setTimeout(() => { zone.hidden = false }) };
    item.ondragend = () => { clearTimeout(timer); zone.hidden = true };
    ondragover = (event) => event.preventDefault();
    ondrop = ({target}) => report("dropped", target.id)</script>"""
BY_POINTER = """<script>onpointermove = ({buttons}) => { if (buttons) zone.hidden = false };
    onpointerup = ({target}) => {
      if (target !== item) report("dropped", target.id);
      zone.hidden = true;
    }</script>"""
# The trip covers two days, keeps its distance from the pointer, and is drawn anew.
CALENDAR = """<style>td { width: 100px; height: 60px; vertical-align: top; position: relative }
      b { position: absolute; left: 0; top: 24px; width: 200px; z-index: 1; text-align: right;
        cursor: move; user-select: none }</style>
    <table cellspacing=0><tr><td>May 1<b>Trip</b><td>May 2<td>May 3<td>May 4
      <tr><td>May 5<td>May 6<td>May 7<td>May 8</table><script>
    const days = [...document.querySelectorAll("td")];
    const dayAt = ({x, y}) =>
      days.indexOf(document.elementsFromPoint(x, y).find((at) => at.cellIndex + 1));
    const trip = () => document.querySelector("b");
    let grabbed, slip = 0;
    onpointerdown = (event) => { grabbed = dayAt(event) - days.indexOf(trip().parentElement) };
    onpointerup = (event) => {
      const old = trip();
      days[dayAt(event) - grabbed + slip].append(old.cloneNode(true));
      old.remove();
    }</script>"""
# As in FullCalendar 7, the item's middle decides, and a day's number is at the edge of its cell.
ARIA_CALENDAR = """<style>[role=row] { display: flex } [role=cell] { width: 140px; height: 80px }
      p { margin: 0 0 0 auto; width: 10px } b { display: flex; user-select: none }
    </style><div role=table><div role=row><div role=cell><p>1</p><b><span>Trip</span></b></div>
      <div role=cell><p>2</p></div><div role=cell><p>3</p></div></div></div><script>
    const trip = document.querySelector("b");
    let offset;
    onpointerdown = ({x}) => { offset = trip.getBoundingClientRect().x + 70 - x };
    onpointerup = ({x, y}) =>
      document.elementFromPoint(x + offset, y).closest("[role=cell]").append(trip)</script>"""
TAKES_TEXT = """<p style="padding: 30px" ondragover="event.preventDefault()"
    ondrop="report('dropped', event.dataTransfer.getData('text/plain'))">Basket</p>"""
GIVES_TEXT = """<p draggable=true id=item
    ondragstart="event.dataTransfer.setData('text/plain', 'plum')">Plum</p>"""


@pytest.mark.parametrize("script", [BY_HTML, BY_POINTER], ids=["html", "pointer"])
def test_a_zone_is_sought_once_the_drag_has_begun(open_tab, site, script):
    tab = open_tab(site.page(LATE_ZONE + script))
    error = failure(tab, step("drag", "Chart", to="Nowhere", timeoutMs=200))
    assert (error["code"], "cancelled" in error["message"]) == ("target_not_found", True)
    assert tab.evaluate("zone.hidden")
    tab.act(step("drag", "Chart", to="Add here"))
    assert (site.reports("dropped"), site.reports("clicked")) == (["zone"], [])


def test_an_item_over_several_cells_begins_where_it_is_dropped_or_says_where(tabs, site):
    tab = tabs.open(site.page(CALENDAR))
    tab.act(step("drag", "Trip", to="May 6"))
    assert tab.evaluate("trip().parentElement.firstChild.data") == "May 6"
    tab.evaluate("slip = -1")
    error = failure(tab, step("drag", "Trip", to="May 3"))
    assert error["code"] == "value_not_kept"
    assert "May 2" in error["message"].split("It is")[1]


def test_a_number_stands_for_its_cell_in_a_table_made_of_roles(tabs, site):
    tab = tabs.open(site.page(ARIA_CALENDAR))
    tab.act(step("drag", "Trip", to="2"))
    assert tab.evaluate("trip.previousSibling.textContent") == "2"


def test_a_drag_into_another_frame(open_tab, site):
    tab = open_tab(site.page(f"{GIVES_TEXT}<iframe src={site.page(TAKES_TEXT)}></iframe>"))
    tab.act(step("wait", "Basket"), step("drag", "Plum", to="Basket"))
    assert site.reports("dropped") == ["plum"]


@pytest.mark.slow
def test_a_drag_into_the_frame_of_another_site_fails_unless_it_arrives(tabs, site):
    """Chromium lets about one such drop in eight through."""
    inner = site.page(TAKES_TEXT, site.other_origin)
    tab = tabs.open(site.page(f"{GIVES_TEXT}<iframe src={inner}></iframe>"))
    result = tab.call("act", steps=[step("wait", "Basket"), step("drag", "Plum", to="Basket")])
    assert site.reports("dropped") == (["plum"] if result["ok"] else [])
    assert result["ok"] or "another origin" in result["error"]["message"]


@pytest.mark.slow
def test_an_item_that_lay_beside_the_zone_all_along_has_not_landed_in_it(tabs, site):
    script = "<script>ondrop = () => { document.body.append('Full') }</script>"
    tab = tabs.open(site.page(GIVES_TEXT + TAKES_TEXT + script))
    assert "where it was" in str(tab.act(step("drag", "Plum", to="Basket"))["effects"]["dragged"])


@pytest.mark.slow
@pytest.mark.parametrize(("event", "delay"), [("pointerover", 20), ("pointerdown", 0)])
def test_a_source_that_moves_before_the_drag_begins_is_followed(tabs, site, event, delay):
    script = f"""<script>item.on{event} = () => setTimeout(() => {{
      item.style.marginTop = "120px";
      basket.hidden = false;
    }}, {delay})</script>"""
    tab = tabs.open(site.page(f"{GIVES_TEXT}<div id=basket hidden>{TAKES_TEXT}</div>{script}"))
    tab.act(step("drag", "Plum", to="Basket"))
    assert site.reports("dropped") == ["plum"]


@pytest.mark.slow
def test_a_point_near_an_edge_gets_the_drop_that_was_meant_for_it(tabs, site):
    rows = "".join(f"<p style='height: 40px; margin: 0'>Row {number}" for number in range(40))
    tab = tabs.open(
        site.page(f"""<div style="position: fixed; top: 100px; height: 200px; width: 300px;
          overflow: auto" ondragover="event.preventDefault()"
          ondrop="report('dropped', event.target.textContent)">{rows}</div>{GIVES_TEXT}""")
    )
    tab.act(step("drag", "Plum", toX=100, toY=296))
    assert site.reports("dropped") == ["Row 4"]


def test_a_drop_that_cannot_be_checked_says_where_the_item_is(tabs, site):
    tab = tabs.open(site.page(PAGE))
    x, y = tab.evaluate("(({x, y}) => [x, y])(doing.getBoundingClientRect())")
    (said,) = tab.act(step("drag", "Fix login", toX=x + 9, toY=y + 9))["effects"]["dragged"]
    assert "Fix login is" in said
    assert "Doing" in said
    tab.evaluate("done.ondrop = () => card.remove()")
    (said,) = tab.act(step("drag", "Fix login", to="Done"))["effects"]["dragged"]
    assert "gone" in said
