"""The table of cases that the extension's secrets.test.ts runs too."""

import json
import re
from pathlib import Path

import pytest

from browserbridge_mcp.features.redaction.log_lines import redact
from browserbridge_shared.secret_words import SECRET_KINDS, kind_of_name

CASES = json.loads(Path(__file__).with_name("secret_cases.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("kind", CASES["names"])
def test_a_name_has_its_kind(kind):
    found = {name: kind_of_name(name) for name in CASES["names"][kind]}
    kinds = {name: one if one in SECRET_KINDS else "ordinary" for name, one in found.items()}
    assert kinds == dict.fromkeys(found, kind)


@pytest.mark.parametrize("case", CASES["masked"])
def test_a_secret_leaves_a_log_line(case):
    redacted = redact(re.sub("[«»]", "", case))
    secret = case[case.index("«") + 1 : case.index("»")]
    assert [word for word in secret.split() if word in redacted] == []


@pytest.mark.parametrize("line", CASES["readable"])
def test_an_ordinary_line_stays(line):
    assert redact(line) == line
