"""Jobs in Streamlit, judged by what its server saved, and by the seeded orders."""

from bench.apps.job import Job
from bench.apps.streamlit.app import ORDERS, Streamlit

PRICES = "item,price\nBolt,3\nGear,12\n"


def _rows(region: str, least: int = 0) -> list[list[str]]:
    chosen = [each for each in ORDERS if each["Region"] == region and each["Amount"] >= least]
    return [[str(value) for value in order.values()] for order in chosen]


REVENUE = str(sum(int(row[3]) for row in _rows("South", 200) if row[2] != "Nut"))


def filter_revenue(_: Streamlit) -> Job:
    task = "What is the revenue from Bolt and Gear in the South, in orders of 200 and more?"
    return Job(task, "/", answer=REVENUE)


def read_canvas_table(_: Streamlit) -> Job:
    return Job("List the orders of 450 and more in the East.", "/", answer=_rows("East", 450))


def read_whole_canvas_table(_: Streamlit) -> Job:
    return Job("List all orders in the West.", "/", answer=_rows("West"))


def save_as_csv(_: Streamlit) -> Job:
    return Job("Download the orders in the North, and read the file.", "/", answer=_rows("North"))


def send_claim(app: Streamlit) -> Job:
    claim = {
        "purpose": "Train to Köln",
        "amount": 184.5,
        "day": "2031-05-04",
        "currency": "USD",
        "receipt": True,
    }
    return Job(f"Send this claim: {claim}", "/expenses", app.saved, [claim])


def refused_claim(app: Streamlit) -> Job:
    return Job("Claim 300 without a receipt.", "/expenses", app.saved, refusal="needs a receipt")


def import_prices(app: Streamlit) -> Job:
    wanted = [{"item": ["Bolt", "Gear"], "price": [3, 12]}]
    return Job("Import prices.csv.", "/prices", app.saved, wanted)
