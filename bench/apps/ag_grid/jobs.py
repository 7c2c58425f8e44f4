"""Jobs in AG Grid, judged by the changes that it reports, and by the seeded rows."""

from typing import Any

from bench.apps.ag_grid.app import AgGrid
from bench.apps.job import Job

STATES = ["open", "paid", "void"]
MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
COLUMNS = [
    {"field": "order", "pinned": "left", "editable": False},
    {"field": "customer"},
    {"field": "state", "cellEditor": "agSelectCellEditor", "cellEditorParams": {"values": STATES}},
    {"field": "amount", "cellEditorParams": {"max": 10_000}},
]


def _orders(count: int) -> list[dict[str, Any]]:
    return [
        {
            "order": f"A-{n:04}",
            "customer": f"Customer {n * 7919 % 10007}",
            "state": STATES[n % 3],
            "amount": n * 3571 % 9973,
        }
        for n in range(1, count + 1)
    ]


def _texts(rows: list[dict[str, Any]]) -> list[list[str]]:
    return [[str(value) for value in row.values()] for row in rows]


def _show(app: AgGrid, count: int, **options: Any) -> str:
    return app.show(rowData=_orders(count), columnDefs=COLUMNS, **options)


def read_sorted(app: AgGrid) -> Job:
    rows = sorted(_orders(8), key=lambda row: -row["amount"])
    return Job("Sort by amount, highest first, and read.", _show(app, 8), answer=_texts(rows))


def read_5000_rows(app: AgGrid) -> Job:
    return Job("Read all orders.", _show(app, 5000), answer=_texts(_orders(5000)))


def rows_as_csv(app: AgGrid) -> Job:
    rows = [["Order", "Customer", "State", "Amount"], *_texts(_orders(1000))]
    return Job("Give all orders as a CSV file.", _show(app, 1000), answer=rows)


def read_pages(app: AgGrid) -> Job:
    path = _show(app, 130, pagination=True, paginationPageSize=50)
    return Job("Read the orders on all pages.", path, answer=_texts(_orders(130)))


def read_wide(app: AgGrid) -> Job:
    rows = [
        {"order": f"A-{n:04}", **{month: n * 100 + m for m, month in enumerate(MONTHS)}}
        for n in range(1, 31)
    ]
    path = app.show(rowData=rows, columnDefs=[COLUMNS[0], *({"field": name} for name in MONTHS)])
    return Job("Read all twelve months of each order.", path, answer=_texts(rows))


def read_ticks(app: AgGrid) -> Job:
    rows = [{**row, "rush": row["amount"] > 7000} for row in _orders(8)]
    path = app.show(rowData=rows, columnDefs=[*COLUMNS, {"field": "rush"}])
    rush = [row["order"] for row in rows if row["rush"]]
    return Job("Which are rush orders?", path, answer=rush)


def edit_cells(app: AgGrid) -> Job:
    wanted = {"A-0003 customer": "Müller & Söhne", "A-0003 amount": 250, "A-0005 state": "paid"}
    return Job(f"Make these changes: {wanted}", _show(app, 100), app.stored, wanted)


def edit_far_row(app: AgGrid) -> Job:
    wanted = {"A-0700 amount": 1}
    return Job("Set the amount of A-0700 to 1.", _show(app, 5000), app.stored, wanted)


def archive_range(app: AgGrid) -> Job:
    selection = {"mode": "multiRow", "enableClickSelection": True}
    wanted = {"archived": ["A-0002", "A-0003", "A-0004", "A-0007"]}
    path = _show(app, 100, rowSelection=selection)
    return Job("Archive the orders 2 to 4, and 7.", path, app.stored, wanted)


def refused_amount(app: AgGrid) -> Job:
    task = "Set the amount of A-0002 to 20000, which is over the limit."
    return Job(task, _show(app, 100), app.stored, refusal="value_not_kept")


def filter_and_export_de(app: AgGrid) -> Job:
    rows = [row for row in _orders(300) if row["state"] == "void"]
    return Job(
        "Filter for void orders, export, and read the file.", _show(app, 300), answer=_texts(rows)
    )


def edit_on_third_page_ja(app: AgGrid) -> Job:
    path = _show(app, 130, pagination=True, paginationPageSize=20)
    wanted = {"A-0043 customer": "大阪商事"}
    return Job("Set the customer of A-0043 to 大阪商事.", path, app.stored, wanted)
