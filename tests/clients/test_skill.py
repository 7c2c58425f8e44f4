import json
import re

import yaml

from browserbridge_mcp.core.arguments import parse_arguments
from browserbridge_mcp.tools.table import INSTRUCTIONS, tools_of
from browserbridge_shared.errors import ErrorCode
from browserbridge_shared.settings import Settings
from tests.support.doc_blocks import ROOT, blocks_of
from tests.support.tokens import count_tokens

SKILL = "skills/browserbridge/SKILL.md"


def test_every_example_is_a_valid_call_in_the_smallest_profile():
    calls = [call for block in blocks_of(SKILL, "text") for call in re.split(r"\n(?=\w)", block)]
    assert len(calls) >= 5
    for call in calls:
        name, _, arguments = call.partition(" ")
        parse_arguments(
            tools_of(Settings(tool_profile="lean"))[name].arguments, json.loads(arguments)
        )


def test_it_names_real_codes_and_stays_short():
    text = (ROOT / SKILL).read_text("utf-8")
    head = yaml.safe_load(text.split("---")[1])
    assert head["name"] == "browserbridge"
    assert len(head["description"]) <= 1024
    codes = set(re.findall(r"`(\w+)`", "".join(re.findall(r"^\| [^|]+", text, re.MULTILINE))))
    assert codes and codes <= set(ErrorCode)
    assert count_tokens(text) <= 1000
    assert count_tokens(INSTRUCTIONS) <= 150
