"""How an agent does the jobs in FullCalendar."""

from bench.apps.tab import Tab, ToolError, read
from bench.tools import click, find, find_all, step


def read_month(tab: Tab) -> list[tuple[str, str]]:
    tab.open()
    month = tab.act(click("Next month"), click("Next month"), read())
    return find_all(r"(\d+)[^\w|]+([A-Z][a-z]+)", month.partition("Sat")[2])


def move_event(tab: Tab) -> None:
    tab.open()
    try:
        tab.act(step("drag", text="Review", to="27"))
    except ToolError as error:
        # The month shows 27 February too, and the error lists both.
        tab.act(step("drag", text="Review", to=find(r"e\d+ .*?; (e\d+)", str(error))[0]))


def add_event(tab: Tab) -> None:
    tab.open()
    tab.act(click("Next month"), click("9", nth=0, dialog="accept", promptText="Training"))


def refused_move(tab: Tab) -> None:
    tab.open()
    tab.act(step("drag", text="Audit", to="16"))


def move_event_de(tab: Tab) -> None:
    tab.open()
    tab.act(step("drag", text="Audit", to="21"))


def add_event_ja(tab: Tab) -> None:
    tab.open()
    tab.act(click("12日", dialog="accept", promptText="研修"))
