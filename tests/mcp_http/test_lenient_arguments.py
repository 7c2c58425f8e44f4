"""Other spellings of a call have the meaning of the strict one, and empty values keep theirs."""

import json

import pytest

from browserbridge_mcp.core.arguments import parse_arguments
from browserbridge_mcp.core.batch import ActArguments
from browserbridge_mcp.tools.table import TOOLS
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.steps import STEP_RULES
from tests.support.padding import padded

BY_NAME = {tool.name: tool for tool in TOOLS}
ACT = BY_NAME["act"].input_schema
SAMPLES = {
    **{"url": "https://a.example", "value": "a", "values": ["a"], "fields": [["Name", "a"]]},
    **{"checked": True, "key": "Enter", "direction": "down", "reason": "Sign in"},
    **{"width": 390, "height": 844, "name": "add"},
    **{"to": "Done", "toX": 5, "toY": 6, "steps": [{"action": "back"}], "schema": {}},
}
TARGETS = [{"ref": "e1"}, {"label": "A"}, {"role": "button", "name": "A"}, {"x": 0, "y": 7}]
# The only arguments for which an empty value is a real one.
MEANINGFUL = {"wait": False, "includeContent": False, "maxContentChunks": 0, "waitMs": 0, "poll": 0}


def parse(tool, given):
    return parse_arguments(BY_NAME[tool].arguments, given).to_wire()


def parse_step(step):
    return parse("act", {"steps": [step]})["steps"][0]


def padded_step(step):
    return padded(step, ACT["properties"]["steps"]["items"])


def every_form():
    for action, rule in STEP_RULES.items():
        for form in rule.needs:
            step = {"action": action, **{name: SAMPLES[name] for name in form if name != "target"}}
            if "target" not in form:
                yield step
            if "target" in (*form, *rule.takes):
                # A target that may be a field keeps an empty value. See below.
                is_check = action in ("wait", "expect")
                yield from (step | target for target in TARGETS[2 * is_check :])


@pytest.mark.parametrize("tool", BY_NAME)
def test_a_call_with_every_argument_filled_means_the_plain_call(tool):
    schema = BY_NAME[tool].input_schema
    plain = {name: SAMPLES.get(name, "e1") for name in schema.get("required", [])}
    meant = {name: MEANINGFUL[name] for name in MEANINGFUL if name in schema["properties"]}
    whole = padded(plain, schema) | {"wait_for_previous": True}
    assert parse(tool, whole) == BY_NAME[tool].arguments.model_validate(plain | meant).to_wire()


@pytest.mark.parametrize("step", list(every_form()), ids=lambda step: "-".join(map(str, step)))
def test_a_step_with_every_field_filled_means_the_plain_step(step):
    assert parse_step(padded_step(step)) == step


@pytest.mark.parametrize(
    "step",
    [
        {"action": "fill", "label": "Name", "value": ""},
        {"action": "fill", "fields": [["Name", ""]]},
        {"action": "type", "ref": "e1", "value": "", "replace": "old"},
        {"action": "select", "ref": "e1", "values": []},
        {"action": "check", "ref": "e1", "checked": False},
        {"action": "expect", "label": "Name", "value": ""},
        {"action": "expect", "ref": "e1", "state": "hidden"},
        {"action": "click", "text": "Delete", "nth": 2},
        {"action": "drag", "ref": "e1", "toX": 40, "toY": 0},
        {"action": "upload", "ref": "e1", "files": [{"id": "f1"}, {"name": "a", "base64": ""}]},
    ],
)
def test_an_empty_value_with_a_meaning_keeps_it_amid_padding(step):
    assert parse_step(padded_step(step)) == parse_step(step) == step


@pytest.mark.parametrize(
    ("step", "doubtful"),
    [
        ({"action": "click", "text": "Delete"}, {"nth": 0}),
        ({"action": "click", "text": "Delete"}, {"promptText": ""}),
        ({"action": "wait"}, {"timeoutMs": 0}),
        ({"action": "press", "key": "Enter"}, {"x": 0, "y": 0}),
        ({"action": "expect", "text": "Saved"}, {"value": ""}),
    ],
)
def test_what_would_be_harmful_as_padding_counts_only_without_it(step, doubtful):
    assert parse_step(step | doubtful) == step | doubtful
    assert parse_step(padded_step(step)) == step


def test_a_little_padding_is_enough_to_pick_nothing_and_accept_nothing():
    step = {"action": "click", "text": "Delete"}
    assert parse_step(step | {"nth": 0, "within": ""}) == step
    assert parse_step(step | {"promptText": "", "optional": False}) == step
    assert parse_step(step | {"nth": 0, "optional": False}) == step | {"nth": 0}
    answer = {"dialog": "accept", "promptText": "", "nth": 0}
    assert parse_step(step | answer) == step | answer


@pytest.mark.parametrize("action", ["expect", "wait", "click"])
def test_a_lone_checked_false_is_refused_rather_than_dropped(action):
    with pytest.raises(BridgeError, match="has checked"):
        parse_step({"action": action, "label": "News", "checked": False})


