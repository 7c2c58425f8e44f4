"""Our entry goes into a client's configuration and out again, and nothing else changes."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from browserbridge_cli.errors import CommandError
from browserbridge_cli.setup.config_files import json_text
from browserbridge_cli.setup.config_files.config_file import ConfigFile

ENTRY = {"command": 'C:\\Zoë\'s "apps"\\python.exe', "args": ["// no comment", "# nor this", "😀"]}

JSONC = """// Mine.
{
    "theme": "https://a.example/*", /* in a line */
    "servers": {
        // Work.
        "other": {"command": "o", "env": {"KEY": "$SECRET"}}, // why
    },
}
"""
TOML = """# Mine.
model = "m" # why

[servers.other]
args = [
  "a",
]

# About the next.
[profiles.a]
model = "y"
"""
YAML = """# Mine.
servers:  # why
    # Work.
    other:
        command: o
model: m
"""
FILES = {
    "a.json": JSONC,
    "bare.json": "{theme: 'it\\'s', servers: {\n  other: {}\n}}",
    "a.toml": TOML,
    "a.yaml": YAML,
}
SAVED_AS = {
    "plain": str.encode,
    "with a BOM": lambda text: text.encode("utf-8-sig"),
    "with CRLF": lambda text: text.replace("\n", "\r\n").encode(),
}


def read(path):
    return ConfigFile(path, ("servers",))


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("saved", SAVED_AS)
def test_adding_and_removing_gives_the_same_bytes_back(tmp_path, name, saved):
    path, content = tmp_path / name, SAVED_AS[saved](FILES[name])
    path.write_bytes(content)
    path.chmod(0o640)
    before = read(path)
    before.write({"command": "old"})
    read(path).write(ENTRY)
    assert read(path).entry == ENTRY and read(path).keeps(before)
    read(path).write(None)
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (content, 0o640)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *((name, text) for name in ("a.json", "a.toml", "a.yaml") for text in (None, "", "\n")),
        ("a.json", "// Nothing yet."),
        ("a.json", '{"servers":{}}'),
        ("a.json", '{"a":1,"servers":{"b":{},"browserbridge":{"url":"u"}}}'),
        ("a.json", '{"servers":{"b":{}, // why\n"browserbridge":{}}}'),
        ("a.toml", "a = 1"),
        (
            "a.toml",
            '[servers."browserbridge"]\nurl = "u"\n\n[servers.browserbridge.env]\nA = "b"\n',
        ),
        ("a.yaml", "servers: {}"),
        ("a.yaml", "servers:\nmodel: m\n"),
        ("a.yaml", "servers:\n  browserbridge:\n    url: u\n    headers:\n      A: b\n  c: {}\n"),
    ],
)
def test_any_start_takes_the_entry(tmp_path, name, text):
    path = tmp_path / "new" / name
    if text is not None:
        path.parent.mkdir()
        path.write_text(text)
    read(path).write(ENTRY)
    assert read(path).entry == ENTRY
    read(path).write(None)
    assert read(path).entry is None


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", b'{\n"key": "s3cret" "b": 1}', "line 2 is not valid JSON"),
        ("a.json", b'{"servers": {', "ends too early"),
        ("a.json", b'{"servers": []}', "servers is not an object"),
        ("a.json", "{}".encode("utf-16"), "not UTF-8"),
        ("a.json", b"[" * 100_000, "left as it is"),
        ("a.toml", b"key = s3cret", "line 1"),
        ("a.toml", b"servers = { other = {} }", "cannot be changed safely"),
        ("a.yaml", b"a: 1\nkey: [s3cret", "line 2 is not valid YAML"),
        ("a.yaml", b"servers: {other: {}}", "cannot be changed safely"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_understood_is_left_alone(tmp_path, name, content, cause):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(CommandError, match=cause) as refusal:
        read(path).write(ENTRY)
    assert "s3cret" not in str(refusal.value)
    assert path.read_bytes() == content


def test_a_link_stays_a_link_and_a_read_only_file_is_refused(tmp_path):
    (target := tmp_path / "dotfiles.json").write_text("{}")
    (link := tmp_path / "a.json").symlink_to(target)
    read(link).write(ENTRY)
    assert link.is_symlink() and read(target).entry == ENTRY
    target.chmod(0o444)
    with pytest.raises(CommandError, match="read-only"):
        read(link).write(None)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-9e30, 9e30) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=6,
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.dictionaries(st.text(max_size=4), VALUES), st.sampled_from([None, 0, 2, "\t"]))
def test_plain_json_stays_plain_json(servers, indent):
    keys, text = ["servers", "browserbridge"], json.dumps({"servers": servers}, indent=indent)
    added = json_text.insert(text, keys, ENTRY)
    assert json.loads(added) == {"servers": {**servers, "browserbridge": ENTRY}}
    assert json.loads(json_text.delete(added, keys)) == json_text.parse(text) == json.loads(text)
