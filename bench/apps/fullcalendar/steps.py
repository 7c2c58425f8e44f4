"""How an agent does the jobs in FullCalendar."""

from bench.apps.tab import Tab, read
from bench.tools import click, find_all, step


def read_month(tab: Tab) -> list[tuple[str, str]]:
    tab.open()
    month = tab.act(click("Next month"), click("Next month"), read())
    return find_all(r"(\d+)[^\w|]+([A-Z][a-z]+)", month.partition("Sat")[2])


def move_event(tab: Tab) -> None:
    tab.open()
    tab.act(step("drag", text="Review", to="March 27, 2031"))


def add_event(tab: Tab) -> None:
    tab.open()
    tab.act(click("Next month"), click("April 9, 2031", dialog="accept", promptText="Training"))


def refused_move(tab: Tab) -> None:
    tab.open()
    tab.act(step("drag", text="Audit", to="March 23, 2031"))


def move_event_de(tab: Tab) -> None:
    tab.open()
    tab.act(step("drag", text="Audit", to="21. März 2031"))


def add_event_ja(tab: Tab) -> None:
    tab.open()
    tab.act(click("12日", dialog="accept", promptText="研修"))
