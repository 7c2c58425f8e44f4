import pytest

from browserbridge_shared.errors import BridgeError
from browserbridge_shared.json_text import dump_json, parse_json


def test_depth_counts_nesting_and_not_brackets():
    for text in ("[" * 64 + "]" * 64, f'["{"[" * 100}"]', f"[{'[],' * 100}[]]"):
        assert dump_json(parse_json(text)) == text


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("[" * 65 + "]" * 65, "too_large"),
        ('{"a":' * 65 + "1" + "}" * 65, "too_large"),
        ("", "invalid_json"),
        ("1e999", "invalid_json"),
        ("-Infinity", "invalid_json"),
        ("9" * 5000, "invalid_json"),
    ],
    ids=lambda value: value[:12],
)
def test_refusals(text, code):
    with pytest.raises(BridgeError) as refused:
        parse_json(text)
    assert refused.value.body.code == code


def test_half_an_emoji_is_replaced_and_a_whole_one_kept():
    assert parse_json('["\\ud83d", "\\ud83d\\ude00", "\\\\ud83d"]') == ["\ufffd", "😀", "\\ud83d"]
    assert dump_json({"a": "\ude00é"}) == '{"a":"\ufffdé"}'
