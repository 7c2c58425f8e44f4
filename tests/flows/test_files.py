"""A flow file types what was written, or its refusal names the line."""

import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from browserbridge_mcp.features.flows.flow import parse_flow
from browserbridge_mcp.features.flows.secrets import steps_with_secrets
from browserbridge_shared.errors import BridgeError

CHECK = "- {action: expect, text: Saved}\n"
SAMPLE = """\
name: Order
origin: https://shop.example
steps:
  - action: navigate
    url: /cart
  - action: fill
    label: Straße
    value: |-
      one
      two
  - action: check   # a comment
    label: Gift
    checked: yes
  - action: expect
    text: Saved
    timeoutMs: 0900
"""
SAMPLE_STEPS = [
    {"action": "navigate", "url": "https://shop.example/cart"},
    {"action": "fill", "label": "Straße", "value": "one\ntwo"},
    {"action": "check", "label": "Gift", "checked": True},
    {"action": "expect", "text": "Saved", "timeoutMs": 900},
]


def steps_of(source):
    raw = source.encode() if isinstance(source, str) else source
    return steps_with_secrets(parse_flow(raw, "f.yaml"))


def refusal(source):
    with pytest.raises(BridgeError) as caught:
        steps_of(source)
    assert caught.value.body.code == "invalid_flow"
    return caught.value.body.message


def filling(rest):
    return f"- action: fill\n  label: A\n  {rest}\n{CHECK}"


@pytest.mark.parametrize(
    "raw",
    [
        SAMPLE.encode(),
        SAMPLE.encode("utf-8-sig"),
        SAMPLE.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + SAMPLE.encode("utf-16-be"),
        SAMPLE.encode("utf-16-le"),
        SAMPLE.replace("\n", "\r").encode(),
        SAMPLE.replace(": ", ":\t").encode(),
        f"---\n{SAMPLE}...\n\x1a".encode(),
    ],
    ids=["plain", "bom", "powershell", "big-endian", "no bom", "cr", "tab after colon", "marks"],
)
def test_however_it_was_saved(raw):
    assert steps_of(raw) == SAMPLE_STEPS
    assert [one.line for one in parse_flow(raw, "f").steps] in ([4, 6, 11, 14], [5, 7, 12, 15])


@pytest.mark.parametrize("indent", ["\t  ", "\t\t"])
def test_tabs_indent_and_stay_in_a_value(indent):
    text = f"steps:\n\t- action: fill\n{indent}label: A\t\n{indent}value: a\tb\n\t{CHECK}"
    assert steps_of(text)[0] == {"action": "fill", "label": "A", "value": "a\tb"}


@pytest.mark.parametrize(
    "written",
    [
        *("yes", "no", "On", "NO", "true", "null", "~", "=", "<<", "a#b", "C:\\new", "日本語"),
        *("007", "0x1F", "1.10", "1e3", "1_000", "1,000", "+49", ".inf", "12345678901234567890123"),
        *("2026-01-02", "12:30", "2026-01-02T10:00:00Z"),
    ],
)
def test_a_value_is_what_was_written(written):
    assert steps_of(filling(f"value: {written}"))[0]["value"] == written
    mapped = f"- action: fill\n  fields:\n    {written}: {written}\n{CHECK}"
    assert steps_of(mapped)[0]["fields"] == [[written, written]]


def test_lists_keep_their_texts_and_an_alias_repeats_a_step():
    text = (
        "- {action: fill, fields: [[Zip, 01234], {label: Ok, value: no}]}\n"
        "- &pick {action: select, label: 2026, values: [1.10, NO], nth: 010}\n"
        "- *pick\n"
        '- {action: fill, label: A, value: ""}\n'
        "- {action: wait, url: /done}\n"
    )
    fill, select, again, clear, _ = steps_of(text)
    assert fill["fields"] == [["Zip", "01234"], ["Ok", "no"]]
    assert select == again
    assert select == {"action": "select", "label": "2026", "nth": 10, "values": ["1.10", "NO"]}
    assert clear["value"] == ""


