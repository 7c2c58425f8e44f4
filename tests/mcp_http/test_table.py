import json
from pathlib import Path

import bpe_openai
import pytest

from browserbridge_mcp.tools import reference
from browserbridge_mcp.tools.table import TOOLS
from browserbridge_shared.steps import STEP_RULES


@pytest.mark.parametrize(("profile", "budget"), [("default", 2500), ("lean", 1500)])
async def test_the_tool_list_is_small_and_portable(stack, profile, budget):
    await stack.server.restart(tool_profile=profile)
    response = await stack.http.post(
        "/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    )
    result = response.json()["result"]
    text = json.dumps(result, separators=(",", ":"), ensure_ascii=False)
    tokens = len(bpe_openai.get_encoding("o200k_base").encode(text))
    print(f"tools/list, {profile}: {tokens} tokens")
    assert tokens <= budget
    for keyword in (
        "$ref",
        "$defs",
        "const",
        "anyOf",
        "oneOf",
        "additionalProperties",
        "title",
        "x-mcp-header",
    ):
        assert f'"{keyword}":' not in text
    for tool in result["tools"]:
        assert len(tool["description"].encode()) <= 2048
        assert tool["annotations"]["readOnlyHint"] is not tool["annotations"]["destructiveHint"]


def test_act_offers_every_action_and_explains_those_that_need_something():
    (act,) = (tool for tool in TOOLS if tool.name == "act")
    step = act.input_schema["properties"]["steps"]["items"]
    assert set(step["properties"]["action"]["enum"]) == set(STEP_RULES)
    for action, rule in STEP_RULES.items():
        for word in {field for needs in rule.needs for field in [action, *needs] if needs}:
            assert word == "target" or word in act.description


def test_the_reference_is_in_step_with_the_table():
    page = Path(__file__).parents[2] / "docs" / "tools.md"
    assert page.read_text("utf-8") == reference.render(), reference.__doc__