def test_choices_that_a_model_had_to_make_are_ignored_where_they_do_not_apply():
    forced = {"format": "markdown", "direction": "up", "position": "before", "state": "visible"}
    for step in ({"action": "click", "ref": "e1"}, {"action": "read"}, {"action": "wait"}):
        assert parse_step(padded_step(step) | forced) == step
    with pytest.raises(BridgeError, match="but has direction"):
        parse_step({"action": "click", "ref": "e1", "direction": "up"})


@pytest.mark.parametrize(
    ("action", "lenient", "strict"),
    [
        ("click", {"ref": "[e3]"}, {"ref": "e3"}),
        ("click", {"ref": "[ref=e3]", "within": "@e2"}, {"ref": "e3", "within": "e2"}),
        ("click", {"text": "@e3"}, {"text": "@e3"}),
        ("drag", {"ref": "@e3", "to": "[e4]"}, {"ref": "e3", "to": "e4"}),
        ("check", {"ref": "e1"}, {"ref": "e1", "checked": True}),
        ("check", {"ref": "e1", "checked": 0}, {"ref": "e1", "checked": False}),
        ("check", {"ref": "e1", "checked": "false"}, {"ref": "e1", "checked": False}),
        ("select", {"ref": "e1", "value": "A"}, {"ref": "e1", "values": ["A"]}),
        ("select", {"ref": "e1", "value": 0, "values": []}, {"ref": "e1", "values": ["0"]}),
        ("select", {"ref": "e1", "value": ["A", "B"]}, {"ref": "e1", "values": ["A", "B"]}),
        (
            "upload",
            {"ref": "e1", "files": ["d831558307", {"fileId": "d1"}]},
            {"ref": "e1", "files": [{"id": "d831558307"}, {"id": "d1"}]},
        ),
        ("select", {"ref": "e1", "value": ""}, {"ref": "e1", "values": [""]}),
        ("select", {"ref": "e1", "values": "1.50"}, {"ref": "e1", "values": ["1.50"]}),
        ("select", {"ref": "e1", "values": "[1]"}, {"ref": "e1", "values": ["[1]"]}),
        ("fill", {"ref": "e1", "value": 0}, {"ref": "e1", "value": "0"}),
        ("fill", {"ref": "e1", "value": "@e3"}, {"ref": "e1", "value": "@e3"}),
        ("fill", {"fields": {"@e1": "[e2]"}}, {"fields": [["e1", "[e2]"]]}),
        (
            "fill",
            {"fields": '{"A":"null","B":[1,2]}'},
            {"fields": [["A", "null"], ["B", "1", "2"]]},
        ),
        ("fill", {"fields": [{"label": "A", "value": ""}]}, {"fields": [["A", ""]]}),
    ],
)
def test_another_spelling_of_a_step_is_the_same_step(action, lenient, strict):
    assert parse_step({"action": action, **lenient}) == {"action": action, **strict}


def test_steps_may_be_json_or_one_step_and_a_ref_is_bare_in_every_tool():
    step = {"action": "fill", "label": "Name", "value": ""}
    for steps in (json.dumps([step]), [json.dumps(step)], step, json.dumps(step)):
        assert parse("act", {"steps": steps, "tabId": "7"}) == {"steps": [step], "tabId": 7}
    assert parse("observe", {"ref": "@e3", "query": "null"}) == {"ref": "e3", "query": "null"}
    assert parse("fill_input", {"controlId": "[e3]", "text": ""}) == {"controlId": "e3", "text": ""}


@pytest.mark.parametrize(
    "step",
    [
        {"action": "check", "ref": "e1", "value": False},
        {"action": "check", "ref": "e1", "cheked": False},
        {"action": "click", "text": "Delete", "within": 0},
        {"action": "click", "ref": "[e3] [e4]"},
        {"action": "select", "ref": "e1", "value": "A", "values": ["B"]},
        {"action": "fill", "fields": {"label": "Name", "value": "Ada"}},
        {"action": "fill", "fields": {"Name": None}},
        {"action": "fill", "ref": "e1", "value": "<as sent>"},
        {"action": "fill", "fields": [["Name", "<as sent>"]]},
        padded_step({"action": "click"}),
        padded_step({"action": "drag", "ref": "e1"}),
    ],
)
def test_what_could_act_on_the_wrong_thing_is_refused(step):
    with pytest.raises(BridgeError, match="Nothing was sent"):
        parse_arguments(ActArguments, {"steps": [step]})


async def test_mcp_and_rpc_send_the_browser_the_strict_call(stack, browser):
    strict = [{"action": "check", "ref": "e3", "checked": True}]
    lenient = {"steps": '[{"action":"check","ref":"@e3"}]', "tabId": 0, "wait_for_previous": True}
    assert (await stack.call("act", **lenient))["ok"]
    request = {"jsonrpc": "2.0", "id": 1, "method": "act", "params": padded({"steps": strict}, ACT)}
    assert (await stack.http.post("/rpc", json=request)).json()["result"]["ok"]
    sent = browser.received("perform_action")
    assert [(one["steps"], one.get("tabId")) for one in sent] == [(strict, None)] * 2
