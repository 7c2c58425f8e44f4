"""The arguments of `viewport` and `call_tool`: from a model, from a flow, and into a draft."""

import pytest

from browserbridge_mcp.core.arguments import parse_arguments
from browserbridge_mcp.features.flows.draft import draft_of
from browserbridge_mcp.features.flows.flow import parse_flow
from browserbridge_mcp.tools.table import tools_of
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.settings import Settings
from browserbridge_shared.trail import TrailStep
from tests.support.padding import padded

PHONE = {"action": "viewport", "width": 390, "height": 844, "mobile": True, "locale": "de-DE"}
GIVEN = {"count": 0, "zip": "007", "big": "1e5", "gift": None, "tags": [True, 1.5, "no", ""]}
CALL = {"action": "call_tool", "name": "add", "arguments": GIVEN}


def tool(name, profile="default"):
    return tools_of(Settings(tool_profile=profile))[name]


def parse(step, profile="default"):
    arguments = parse_arguments(tool("act", profile).arguments, {"steps": [step]})
    return arguments.to_wire()["steps"][0]


@pytest.mark.parametrize("profile", ["lean", "default", "full"])
def test_every_profile_takes_them_and_all_but_lean_list_them(profile):
    assert [parse(PHONE, profile), parse(CALL, profile)] == [PHONE, CALL]
    observe, act = tool("observe", profile), tool("act", profile)
    assert parse_arguments(observe.arguments, {"regex": "a+"}).regex == "a+"
    listed = [
        "regex" in observe.description,
        "regex" in observe.input_schema["properties"],
        *(
            name in text
            for name in ("viewport", "call_tool")
            for text in (act.description, str(act.input_schema))
        ),
    ]
    assert set(listed) == {profile != "lean"}


@pytest.mark.parametrize("profile", ["lean", "default"])
@pytest.mark.parametrize("step", [{"action": "viewport"}, {"action": "click", "ref": "e1"}])
def test_a_choice_that_a_model_had_to_make_means_nothing(profile, step):
    schema = tool("act", profile).input_schema["properties"]["steps"]["items"]
    forced = {"direction": "up"} | ({"colorScheme": "light"} if profile != "lean" else {})
    assert parse(padded(step, schema) | forced) == step


def test_other_spellings():
    assert parse(CALL | {"arguments": '{"a": [1]}'})["arguments"] == {"a": [1]}
    assert parse(PHONE | {"width": "390", "mobile": "true", "locale": "de_DE"}) == PHONE
    assert parse({"action": "back", "arguments": "{}"}) == {"action": "back"}


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (CALL | {"arguments": "[1]"}, "an object or its JSON text"),
        (CALL | {"arguments": "{a: 1}"}, "not JSON"),
        (CALL | {"arguments": {"a": "x" * 2_000_000}}, "at most"),
        (CALL | {"role": "button"}, "call_tool needs name"),
        ({"action": "call_tool"}, '"name":"<name>"'),
        ({"action": "viewport", "width": 390}, "needs width \\+ height"),
        ({"action": "viewport", "mobile": True}, "mobile goes with"),
        (PHONE | {"width": 10**6}, "width"),
        (PHONE | {"locale": "de\r\nX: 1"}, "language tag"),
    ],
)
def test_what_is_refused(step, words):
    with pytest.raises(BridgeError, match=words):
        parse(step)


def steps_of(text):
    flow = parse_flow(f"{text}  - {{action: expect, text: Done}}".encode(), "a.yaml")
    return [one.step.to_wire() for one in flow.steps[:-1]]


def test_a_flow_has_numbers_and_booleans_as_such():
    assert steps_of("""steps:
  - {action: viewport, width: 390, height: 844, mobile: yes, locale: de-DE}
  - action: call_tool
    name: add
    arguments: {count: 0, zip: 007, big: 1e5, gift: null, tags: [true, 1.5, no, ""]}
""") == [PHONE, CALL]


def test_a_draft_reads_back_as_it_ran():
    steps = [PHONE, {"action": "open_tab", "url": "https://a.example/"}, CALL]
    trail = [TrailStep(step=step, tab_id=1 if at else None) for at, step in enumerate(steps)]
    assert steps_of(draft_of(trail).text()) == steps
