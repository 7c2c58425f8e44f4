"""How an agent does the jobs in Monaco."""

from bench.apps.monaco.jobs import SCRIPT
from bench.apps.tab import WHOLE, Tab, press, read, type_in
from bench.apps.texts import NEW_FEE, NEW_FUNCTION, OLD_FEE
from bench.tools import click, fill, select, step

EDITOR = "Editor content"


def read_whole_file(tab: Tab) -> str:
    return tab.open(read(label=EDITOR), maxTokens=WHOLE)


def replace_everything(tab: Tab) -> None:
    tab.open()
    tab.act(fill(SCRIPT, label=EDITOR), click("Save"))


def append_to_file(tab: Tab) -> None:
    tab.open()
    tab.act(type_in(NEW_FUNCTION, label=EDITOR), click("Save"))


def undo_a_mistake(tab: Tab) -> None:
    tab.open()
    tab.act(type_in(NEW_FEE, label=EDITOR, replace=OLD_FEE), fill("oops", label=EDITOR))
    tab.act(step("undo"), click("Save"))


def indent_a_passage(tab: Tab) -> None:
    tab.open()
    hosts = select("- a.example\n    - b.example", label=EDITOR)
    tab.act(hosts, press("Tab", repeat=2), click("Save"))


def read_both_sides(tab: Tab) -> list[str]:
    tab.open()
    return [tab.act(read(role="textbox", nth=side)) for side in (0, 1)]


def refused_json(tab: Tab) -> None:
    tab.open()
    tab.act(fill('{\n  "daily": 20\n', label=EDITOR), click("Save"))
