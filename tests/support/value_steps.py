"""Short forms of the steps that set values."""

from typing import Any

from tests.support.agent import Json
from tests.support.tabs import Tab

UNDO = {"action": "undo"}


def fill(label: str, value: str) -> Json:
    return {"action": "fill", "label": label, "value": value}


def fill_fields(fields: dict[str, str]) -> Json:
    return {"action": "fill", "fields": [list(field) for field in fields.items()]}


def type_into(label: str, value: str, **more: Any) -> Json:
    return {"action": "type", "label": label, "value": value, **more}


def check(label: str, checked: bool = True) -> Json:
    return {"action": "check", "label": label, "checked": checked}


def select(label: str, *values: str) -> Json:
    return {"action": "select", "label": label, "values": list(values)}


def press(key: str, **target: Any) -> Json:
    return {"action": "press", "key": key, **target}


def refusal(tab: Tab, code: str, *steps: Json) -> str:
    """The message of steps that must fail with this code."""
    error = tab.error("act", steps=list(steps))
    assert error["code"] == code, error
    return str(error["message"])
