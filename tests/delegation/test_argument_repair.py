"""Calls in the forms that models give them."""

import json

import pytest

from browserbridge_mcp.features.delegation.argument_repair import repair_call
from browserbridge_mcp.tools.table import TOOLS

SCHEMAS = {tool.name: tool.input_schema for tool in TOOLS if tool.name in ("observe", "act")}
CLEAR = {"action": "fill", "label": "Name", "value": ""}


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("act", {"steps": [CLEAR]}),
        ("act", {"steps": json.dumps([CLEAR])}),
        ("act", {"steps": [json.dumps(CLEAR)]}),
        ("act", {"steps": CLEAR}),
        ("act", CLEAR),
        ("fill", {"label": "Name", "value": ""}),
    ],
)
def test_a_step_is_understood_in_each_form(name, arguments):
    mended = repair_call(name, {**arguments, "tabId": "7"}, SCHEMAS)
    assert mended == ("act", {"steps": [CLEAR], "tabId": 7})


def test_texts_stay_as_they_were_written():
    steps = [{"values": "1.50"}, {"fields": {"Price": "1.50", "Note": "null"}}]
    assert repair_call("act", {"steps": steps}, SCHEMAS)[1]["steps"] == [
        {"values": ["1.50"]},
        {"fields": [["Price", "1.50"], ["Note", "null"]]},
    ]
    look = {"query": "null", "ref": "", "tabId": "null"}
    assert repair_call("observe", look, SCHEMAS)[1] == {"query": "null", "tabId": None}


def test_what_is_not_plain_is_left_for_the_tool_to_refuse():
    pair = {"label": "Name", "value": "Ada"}
    _, mended = repair_call("fill", {"fields": pair, "colour": "1"}, SCHEMAS)
    assert mended == {"steps": [{"action": "fill", "fields": [[pair]], "colour": "1"}]}
    assert repair_call("read", {}, {"observe": SCHEMAS["observe"]}) == ("read", {})
