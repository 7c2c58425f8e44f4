"""`fill` takes a cell by its column and its row. The grid's own data says what happened."""

import json
from functools import partial
from unittest.mock import ANY

import pytest

from tests.support.libraries import library
from tests.support.site import Reply
from tests.support.steps import click, failure, step

ROWS = """Array.from({ length: COUNT }, (_, at) => ({
  id: at + 1, name: `Order ${at + 1}`, qty: at + 1001, state: "open", rush: false, note: "" }))"""
AG_GRID = """<form onsubmit="report('sent', 1); return false"><button>Send</button>
  <div id=grid style="height: 300px"></div></form><script>
  const data = ROWS, rows = () => data;
  const api = createGrid(grid, {
    rowData: data,
    defaultColDef: { editable: true, width: 150 },
    columnDefs: [
      { field: "id", editable: false },
      { field: "name" },
      { field: "qty", valueFormatter: ({ value }) => value.toLocaleString("en"),
        valueSetter: ({ data, newValue }) => newValue >= 0 && (data.qty = newValue, true) },
      { field: "state", cellEditor: "agSelectCellEditor",
        cellEditorParams: { values: ["open", "paid"] } },
      { field: "rush" },
      { field: "note", cellEditor: "agLargeTextCellEditor", cellEditorPopup: true },
    ],
  });
  const sortByQty = () => {
    api.applyColumnState({ state: [{ colId: "qty", sort: "asc" }] });
    api.addEventListener("cellValueChanged", () => api.refreshClientSideRowModel("sort"));
  };
</script>"""
TABULATOR = """<form onsubmit="report('sent', 1); return false"><button>Send</button>
  <div id=grid></div></form><script>
  const table = new Tabulator(grid, {
    height: 300,
    data: ROWS,
    columnDefaults: { width: 120 },
    columns: [
      { title: "Id", field: "id" },
      { title: "Name", field: "name", editor: "input" },
      { title: "Qty", field: "qty", editor: "number", validator: "min:0" },
      { title: "State", field: "state", editor: "list",
        editorParams: { values: ["open", "paid"] } },
      { title: "Rush", field: "rush", editor: "tickCross", formatter: "tickCross" },
      { title: "Note", field: "note", editor: "textarea" },
    ],
  });
  const rows = () => table.getData();
  const sortByQty = () => {
    table.setSort("qty", "asc");
    table.on("cellEdited", () => setTimeout(() => table.setSort("qty", "asc")));
  };
</script>"""
GRIDS = {"ag-grid": AG_GRID, "tabulator": TABULATOR}
# Each row's elements stay where they are, and show whichever row sorts there.
PLAIN = """<table><tr><th>Team<th>Budget<th>Tier<th>Open</tr><tbody id=body></table><script>
  const data = ["Ops", "Sales", "Legal"]
    .map((team) => ({ team, budget: "0", tier: "A", open: false }));
  const rows = () => data;
  body.innerHTML = `<tr><td></td><td><input aria-label=x1></td>
    <td><select name=x2><option>A<option>B</select></td>
    <td><input type=checkbox></td></tr>`.repeat(3);
  const draw = () => data.toSorted((a, b) => a.budget - b.budget).forEach((row, at) => {
    const [budget, tier, open] = body.rows[at].querySelectorAll("input, select");
    [body.rows[at].cells[0].textContent, budget.value, tier.value, open.checked] =
      Object.values(row);
    body.rows[at].onchange = () => {
      Object.assign(row, { budget: budget.value, tier: tier.value, open: open.checked });
      draw();
    };
  });
  draw();
</script>"""
# As the data editor of Streamlit does it. The row of Legal never becomes selected.
CANVAS = """<canvas id=sheet width=300 height=100><table role=grid>
  <tr><th>Team<th>Budget
  <tr><td aria-readonly=true>Ops<td id=ops tabindex=-1 onfocus="this.ariaSelected = true">100
  <tr><td aria-readonly=true>Legal<td tabindex=-1>200</table></canvas><script>
  sheet.onkeydown = ({ key }) => {
    const cell = sheet.querySelector("[aria-selected]");
    if (key != "Enter") return;
    const editor = Object.assign(document.createElement("input"), {
      value: cell.textContent.trim(), style: "position: absolute; top: 40px; left: 100px" });
    editor.onkeydown = ({ key }) => {
      if (key != "Enter") return;
      report("edited", [cell.id, cell.textContent = editor.value]);
      editor.remove();
    };
    document.body.append(editor);
    editor.focus();
  };
</script>"""


