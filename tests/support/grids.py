"""Pages with many rows, and the rows that a `read` with `all` gave."""

import csv
import json
import re
from dataclasses import dataclass

from tests.support.agent import Agent, Json
from tests.support.libraries import library
from tests.support.tabs import Tab

CUT = re.compile(r"\n\(cut: observe cursor (\S+)\)$")
CITIES = ["Oslo", "São Paulo", "Washington, D.C.", "東京", "Cork"]
STATES = ["Open", "Paid", "Overdue"]
HEADER = ["Order", "Customer", "City", "Amount", "Date", "State"]


def orders(count: int, more_columns: int = 0) -> list[list[str]]:
    """The header and the rows."""
    more = range(more_columns)
    return [
        [*HEADER, *(f"Week {week}" for week in more)],
        *(
            [
                f"SO-{n:06}",
                f"Customer {n * 7919 % 1009}",
                CITIES[n * n % 5],
                f"{n * 104729 % 99991 / 100:.2f}",
                f"2026-{n % 12 + 1:02}-{n % 28 + 1:02}",
                STATES[n * 31 % 7 % 3],
                *(str((n + 1) * (week + 3) % 977) for week in more),
            ]
            for n in range(count)
        ),
    ]


def _grid_page(entry: str, table: list[list[str]], script: str) -> str:
    return f"""<meta charset=utf-8><title>Orders</title>{library(entry)}<h1>Orders</h1>
    <div id=grid style="height:560px;width:1000px"></div><script>
    const [names, ...lines] = {json.dumps(table)};
    const rows = lines.map((line) => Object.fromEntries(line.map((text, at) => ['c' + at, text])));
    {script}</script>"""


def ag_grid(table: list[list[str]], options: str = "rowData: rows") -> str:
    """Its first column is pinned."""
    script = f"""const columnDefs = names.map((headerName, at) =>
      ({{headerName, field: 'c' + at, width: 160, pinned: at ? null : 'left'}}));
    window.api = createGrid(grid, {{columnDefs, {options}}})"""
    return _grid_page("ag-grid.js", table, script)


def tabulator(table: list[list[str]], options: str = "") -> str:
    script = f"""const columns = names.map((title, at) => ({{title, field: 'c' + at, width: 160}}));
    window.api = new Tabulator(grid, {{columns, data: rows, height: 560, {options}}})"""
    return _grid_page("tabulator.js", table, script)


@dataclass(frozen=True)
class Rows:
    summary: str
    rows: list[list[str]]
    #: Every result that it took, as a model would read it.
    results: list[str]

    @property
    def file_id(self) -> str:
        return self.summary.rpartition("CSV file: ")[2]


def read_all(agent: Agent, tab: Tab, **fields: object) -> Rows:
    """Waits for the step, and follows its cursor to the end."""
    results: list[Json] = [tab.call("act", steps=[{"action": "read", "all": True, **fields}])]
    while results[-1].get("error", {}).get("code") == "still_running":
        results.append(agent.call("get_run", runId=results[-1]["error"]["runId"]))
    assert results[-1]["ok"], results[-1]
    (text,) = results[-1]["data"]["reads"]
    cut = CUT.search(text)
    cursor = cut and cut[1]
    lines = CUT.sub("", text).split("\n")
    while cursor:
        results.append(agent.call("observe", cursor=cursor))
        lines += results[-1]["data"]["view"].split("\n")
        cursor = results[-1]["data"].get("cursor")
    texts = [json.dumps(each, ensure_ascii=False, separators=(",", ":")) for each in results]
    return Rows(lines[0], list(csv.reader(lines[1:])), texts)
