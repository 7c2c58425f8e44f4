import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from browserbridge_mcp.core.arguments import Arguments, parse_arguments
from browserbridge_mcp.core.batch import ActArguments
from browserbridge_mcp.core.step_arguments import StepArgument
from browserbridge_mcp.tools.table import TOOLS
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.steps import STEP_RULES


def parse(*steps, **arguments):
    return parse_arguments(ActArguments, {"steps": list(steps), **arguments}).to_wire()["steps"]


def test_no_tool_inherits_the_leniency_of_the_wire():
    for tool in TOOLS:
        assert tool.arguments.model_config == Arguments.model_config, tool.name


@pytest.mark.parametrize(
    "step",
    [
        {"action": "navigate", "url": "HTTPS://a.example"},
        {"action": "click", "role": "button", "name": "Save", "within": "Row 2", "nth": 0},
        {"action": "click", "x": 0, "y": 0, "dialog": "accept", "promptText": ""},
        {"action": "fill", "label": "Name", "value": ""},
        {"action": "fill", "fields": [["Tags", "a", "b"]], "within": "e1"},
        {"action": "type", "ref": "e1", "value": "new", "replace": "old"},
        {"action": "select", "ref": "e1", "values": []},
        {"action": "read"},
        {"action": "press", "key": "Enter"},
        {"action": "scroll", "ref": "e1", "direction": "down"},
        {"action": "drag", "text": "Card", "toX": 1, "toY": 2},
        {"action": "wait", "timeoutMs": 0},
        {"action": "expect", "url": "/done"},
    ],
)
def test_good_steps_pass_unchanged(step):
    assert parse(step) == [step]


@pytest.mark.parametrize(
    ("step", "explanation"),
    [
        ("click", "must be an object"),
        ({}, "action: Field required"),
        ({"action": "tap"}, "'click'"),
        ({"action": "click"}, "a target is exactly one of"),
        ({"action": "click", "selector": "#a"}, "unknown field selector"),
        ({"action": "click", "ref": "#a"}, "a ref such as e12"),
        ({"action": "click", "ref": "e1", "text": "Go"}, "has ref and text"),
        ({"action": "click", "name": "Go"}, "role (with name)"),
        ({"action": "click", "x": 1}, "x and y"),
        ({"action": "click", "x": float("inf"), "y": 1}, "finite"),
        ({"action": "click", "ref": "e1", "nth": True}, "nth must be a number"),
        ({"action": "click", "ref": "e1", "value": "a"}, "click needs target, and may"),
        ({"action": "fill", "ref": "e1"}, "needs target + value, or fields"),
        ({"action": "fill", "ref": "e1", "value": "x" * 100_001}, "100000"),
        ({"action": "fill", "fields": [["Name"]]}, "fields[0]"),
        ({"action": "fill", "fields": [["", "a"]]}, "label is empty"),
        ({"action": "drag", "ref": "e1", "to_x": 1, "to_y": 1}, "unknown field to_x"),
        ({"action": "navigate", "url": "javascript:alert(1)"}, "http://"),
        ({"action": "open_tab", "url": "file:///notes.txt"}, "http://"),
        ({"action": "read", "within": "e1"}, "go with a target"),
        ({"action": "wait", "state": "visible"}, "this step has none"),
        ({"action": "expect", "url": "/a", "state": "hidden"}, "describe a target"),
        ({"action": "upload", "ref": "e1", "files": [{"path": "a.pdf"}]}, "unknown field path"),
        ({"action": "upload", "ref": "e1", "files": [{"name": "a.pdf"}]}, "{id} alone"),
        ({"action": "upload", "ref": "e1", "files": [{"name": "a", "base64": "?"}]}, "base64"),
    ],
)
def test_a_bad_step_is_named_and_explained(step, explanation):
    with pytest.raises(BridgeError) as refused:
        parse({"action": "back"}, step)
    error = refused.value.body
    assert (error.code, error.step) == ("invalid_tool_input", 1)
    assert explanation in error.message


@pytest.mark.parametrize("count", [0, 101])
def test_a_batch_has_1_to_100_steps(count):
    with pytest.raises(BridgeError, match=r"^steps: "):
        parse(*[{"action": "back"}] * count)


def test_numbers_and_booleans_become_text():
    (step,) = parse({"action": "fill", "fields": [["a", 10, 10.0, 1.05, True, False]]})
    assert step["fields"] == [["a", "10", "10", "1.05", "true", "false"]]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "e1", "\ud83d"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["id", "?"]), inner)
    ),
    max_leaves=5,
)
FIELDS = st.sampled_from([field.alias for field in StepArgument.model_fields.values()])


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(list(STEP_RULES)), st.dictionaries(FIELDS, JSON, max_size=3))
def test_any_step_parses_or_gets_a_typed_error(action, fields):
    try:
        (step,) = parse({"action": action, **fields})
    except BridgeError as error:
        assert (error.body.code, error.body.step) == ("invalid_tool_input", 0)
    else:
        assert set(step) <= {"action", *fields}