BOMB = "- &a0 [xxxxxxxxxx]\n" + "".join(
    f"- &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 30)
)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (filling("value:"), 3, "is empty"),
        (filling("value: #123"), 3, "quotes"),
        (filling("value: Order #123"), 3, "quotes"),
        (filling("value: Flat # 5"), 3, "quotes"),
        (filling("value: !important note"), 3, "tag"),
        (filling("value: !!python/name:os.system"), 3, "tag"),
        (filling("value: &more text"), 3, "drops &more"),
        (filling("value: *star"), 3, "alias"),
        (filling("value: @home"), 3, "not YAML"),
        (filling("value: Re: hello"), 3, "not YAML"),
        (filling('value: "open'), 3, "not YAML"),
        (filling("value: [draft]"), 3, "one text"),
        (filling("value: {{name}}"), 3, "quotes"),
        (filling("value: a\x00b"), 3, "U+0000"),
        (filling("value: a\n  value: b"), 4, "given twice"),
        (filling("vlaue: a"), 3, "Unknown field vlaue"),
        (filling("secretOrigin: https://a.example"), 3, "Unknown field"),
        (filling("value: a\n  nth: first"), 4, "plain number"),
        (filling("value: a\n  nth: -1"), 4, "nth"),
        (filling("value: a\n  within: e12"), 4, "A ref"),
        (filling("checked: maybe"), 3, "true or false"),
        (filling("key: Enter"), 1, "fill needs"),
        (CHECK + "- {action: click, ref: e1}", 2, "A ref"),
        (CHECK + "- {action: fill, fields: [[e1, a]]}", 2, "A ref"),
        (CHECK + "- {action: fill, fields: [[Sum, 1,000]]}", 2, "comma"),
        (CHECK + "- {action: tap, text: A}", 2, "action"),
        (CHECK + "- {action: navigate, url: 'file:///etc/passwd'}", 2, "http"),
        (CHECK + "- click Save", 2, "field: value"),
        (CHECK + "---\n" + CHECK, 3, "a second"),
        (CHECK * 101, 101, "at most 100"),
        ("- {action: reload}\n- {action: wait, timeoutMs: 5}", 2, "checks nothing"),
        ("steps: []", 1, "checks nothing"),
        ("name: x\nstep:\n" + CHECK, 2, "Unknown field step"),
        ("origin: https://a.example/login\nsteps:\n" + CHECK, 1, "no path"),
        ("origin: https://*.example\nsteps:\n" + CHECK, 1, "no path"),
        ("name:\xa0Order\nsteps:\n" + CHECK, 1, "no-break"),
        (f"```yaml\n{CHECK}```", 1, "Markdown"),
        ("# nothing\n", 1, "empty"),
        ("[" * 100_000, 1, "nest"),
        (BOMB, 6, "too large"),
        (filling("value: café").encode("cp1252"), 3, "UTF-8"),
        (filling("valueEnv: PIN"), 3, "needs an origin"),
        (filling("valueEnv: $PIN"), 3, "no $"),
        (filling("valueEnv: PIN\n  value: a"), 3, "in place of value"),
        (filling("valueEnv: MCP_HTTP_AUTH_TOKEN"), 3, "own variables"),
        (filling("valueEnv: browserbridge_pairing_token"), 3, "own variables"),
        (CHECK + "- {action: fill, fields: {Pin: {valueEnv: PIN}}}", 2, "of its own"),
        (CHECK + "- {action: fill, fields: [{label: Pin, valueEnv: PIN}]}", 2, "of its own"),
        (filling("value: ${PIN}"), 3, "use valueEnv"),
        (CHECK + "- click: Save", 2, "{action: click, text: Save}"),
        (CHECK + "- {action: click, selector: .save}", 2, "give label"),
        (CHECK + "- {action: click, text: A, timeout: 5}", 2, "Did you mean timeoutMs?"),
        (CHECK + "- {action: fill, label: A, value: Hello, world}", 2, "in quotes"),
        (CHECK + "- {action: navigate, url: /cart}", 2, "needs the flow's origin"),
        ("url: https://a.example/cart\nsteps:\n" + CHECK, 1, "as origin"),
    ],
    ids=lambda value: repr(value)[-40:],
)
def test_a_refusal_names_the_line(text, line, words):
    message = refusal(text)
    assert message.startswith(f"f.yaml:{line}: ")
    assert words in message


@settings(max_examples=200, deadline=None)
@given(st.integers(0, len(SAMPLE)), st.text(":-#&*![]{},'\"|>?%\\ \t\n\ufeff\x85a1", max_size=6))
def test_any_slip_is_read_or_refused(place, slip):
    try:
        steps = steps_of(SAMPLE[:place] + slip + SAMPLE[place:])
    except BridgeError as error:
        assert error.body.code == "invalid_flow"
    else:
        assert steps


def test_a_secret_comes_from_the_environment_then_from_dot_env(tmp_path, monkeypatch):
    text = "origin: HTTPS://Bücher.example:443/\nsteps:\n" + filling("valueEnv: SHOP_PIN")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SHOP_PIN", "")
    assert refusal(text).startswith("f.yaml:3: SHOP_PIN is not set")
    (tmp_path / ".env").write_text("SHOP_PIN='0 $x'\n")
    assert steps_of(text)[0] == {
        "action": "fill",
        "label": "A",
        "value": "0 $x",
        "secretOrigin": "https://xn--bcher-kva.example",
    }
    monkeypatch.setenv("SHOP_PIN", "007")
    assert steps_of(text)[0]["value"] == "007"