class Grid:
    def __init__(self, tab):
        self.tab = tab
        self.before = self.rows()

    def rows(self):
        return json.loads(self.tab.evaluate("JSON.stringify(rows())"))

    def changes(self):
        """Each cell that differs from the start, by its row's place in the data."""
        return {
            (at + 1, column): value
            for at, (old, new) in enumerate(zip(self.before, self.rows(), strict=True))
            for column, value in new.items()
            if value != old[column]
        }


@pytest.fixture
def open_tab(tabs, trusted):
    """Without the debugger, a background tab draws about once a second."""
    return partial(tabs.open, background=trusted)


@pytest.fixture(params=GRIDS)
def open_grid(request, site, open_tab):
    def open_with(count=6, script=""):
        page = GRIDS[request.param].replace("ROWS", ROWS.replace("COUNT", str(count)))
        tab = open_tab(site.page(library(f"{request.param}.js") + page))
        tab.act(step("wait", "Order 1"))
        tab.evaluate(f"void ({script or 0})")
        return Grid(tab)

    return open_with


def fill(label, value, within, **more):
    return step("fill", label=label, value=value, within=within, **more)


def test_each_kind_of_cell_is_set_and_no_other(site, open_grid):
    grid = open_grid()
    fields = [["Name", "Desk"], ["Qty", "2500"], ["State", "paid"], ["Rush", True], ["Note", "Hi"]]
    grid.tab.act(step("fill", fields=fields, within="Order 2"))
    kept = {"name": "Desk", "qty": 2500, "state": "paid", "rush": True, "note": "Hi"}
    assert grid.changes() == {(2, column): value for column, value in kept.items()}
    assert site.reports("sent") == []


@pytest.mark.slow
def test_check_select_click_and_read_find_the_cell_too(open_grid):
    grid = open_grid()
    row = {"within": "Order 3"}
    result = grid.tab.act(
        step("check", label="Rush", checked=True, **row),
        step("select", label="State", values=["paid"], **row),
        step("read", label="State", **row),
        step("expect", label="Id", value="3", **row),
        fill("Name", "", "Order 4"),
    )
    assert result["reads"] == ["paid"]
    assert grid.changes() == {(3, "rush"): True, (3, "state"): "paid", (4, "name"): ANY}
    assert not grid.rows()[3]["name"]
    grid.tab.evaluate(
        "void addEventListener('click', (e) => window.hit = e.target.textContent, true)"
    )
    grid.tab.act(click(label="Id", **row))
    assert grid.tab.evaluate("hit") == "3"


@pytest.mark.slow
def test_what_cannot_be_set_changes_nothing(open_grid):
    grid = open_grid()
    for refused, code in [
        (fill("Id", "9", "Order 2"), "target_readonly"),
        (fill("Qty", "-5", "Order 2"), "value_not_kept"),
        (fill("State", "void", "Order 2"), "option_not_found"),
        (fill("Rush", "maybe", "Order 2"), "invalid_tool_input"),
        (fill("Qty", "5", "open"), "ambiguous_target"),
        (fill("Qty", "5", "Order 99", timeoutMs=200), "target_not_found"),
        (fill("Price", "5", "Order 2", timeoutMs=200), "target_not_found"),
    ]:
        assert failure(grid.tab, refused)["code"] == code, refused
        assert grid.changes() == {}, refused
        assert not grid.tab.evaluate("!!grid.querySelector('[role=gridcell] :focus')")


@pytest.mark.slow
def test_a_row_that_is_not_drawn_is_reached_and_followed_when_it_sorts_away(open_grid):
    grid = open_grid(120, "sortByQty()")
    grid.tab.act(step("fill", fields=[["Qty", "7"], ["State", "paid"]], within="Order 70"))
    assert grid.changes() == {(70, "qty"): 7, (70, "state"): "paid"}
    assert grid.tab.act(step("read", label="Id", within="Order 110"))["reads"] == ["110"]
    absent = grid.tab.act(fill("Qty", "1", "Order 999", optional=True))
    assert absent["effects"]["skipped"] == [{"step": 0}]


@pytest.mark.slow
def test_a_long_grid_says_that_it_was_not_gone_through(open_grid):
    result = open_grid(5000).tab.act(fill("Qty", "7", "Order 2"))
    assert "not compared with the rows that are not drawn" in result["matched"]


