"""How an agent does the jobs in Adminer."""

from bench.apps.tab import WHOLE, Tab, read, type_in
from bench.apps.views import rows_in
from bench.tools import click, fill_in, step

CODE = r"K-\d+"
QUERY = "SELECT code, credit FROM customers\n  WHERE city = 'Oslo'\n  ORDER BY credit DESC LIMIT 3"


def read_all_pages(tab: Tab) -> list[list[str]]:
    return rows_in(tab.open(read(all=True, next="Load more data"), maxTokens=WHOLE), CODE)


def run_query(tab: Tab) -> list[list[str]]:
    tab.open(click("SQL command"))
    return rows_in(tab.act(type_in(QUERY), click("Execute"), read()), CODE)


def edit_row(tab: Tab) -> None:
    tab.open(click("edit", within="K-1042"))
    tab.act(fill_in({"city": "Graz", "credit": 75}), click("Save"))


def refused_duplicate(tab: Tab) -> None:
    tab.open(click("New item"))
    tab.act(fill_in({"code": "K-1001", "city": "Graz"}), click("Save"))


def delete_rows_de(tab: Tab) -> None:
    tab.open()
    ticks = [step("check", role="checkbox", within=f"K-{n}", checked=True) for n in (1003, 1030)]
    tab.act(*ticks, click("Entfernen", dialog="accept"))


def add_row_ja(tab: Tab) -> None:
    tab.open(click("項目の作成"))
    tab.act(fill_in({"code": "K-2000", "city": "京都", "credit": 10}), click("保存"))
