"""The error for an invalid call shows the call as it should be."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from browserbridge_mcp.core.arguments import parse_arguments
from browserbridge_mcp.core.lenient.schema import schema_of
from browserbridge_mcp.core.lenient.spelling import strict_spelling
from browserbridge_mcp.tools.table import TOOLS
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.steps import STEP_RULES

MODELS = {tool.name: tool.arguments for tool in TOOLS}
STEP_FIELDS = list(schema_of(MODELS["act"])["properties"]["steps"]["items"]["properties"])
SECRET = "hunter2"
SENT = "<as sent>"


def refusal(tool, arguments):
    with pytest.raises(BridgeError) as refused:
        parse_arguments(MODELS[tool], arguments)
    return refused.value.body.message


def corrections(message):
    """Each correction, by what it is for."""
    found = re.finditer(r"Corrected (call|steps\[\d+\]): ", message)
    return {one[1]: json.JSONDecoder().raw_decode(message, one.end())[0] for one in found}


@pytest.mark.parametrize(
    ("step", "action", "fields"),
    [
        ({"action": "clik", "text": "Go"}, "click", {"text": "Go"}),
        ({"action": "goto", "href": "a.example/b"}, "navigate", {"url": "https://a.example/b"}),
        ({"action": "uncheck", "label": "A"}, "check", {"label": "A", "checked": False}),
        (
            {"action": "check", "ref": "e1", "value": False},
            "check",
            {"ref": "e1", "checked": False},
        ),
        (
            {"action": "check", "ref": "e1", "value": "true"},
            "check",
            {"ref": "e1", "checked": True},
        ),
        (
            {"action": "fill", "ref": "e1", "value": "", "checked": True},
            "check",
            {"ref": "e1", "checked": True},
        ),
        ({"type": "click", "lable": "A"}, "click", {"label": "A"}),
        ({"click": "Save"}, "click", {"text": "Save"}),
        ("reload", "reload", {}),
        ({"action": "click", "text": 2}, "click", {"text": "2"}),
        ({"action": "click", "name": "Go"}, "click", {"text": "Go"}),
        ({"action": "click", "ref": "e1", "text": "Go"}, "click", {"ref": "e1"}),
        ({"action": "click", "selector": "#a"}, "click", {"text": "<its words on the page>"}),
        ({"action": "click", "text": "A", "nth": -1}, "click", {"text": "A", "nth": "<number>"}),
        ({"action": "type", "ref": "e1", "text": SECRET}, "type", {"ref": "e1", "value": SENT}),
        ({"action": "fill", "label": "A"}, "fill", {"label": "A", "value": "<your value>"}),
        ({"action": "fill", "fields": ["A", SECRET]}, "fill", {"fields": [["A", SENT]]}),
        ({"action": "press", "value": "Enter"}, "press", {"key": "Enter"}),
        ({"action": "press", "key": "a", "modifiers": ["Alt"]}, "press", {"key": "Alt+a"}),
        ({"action": "scroll", "direction": "Down"}, "scroll", {"direction": "down"}),
        ({"action": "read", "format": "csv"}, "read", {"format": "csv", "all": True}),
        ({"action": "wait", "timeout": 500}, "wait", {"timeoutMs": 500}),
        ({"action": "dance", "ref": "e1"}, "<action>", {"ref": "e1"}),
    ],
)
def test_a_step_is_corrected(step, action, fields):
    shown = corrections(refusal("act", {"steps": [step], "tabId": 7}))
    assert shown == {"call": {"steps": [{"action": action, **fields}], "tabId": 7}}


BACK = {"action": "back"}


@pytest.mark.parametrize(
    ("tool", "arguments", "corrected"),
    [
        ("act", {**BACK, "tab_id": 7}, {"steps": [BACK], "tabId": 7}),
        ("act", {"actions": [BACK], "dry_run": True}, {"steps": [BACK], "dryRun": True}),
        ("act", {"steps": [BACK], "dialog": "accept"}, {"steps": [BACK | {"dialog": "accept"}]}),
        ("act", {}, {"steps": [{"action": "<action>"}]}),
        ("observe", {"mode": "markdown", "maxTokens": 10**6}, {"mode": "text", "maxTokens": 20000}),
        ("observe", {"tabId": "first"}, {"tabId": "<number>"}),
        ("fill_input", {"ref": "e1", "value": SECRET}, {"controlId": "e1", "text": SENT}),
        ("abort_run", {}, {"runId": "<runId>"}),
    ],
)
def test_a_call_is_corrected(tool, arguments, corrected):
    assert corrections(refusal(tool, arguments)) == {"call": corrected}


@pytest.mark.parametrize(
    ("step", "kept"),
    [
        ({"action": "click", "text": "A", "dryRun": True}, '"dryRun":true'),
        ({"action": "close_tab", "tabId": 608}, '"tabId":608'),
        ({"action": "wait", "text": "A", "state": "invisible"}, '"state":"hidden"'),
        ({"action": "click", "text": "A", "row": "B"}, '"within":"B"'),
        ({"action": "click", "text": "A", "button": "right"}, '"right_click"'),
        ({"action": "expect", "label": "A", "checked": False}, '"value":false'),
        ({"action": "wait", "timeout": 5}, '"timeoutMs":5'),
    ],
)
def test_a_correction_keeps_what_narrows_a_step(step, kept):
    message = refusal("act", {"steps": [step, BACK]})
    assert kept in message and "leaves out" not in message


@pytest.mark.parametrize(
    ("step", "lost"),
    [
        ({"action": "wait", "seconds": 2}, "seconds"),
        ({"action": "click", "ref": "e1", "text": "Go"}, "text"),
    ],
)
def test_a_correction_names_what_it_leaves_out(step, lost):
    assert f"leaves out {lost}," in refusal("act", {"steps": [step]})


@pytest.mark.parametrize("step", [{"label": "A"}, {"fields": {"A": SENT}}, {"fields": [["A"]]}])
def test_a_correction_that_is_sent_back_types_no_placeholder(step):
    call = corrections(refusal("act", {"steps": [{"action": "fill", **step}]}))["call"]
    assert "is a placeholder" in refusal("act", call)


def test_steps_as_broken_json_are_refused_for_that():
    assert "not valid JSON" in refusal("act", {"steps": '[{"action": "back"},]'})


def test_of_a_long_batch_only_what_is_wrong_is_shown():
    steps = [{"action": "click", "text": f"Row {number}"} for number in range(90)]
    steps[70] = {"action": "fill", "felds": [[f"Field {number}", "a"] for number in range(90)]}
    message = refusal("act", {"steps": steps, "tab": 7})
    shown = corrections(message)
    assert list(shown) == ["steps[70]", "call"]
    assert shown["steps[70]"]["fields"][0] == ["Field 0", SENT]
    assert shown["call"] == {"steps": SENT, "tabId": 7}
    assert len(message) < 500


@pytest.mark.parametrize(
    "step",
    [
        {"action": "fill", "text": SECRET},
        {"action": "login", "password": SECRET, "text": SECRET},
        {"action": SECRET},
        {"action": "press", "key": SECRET, "x": 1},
        {"action": "select", "option": SECRET},
        {"action": "fill", "fields": [SECRET]},
        {"action": "fill", "fields": {"label": "PIN", "value": SECRET}},
        {"action": "click", "ref": SECRET, "nth": SECRET, "promptText": SECRET},
        {"action": "goto", "url": f"https://a.example/?key={SECRET}"},
        {"action": "goto", "url": f"https://a.example/reset/{SECRET}"},
        {"action": "goto", "url": f"https://me:{SECRET}@a.example"},
        {"action": "clik", "text": f"ghp_{SECRET}{'a1B' * 10}"},
        {"action": "clik", "text": f"{SECRET} " * 20},
    ],
)
def test_nothing_long_or_possibly_secret_is_repeated(step):
    assert SECRET not in refusal("act", {"steps": [step]})


async def test_an_action_that_is_called_as_a_tool_is_shown_as_a_step(stack):
    expected = {"call": {"steps": [{"action": "click", "ref": "e3"}]}}
    assert corrections((await stack.error("browser_click", ref="@e3"))["message"]) == expected
    request = {"jsonrpc": "2.0", "id": 1, "method": "click", "params": {"ref": "e3"}}
    message = (await stack.http.post("/rpc", json=request)).json()["error"]["message"]
    assert "Use act." in message and corrections(message) == expected


WORDS = ["", " ", "e1", "@e2", "Go", "down", "csv", "ctrl", "a.example", "https://a.example", "[]"]
LEAVES = st.sampled_from([*WORDS, SENT, "x" * 3000, None, True, False, 0, 1, -1, 2.5, 10**30])
VALUES = LEAVES | st.recursive(
    LEAVES,
    lambda inner: (
        st.lists(inner, max_size=5)
        | st.dictionaries(st.sampled_from(["id", "name", "base64", "label", "value"]), inner)
    ),
    max_leaves=6,
)


def objects(names):
    spellings = [spelling for name in names for spelling in (name, name, name.lower() + "s")]
    return st.dictionaries(st.sampled_from([*spellings, "colour"]), VALUES, max_size=4)


STEPS = st.builds(
    lambda action, target, fields: {"action": action, **target, **fields},
    st.sampled_from([*STEP_RULES, "clik", "goto", "dance"]),
    st.sampled_from([{}, {"ref": "e1"}, {"text": "Go"}]),
    objects(STEP_FIELDS),
)
CALLS = st.one_of(
    st.tuples(st.just("act"), STEPS | VALUES),
    st.tuples(st.just("act"), st.fixed_dictionaries({"steps": st.lists(STEPS, max_size=2)})),
    st.tuples(st.just("act"), STEPS.map(lambda step: {"steps": [BACK] * 30 + [step]})),
    st.sampled_from(list(MODELS)).flatmap(
        lambda tool: st.tuples(st.just(tool), objects(schema_of(MODELS[tool])["properties"]))
    ),
)


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(CALLS)
def test_every_error_has_a_short_correction_that_is_valid_unless_it_has_a_placeholder(call):
    tool, arguments = call
    schema = schema_of(MODELS[tool])
    try:
        parsed = parse_arguments(MODELS[tool], arguments)
    except BridgeError as error:
        shown = corrections(error.body.message)
    else:
        # A task rewrites its model's call before the tool does.
        assert parse_arguments(MODELS[tool], strict_spelling(arguments, schema)) == parsed
        return
    assert shown
    for place, correction in shown.items():
        assert len(json.dumps(correction)) < 1000
        if not re.search(r'"<[^"]*>"', json.dumps(correction)):
            MODELS[tool].model_validate(correction if place == "call" else {"steps": [correction]})
