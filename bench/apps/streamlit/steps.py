"""How an agent does the jobs in Streamlit."""

from bench.apps.streamlit.jobs import PRICES
from bench.apps.tab import WHOLE, Tab, loaded, read, upload
from bench.apps.views import rows_in
from bench.tools import click, fill, fill_in, find, select, step

ORDER = r"S-\d+"


def filter_revenue(tab: Tab) -> str:
    tab.open(loaded("Revenue"))
    page = tab.act(
        select("South", label="Region"),
        select("Bolt", "Gear", label="Products"),
        fill(200, label="Minimum amount"),
        read(),
    )
    return find(r"Revenue\W+(\d+)", page)[0]


def read_canvas_table(tab: Tab) -> list[list[str]]:
    tab.open(loaded("Revenue"))
    return rows_in(tab.act(fill_in({"Region": "East", "Minimum amount": 450}), read()), ORDER)


def read_whole_canvas_table(tab: Tab) -> list[list[str]]:
    tab.open(loaded("Revenue"))
    return rows_in(tab.act(select("West", label="Region"), read(all=True), maxTokens=WHOLE), ORDER)


def save_as_csv(tab: Tab) -> list[list[str]]:
    tab.open(loaded("Revenue"))
    tab.act(select("North", label="Region"), step("wait"), click("Download as CSV"))
    return rows_in(tab.observe(file=tab.download(), maxTokens=WHOLE), ORDER)


def send_claim(tab: Tab) -> None:
    tab.open(loaded("Send claim"))
    claim = {
        "Purpose": "Train to Köln",
        "Amount": 184.5,
        "Day": "2031-05-04",
        "Currency": "USD",
        "I have a receipt": True,
    }
    tab.act(fill_in(claim), click("Send claim"))


def refused_claim(tab: Tab) -> None:
    tab.open(loaded("Send claim"))
    tab.act(fill_in({"Purpose": "Dinner", "Amount": 300}), click("Send claim"))


def import_prices(tab: Tab) -> None:
    tab.open(loaded("Price list"))
    tab.act(upload("prices.csv", "text/csv", PRICES, label="Price list"), click("Import"))
