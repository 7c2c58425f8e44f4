import base64
import json
import stat

import pytest

from browserbridge_cli.errors import CommandError
from browserbridge_cli.presets import parse_grant, parse_pairing_string
from browserbridge_cli.unpacked_extension import bundled_build
from browserbridge_shared.own_command import own_command
from tests.support.extension_build import fresh_build


@pytest.fixture
def folder(cli):
    fresh_build()
    return cli.folder / "unpacked"


def presets_in(folder):
    presets = json.loads((folder / "presets.json").read_text())
    assert presets.pop("command") == own_command()
    return presets


def test_it_writes_no_secret_unless_asked(cli, folder):
    token = cli.output("token", "show", "pairing").strip()
    cli.output("extension", "unpacked", "--label", "Desk", "--no-prompt")

    manifest = json.loads((folder / "manifest.json").read_text())
    assert (folder / manifest["background"]["service_worker"]).is_file()
    assert presets_in(folder) == {"label": "Desk", "noPrompt": True}
    assert not [p for p in folder.rglob("*") if p.is_file() and token.encode() in p.read_bytes()]


@pytest.mark.parametrize(("browser", "key"), [("firefox", "gecko"), ("safari", "safari")])
def test_it_writes_the_build_of_the_browser_asked_for(cli, folder, browser, key):
    cli.output("extension", "unpacked")
    cli.output("extension", "unpacked", "--browser", browser)

    manifest = json.loads((folder / "manifest.json").read_text())
    assert list(manifest["browser_specific_settings"]) == [key]
    assert "debugger" not in manifest["permissions"]
    assert (folder / manifest["background"]["scripts"][0]).is_file()


def pairing_string():
    key = base64.b64encode(bytes(range(32))).decode()
    fields = {"url": "wss://a.example", "id": f"p{'0' * 12}", "ticket": "0" * 32}
    body = base64.urlsafe_b64encode(json.dumps(fields | {"secret": key, "key": key}).encode())
    return f"bbpair1_{body.decode().rstrip('=')}"


def test_pair_writes_the_string_and_never_the_shared_token(cli, folder):
    string = pairing_string()
    wrapped = f"{string[:80]}\n{string[80:]}\n"
    said = cli.output("extension", "unpacked", "--connect", "--pair", wrapped)

    assert presets_in(folder) == {"connect": True, "pair": string}
    assert stat.S_IMODE((folder / "presets.json").stat().st_mode) == 0o600
    assert string[8:40] not in said


@pytest.mark.parametrize("cut", [slice(0), slice(-5), slice(8, None), slice(9)])
def test_part_of_a_pairing_string_is_refused(cut):
    with pytest.raises(CommandError, match="--pair needs all"):
        parse_pairing_string(pairing_string()[cut])


def test_connect_writes_the_token_for_the_user_alone(cli, folder):
    said = cli.output("extension", "unpacked", "--connect", "--allow", "https://a.example=act")

    token = cli.output("token", "show", "pairing").strip()
    assert presets_in(folder) == {
        "connect": True,
        "url": f"ws://127.0.0.1:{cli.settings['WEBSOCKET_PORT']}",
        "token": token,
        "allow": [{"origin": "https://a.example", "level": "act"}],
    }
    assert stat.S_IMODE((folder / "presets.json").stat().st_mode) == 0o600
    assert token not in said


def test_a_rewrite_takes_the_earlier_secret_away(cli, folder):
    cli.output("extension", "unpacked", "--connect")
    cli.output("extension", "unpacked")
    assert (folder / "manifest.json").exists()
    assert presets_in(folder) == {}


def test_a_rewrite_that_is_cut_short_has_no_build_id_and_can_be_repeated(cli, folder):
    cli.output("extension", "unpacked")
    assert (folder / "build-id.txt").read_text() == bundled_build()
    assert bundled_build() in (folder / "background.js").read_text()
    (folder / "content.js").unlink()
    (folder / "content.js").mkdir()
    assert "Cannot write" in cli.refusal("extension", "unpacked")
    assert not (folder / "build-id.txt").exists()

    (folder / "content.js").rmdir()
    cli.output("extension", "unpacked")
    assert (folder / "build-id.txt").read_text() == bundled_build()


def test_somebody_elses_folder_is_left_alone(cli, folder):
    folder.mkdir()
    (folder / "manifest.json").write_text("theirs")
    assert "holds other files" in cli.refusal("extension", "unpacked")
    assert [path.read_text() for path in folder.iterdir()] == ["theirs"]


def test_our_folder_with_a_new_file_in_it_is_left_alone(cli, folder):
    cli.output("extension", "unpacked")
    (folder / "notes.txt").write_text("mine")
    before = set(folder.rglob("*"))
    assert "notes.txt" in cli.refusal("extension", "unpacked")
    assert set(folder.rglob("*")) == before


def test_a_file_in_the_way_is_named(cli, folder):
    folder.write_text("mine")
    assert "is a file" in cli.refusal("extension", "unpacked")
    assert "Cannot write" in cli.refusal("extension", "unpacked/inside")


@pytest.mark.parametrize("option", [["--allow", "a.example=act"], ["--label", " "]])
def test_a_bad_preset_writes_nothing(cli, folder, option):
    assert option[0] in cli.refusal("extension", "unpacked", *option)
    assert not folder.exists()


@pytest.mark.parametrize(
    ("text", "origin"),
    [
        ("*=read", "*"),
        ("https://*.example=confirm", "https://*.example"),
        ("https://a.example=guard", "https://a.example"),
        ("HTTPS://A.Example:443/=deny", "https://a.example"),
        ("http://[::1]:8080=act", "http://[::1]:8080"),
    ],
)
def test_origins_are_spelled_as_a_browser_does(text, origin):
    assert parse_grant(text).origin == origin


@pytest.mark.parametrize(
    "text",
    [
        "https://a.example",
        "https://a.example=write",
        "https://a.example/inbox=act",
        "https://user@a.example=act",
        "https://a.*.example=act",
        "https://a.example:70000=act",
        "file:///=read",
        "=act",
    ],
)
def test_other_grants_are_refused(text):
    with pytest.raises(CommandError, match="--allow"):
        parse_grant(text)
