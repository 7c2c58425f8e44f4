"""What an agent asks of each component, and the state that the app must then hold."""

from dataclasses import dataclass, field

from bench.tools import click, fill, fill_in, select, step
from tests.support.agent import Json


@dataclass(frozen=True)
class Case:
    name: str
    steps: list[Json]
    # Empty where the app does not allow it, and the call must fail.
    state: Json = field(default_factory=dict)


# What each library calls its own buttons, as a first look shows them.
CALENDAR = {
    "mui": "Choose date, selected date is Apr 10, 2031",
    "antd": "Start date",
    "element-plus": "Start date",
}
NEXT_PAGE = {"mui": "Go to next page", "antd": "Next Page", "element-plus": "Go to next page"}


def cases_for(library: str) -> list[Case]:
    rename = fill_in({"New name": "Atlas", "Owner": "Legal"})
    topics = ["Finance", "Sales"]
    return [
        Case("select", [select("Team", label="Plan")], {"plan": "Team"}),
        Case("select, several", [select(*topics, label="Topics")], {"topics": topics}),
        Case("select, disabled option", [select("Enterprise", label="Plan")]),
        Case("combobox, by select", [select("Lisbon", label="City")], {"city": "Lisbon"}),
        Case("combobox, by fill", [fill("Harbour 17", label="City")], {"city": "Harbour 17"}),
        Case("combobox, no such option", [fill_in({"City": "Atlantis"})]),
        Case("date, by fill", [fill("2031-05-04", label="Start date")], {"date": "2031-05-04"}),
        Case(
            "date, in the calendar",
            [click(CALENDAR[library]), click("Next month"), click("17")],
            {"date": "2031-05-17"},
        ),
        Case("date, out of range", [fill("2032-05-04", label="Start date")]),
        Case(
            "dialog", [click("Rename"), rename, click("Save")], {"name": "Atlas", "owner": "Legal"}
        ),
        Case("menu", [click("More"), click("Archive")], {"action": "Archive"}),
        Case("tabs", [click("Billing")], {"tab": "Billing"}),
        Case("grid, a row's button", [click("Approve", within="INV-107")], {"approved": "INV-107"}),
        Case(
            "grid, select a row",
            [step("check", role="checkbox", within="INV-104", checked=True)],
            {"selected": ["INV-104"]},
        ),
        Case("grid, sort", [click("Amount")], {"sorted": "amount"}),
        Case(
            "grid, next page",
            [click(NEXT_PAGE[library]), click("Approve", within="INV-115")],
            {"approved": "INV-115"},
        ),
    ]