def ag_grid(site, open_tab, options):
    page = f"""{library("ag-grid.js")}<div id=grid style="height: 300px; width: 700px"></div>
      <script>const options = {options}, api = createGrid(grid, options);
      const rows = () => options.rowData</script>"""
    tab = open_tab(site.page(page))
    tab.act(step("wait", "Team"))
    return Grid(tab)


@pytest.mark.slow
def test_a_column_far_from_the_text_of_its_row_is_reached(site, open_tab):
    options = """(() => {
      const weeks = Array.from({ length: 16 }, (_, at) => `Week ${at + 1}`);
      const zeros = Object.fromEntries(weeks.map((week) => [week, 0]));
      return {
        defaultColDef: { editable: true },
        columnDefs: ["Team", ...weeks].map((field) => ({ field })),
        rowData: Array.from({ length: 30 }, (_, at) => ({ Team: `Crew ${at + 1}`, ...zeros })),
      };
    })()"""
    grid = ag_grid(site, open_tab, options)
    weeks = step("fill", fields=[["Week 14", "5"], ["Week 2", "6"]], within="Crew 3")
    for each in (weeks, fill("Week 12", "7", "Crew 28"), fill("Week 11", "8", "Crew 5")):
        grid.tab.act(each)
    changed = {(3, "Week 14"): 5, (3, "Week 2"): 6, (28, "Week 12"): 7, (5, "Week 11"): 8}
    assert grid.changes() == changed


@pytest.mark.slow
def test_a_second_row_that_is_not_drawn_makes_it_ambiguous(site, open_tab):
    options = """{ columnDefs: [{ field: "Team" }, { field: "Size", editable: true }],
      rowData: Array.from({ length: 100 }, (_, at) => ({ Team: `Crew ${at % 80}`, Size: at })) }"""
    grid = ag_grid(site, open_tab, options)
    assert failure(grid.tab, fill("Size", "500", "Crew 2"))["code"] == "ambiguous_target"
    grid.tab.act(fill("Size", "500", "Crew 2 | 82"))
    assert grid.changes() == {(83, "Size"): 500}


@pytest.mark.slow
def test_an_edit_that_the_server_refuses_is_not_kept(site, open_tab):
    site.route("/save", Reply("", status=409, delay=1.5))
    options = """{
      columnDefs: [{ field: "Team" }, { field: "Due", editable: true }],
      rowData: [{ Team: "Ops", Due: "2027-01-05" }],
      onCellValueChanged: ({ node, oldValue, newValue }) => newValue > "2028" &&
        fetch("/save", { method: "POST" }).then(() => node.setDataValue("Due", oldValue)),
    }"""
    grid = ag_grid(site, open_tab, options)
    grid.tab.act(fill("Due", "2027-03-04", "Ops"))
    error = failure(grid.tab, fill("Due", "2029-03-04", "Ops"))
    assert (error["code"], "2027-03-04" in error["message"]) == ("value_not_kept", True)
    assert grid.changes() == {(1, "Due"): "2027-03-04"}


def test_a_plain_table_that_sorts_itself_has_only_its_cells_changed(site, open_tab):
    grid = Grid(open_tab(site.page(PLAIN)))
    fields = [["Budget", "50"], ["Tier", "B"], ["Open", True]]
    grid.tab.act(step("fill", fields=fields, within="Ops"))
    assert grid.changes() == {(1, "budget"): "50", (1, "tier"): "B", (1, "open"): True}
    assert failure(grid.tab, fill("Team", "HR", "Legal"))["code"] == "target_readonly"


def test_a_form_that_a_click_on_the_cell_opens_is_not_typed_into(site, open_tab):
    page = """<table role=grid onclick="details.showModal()"><tr><th>Team<th>Budget
      <tr><td>Ops<td>100</table><dialog id=details><input id=first aria-label=Owner></dialog>"""
    tab = open_tab(site.page(page))
    assert failure(tab, fill("Budget", "5", "Ops"))["code"] == "unsupported_action"
    assert tab.evaluate("first.value") == ""


@pytest.mark.slow
def test_a_cell_on_a_canvas_is_edited_by_keys_and_only_if_it_gets_selected(site, open_tab):
    tab = open_tab(site.page(CANVAS))
    tab.act(fill("Budget", "250", "Ops"))
    assert failure(tab, fill("Team", "HR", "Ops"))["code"] == "target_readonly"
    assert failure(tab, fill("Budget", "5", "Legal"))["code"] == "unsupported_action"
    assert site.reports("edited") == [["ops", "250"]]
