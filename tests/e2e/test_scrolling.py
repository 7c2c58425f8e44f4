"""`scroll` turns the wheel, and goes on until its text is drawn."""

import pytest

from tests.support import grids
from tests.support.site import Reply
from tests.support.steps import failure, step

pytestmark = pytest.mark.reuse_tab

POSITIONS = "[orders.scrollTop, chat.scrollTop, entry, posts.scrollTop, scrollY]"
IS_ON_SHOW = """((text) => [...document.querySelectorAll('.row, [role=gridcell]')].some((row) => {
  const { x, y, height } = row.getBoundingClientRect();
  return row.textContent == text && row.contains(document.elementFromPoint(x + 9, y + height / 2));
}))"""


def four_panes(site, posts=60):
    url = site.route("/more", Reply(delay=0.3))
    panes = [grids.virtual_list(150), grids.reversed_chat(60), grids.wheel_list(50)]
    return site.page(grids.PANE_STYLE + "".join(panes) + grids.feed(posts, url))


def test_a_pane_that_only_hears_the_wheel_moves(open_tab, site, trusted):
    tab = open_tab(site.page(f"{grids.PANE_STYLE}{grids.wheel_list(50)}<p style=height:3000px>"))
    assert "Entry 15" in tab.act(step("scroll", "Entry 3", direction="down"))["delta"]
    assert site.reports("wheel") == [trusted]
    tab.act(step("scroll", label="Ledger", direction="bottom"))
    assert tab.evaluate("[entry, scrollY]") == [40, 0]
    at_end = tab.act(step("scroll", label="Ledger", direction="down"))
    assert (at_end.get("effects", {}), tab.evaluate("scrollY")) == ({"noEffect": [0]}, 0)


def test_under_a_read_grant_the_wheel_is_made_by_script(tabs, site):
    url = site.page(grids.PANE_STYLE + grids.wheel_list(50), site.read_only_origin)
    tab = grids.open_to_read(tabs, site, url)
    assert tab.act(step("scroll", "Entry 30"))["synthetic"]
    assert set(site.reports("wheel")) == {False}


@pytest.mark.parametrize(
    ("text", "pane"), [("Order 120", 0), ("Message 3", 1), ("Entry 42", 2), ("Post 55", 3)]
)
def test_it_scrolls_the_right_pane_until_the_text_is_drawn(open_tab, site, text, pane):
    tab = open_tab(four_panes(site))
    tab.act(step("scroll", text))
    assert tab.evaluate(f"{IS_ON_SHOW}({text!r})")
    assert [at for at, offset in enumerate(tab.evaluate(POSITIONS)) if offset] == [pane]


@pytest.mark.slow
def test_it_seeks_backwards_too(open_tab, site):
    tab = open_tab(four_panes(site))
    for text in ["Order 120", "Entry 42", "Order 7", "Entry 2"]:
        tab.act(step("scroll", text))
        assert tab.evaluate(f"{IS_ON_SHOW}({text!r})")


@pytest.mark.slow
def test_a_text_that_is_nowhere_leaves_each_pane_as_it_was(open_tab, site):
    tab = open_tab(four_panes(site))
    tab.act(step("scroll", "Order 30"), step("scroll", "Entry 14"))
    before = tab.evaluate(POSITIONS)
    error = failure(tab, step("scroll", "Order 999"))
    assert error["code"] == "target_not_found"
    assert "to both ends of 4 panes" in error["message"]
    assert tab.evaluate(POSITIONS) == before


@pytest.mark.slow
def test_a_feed_without_end_is_left_at_the_deadline(open_tab, site):
    tab = open_tab(site.page(grids.PANE_STYLE + grids.feed(10**9, site.route("/more", Reply()))))
    message = failure(tab, step("scroll", "Nowhere", timeoutMs=1000))["message"]
    assert "in 1 s, without reaching the end" in message
    assert tab.evaluate("posts.scrollTop") == 0


@pytest.mark.slow
def test_a_cell_in_an_undrawn_row_and_column_of_ag_grid(open_tab, site):
    table = grids.orders(50, more_columns=4)
    table[45][-1] = "Needle"
    tab = open_tab(site.page(grids.ag_grid(table)))
    tab.act(step("wait", "SO-000000"), step("scroll", "Needle", timeoutMs=45_000))
    assert tab.evaluate(f"{IS_ON_SHOW}('Needle')")


def test_repeat_goes_on_to_the_end_and_no_further(open_tab, site):
    tab = open_tab(site.page(f"{grids.PANE_STYLE}{grids.virtual_list(50)}<p style=height:3000px>"))
    tab.act(step("scroll", label="Orders", direction="down", repeat=3))
    assert tab.evaluate("orders.scrollTop") == 3 * 340
    ended = tab.act(step("scroll", label="Orders", direction="down", repeat=9))
    assert ended["matched"] == "the end came after 2 scrolls"
    assert tab.evaluate("[orders.scrollTop, scrollY]") == [1600, 0]


def test_the_wheel_changes_no_value_and_moves_no_other_pane(open_tab, site):
    hears = "onwheel=\"report('heard', this.id)\""
    tab = open_tab(
        site.page(f"""<div id=outer {hears} style="height:400px;width:420px;overflow:auto">
        <div id=form role=region aria-label=Form style="height:300px;overflow:auto">
          <input id=amount {hears} type=number value=5 autofocus style="width:98%;height:190px">
          <div id=inner {hears} style="height:200px;overflow:auto"><p style=height:900px>Terms</div>
          <div id=dial {hears} role=slider aria-valuenow=1 style="height:400px">Volume</div>
        </div><p style="height:2000px"></div>""")
    )
    tab.act(step("scroll", label="Form", direction="down", repeat=4))
    assert tab.evaluate("[amount.value, inner.scrollTop, outer.scrollTop]") == ["5", 0, 0]
    assert tab.evaluate("form.scrollTop") > 400
    assert site.reports("heard") == []


@pytest.mark.slow
def test_a_pane_in_a_frame_of_another_site(open_tab, site):
    inner = site.page(grids.PANE_STYLE + grids.wheel_list(50), site.other_origin)
    tab = open_tab(site.page(f"<h1>Books</h1><iframe src={inner} height=450></iframe>"))
    assert "Entry 30" in tab.act(step("wait", "Entry 1"), step("scroll", "Entry 30"))["delta"]
