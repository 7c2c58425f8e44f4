"""How an agent does the jobs in AG Grid."""

from bench.apps.tab import WHOLE, Tab, press, read, type_in
from bench.apps.views import rows_in
from bench.tools import click, fill, find, find_all, step

ORDER = r"A-\d+"

Rows = list[list[str]]


def read_sorted(tab: Tab) -> Rows:
    tab.open()
    return rows_in(tab.act(click("Amount"), click("Amount"), read()), ORDER)


def read_5000_rows(tab: Tab) -> Rows:
    return rows_in(tab.to_the_end(tab.open(read(all=True), maxTokens=WHOLE)), ORDER)


def rows_as_csv(tab: Tab) -> Rows:
    summary = tab.open(read(all=True, format="csv"))
    return tab.csv_rows(find(r"\bfile\W+([\w-]+)", summary)[0])


def read_pages(tab: Tab) -> Rows:
    return rows_in(tab.open(read(all=True, next="Next Page"), maxTokens=WHOLE), ORDER)


def read_wide(tab: Tab) -> Rows:
    return rows_in(tab.open(read(all=True), maxTokens=WHOLE), ORDER)


def read_ticks(tab: Tab) -> list[str]:
    return find_all(rf"({ORDER}).*\[x\]", tab.open(read()))


def edit_cells(tab: Tab) -> None:
    tab.open()
    tab.act(
        fill("Müller & Söhne", label="Customer", within="A-0003"),
        fill(250, label="Amount", within="A-0003"),
        fill("paid", label="State", within="A-0005"),
    )


def edit_far_row(tab: Tab) -> None:
    tab.open()
    tab.act(step("scroll", text="A-0700"), fill(1, label="Amount", within="A-0700"))


def archive_range(tab: Tab) -> None:
    tab.open()
    tab.act(
        click("A-0002"),
        click("A-0004", modifiers=["Shift"]),
        click("A-0007", modifiers=["Control"]),
        click("Archive selected"),
    )


def refused_amount(tab: Tab) -> None:
    tab.open()
    tab.act(fill(20_000, label="Amount", within="A-0002"))


def filter_and_export_de(tab: Tab) -> Rows:
    tab.open()
    tab.act(click("State"), press("Control+Enter"))
    tab.act(type_in("void"), press("Enter"), press("Escape"), click("Export"))
    return rows_in(tab.observe(file=tab.download(), maxTokens=WHOLE), ORDER)


def edit_on_third_page_ja(tab: Tab) -> None:
    tab.open()
    tab.act(
        click("次のページ"),
        click("次のページ"),
        fill("大阪商事", label="Customer", within="A-0043"),
    )
