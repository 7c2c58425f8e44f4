import os
import re
from pathlib import Path

import pytest

from browserbridge_shared.settings import Settings, SettingsError, load_settings, variable_name

ROOT = Path(__file__).parents[2]
TOKEN = "k3J9-fT1q_Zx84mPw0"
ENV = f"MCP_HTTP_PORT=9001\n# A comment\n\nMCP_HTTP_AUTH_TOKEN={TOKEN}\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("BROWSERBRIDGE_", "MCP_HTTP_", "WEBSOCKET_", "TEST_PAGE_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))

    def load(env_file=None, **variables):
        if env_file is not None:
            (tmp_path / ".env").write_bytes(env_file)
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return load_settings()

    return load


def test_defaults(load):
    settings = load(MCP_HTTP_PORT="")
    assert settings.websocket_url == "ws://127.0.0.1:8787"
    assert settings.mcp_url == "http://127.0.0.1:8788/mcp"
    assert (settings.pairing_token, settings.tailscale_only) == (None, False)


def test_the_homes_file_comes_last_and_is_the_users_own(load, tmp_path):
    home = load().home
    home.mkdir(parents=True)
    (home / ".env").write_text("MCP_HTTP_PORT=1\nWEBSOCKET_PORT=2\nTEST_PAGE_PORT=3\n")
    settings = load(b"WEBSOCKET_PORT=4", TEST_PAGE_PORT="5")
    assert (settings.mcp_http_port, settings.websocket_port, settings.test_page_port) == (1, 4, 5)
    own = settings.without_env_file
    assert (own.mcp_http_port, own.websocket_port) == (1, 8787)

    (home / ".env").write_text("MCP_HTTP_PORT=abc")
    with pytest.raises(SettingsError, match=f"MCP_HTTP_PORT in {home}/.env should"):
        load()
    (home / ".env").write_text("\nbroken")
    with pytest.raises(SettingsError, match=f"In {home}, .env line 2"):
        load()


def test_a_home_that_a_folder_chose_is_trusted_no_more_than_that_folder(load, tmp_path):
    (tmp_path / "planted").mkdir()
    (tmp_path / "planted" / ".env").write_text("MCP_HTTP_PORT=1\n")
    settings = load(b"BROWSERBRIDGE_HOME=planted")
    assert (settings.mcp_http_port, settings.without_env_file.mcp_http_port) == (1, 8788)


def test_the_relay_url_follows_where_it_listens(load):
    assert load(WEBSOCKET_HOST="0.0.0.0", WEBSOCKET_PORT="1").websocket_url == "ws://127.0.0.1:1"
    assert load(WEBSOCKET_HOST="::").websocket_url == "ws://[::1]:1"


def test_tailscale_only_follows_the_host_settings_unless_set(load):
    assert load(MCP_HTTP_ALLOW_TAILSCALE_HOSTS="true").tailscale_only
    assert not load(MCP_HTTP_ALLOW_LOCAL_HOSTS="true").tailscale_only
    assert load(BROWSERBRIDGE_TAILSCALE_ONLY="true").tailscale_only


def test_the_environment_wins_even_under_an_alias(load):
    settings = load(b"BROWSERBRIDGE_PAIRING_TOKEN=0123456789abcdefg", BROWSERBRIDGE_TOKEN=TOKEN)
    assert settings.pairing_token == TOKEN
    assert TOKEN not in repr(settings)


@pytest.mark.parametrize(
    "saved",
    [
        ENV.encode("utf-8-sig"),
        ENV.replace("\n", "\r\n").encode(),
        ENV.replace("\n", "\r\n").encode("utf-16"),
        ENV.encode("utf-16-le"),
        ENV.encode("utf-16-be"),
        f"\ufeff{ENV}".encode("utf-16-be"),
        "A=1\n".encode("utf-8-sig") + ENV.encode("utf-8-sig") + b"\x1a",
        f'KEY="two\nlines"\n{ENV.lower().replace(TOKEN.lower(), TOKEN)}'.encode(),
        ENV.replace("\n", "\r").encode(),
        f"export MCP_HTTP_PORT = '9001' \n  MCP_HTTP_AUTH_TOKEN= \"{TOKEN}\" # mine".encode(),
    ],
)
def test_env_files_as_people_save_them(load, saved):
    settings = load(saved)
    assert (settings.mcp_http_port, settings.mcp_http_auth_token) == (9001, TOKEN)


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (f"A=1\n\nset MCP_HTTP_AUTH_TOKEN={TOKEN}".encode(), "line 3"),
        (f'$env:MCP_HTTP_AUTH_TOKEN="{TOKEN}"'.encode(), "line 1"),
        (f'MCP_HTTP_AUTH_TOKEN="{TOKEN}'.encode(), "quotes"),
        (f"MCP_HTTP_AUTH_TOKEN=\u201c{TOKEN}\u201d".encode(), "stray quote"),
        (TOKEN.encode(), "NAME=value"),
        (b'BROWSERBRIDGE_HOME="C:\\temp"', "single quotes"),
        (b'KEY="two\nlines"\r\n\rA="b" c\n', "line 4"),
        (b"A=1\n" + ENV.encode("utf-16-le"), "mixes"),
        ("BROWSERBRIDGE_HOME=café".encode("cp1252"), "save it as UTF-8"),
    ],
)
def test_a_broken_env_file_names_the_cause_and_no_token(load, saved, cause):
    with pytest.raises(SettingsError, match=cause) as refused:
        load(saved)
    assert TOKEN not in str(refused.value)


def test_values_are_literal(load):
    assert load(b"A=1\nBROWSERBRIDGE_AGENT_TOKEN=${A}$A").agent_token == "${A}$A"


def test_a_blank_variable_leaves_the_files_value(load):
    settings = load(ENV.encode(), MCP_HTTP_PORT=" ", BROWSERBRIDGE_TOOL_PROFILE="lean ")
    assert (settings.mcp_http_port, settings.tool_profile) == (9001, "lean")


def test_only_loading_reads_variables_and_only_by_their_names(load):
    settings = load(b"MODEL=a\nHOME=b", MCP_HTTP_PORT="1", websocket_port="2")
    assert settings == Settings(mcp_http_port=1)
    assert Settings().mcp_http_port == 8788


def test_notepads_extension_is_noticed(load, tmp_path):
    (tmp_path / ".env.txt").write_text(ENV)
    with pytest.raises(SettingsError, match="rename"):
        load()


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("WEBSOCKET_PORT", "eighty"),
        ("WEBSOCKET_HOST", "localhost:8787"),
        ("MCP_HTTP_PORT", "70000"),
        ("MCP_HTTP_PATH", "mcp"),
        ("MCP_HTTP_PATH", "/files"),
        ("MCP_HTTP_AUTH_TOKEN", "too-short-1"),
        ("BROWSERBRIDGE_TOKEN", "replace-with-a-generated-token"),
        ("BROWSERBRIDGE_PAIRING_TOKEN", "x" * 32),
        ("BROWSERBRIDGE_EXTRA_PAIRING_TOKENS", f"{TOKEN},short"),
        ("BROWSERBRIDGE_WEBSOCKET_URL", "https://relay.example"),
        ("BROWSERBRIDGE_WEBSOCKET_URL", "wss://relay.example:99999"),
        ("BROWSERBRIDGE_WEBSOCKET_URL", f"wss://relay.example/?token={TOKEN}"),
        ("MCP_HTTP_ALLOWED_HOSTS", "*"),
        ("MCP_HTTP_ALLOWED_ORIGINS", "app.example"),
        ("MCP_HTTP_ALLOW_LOCAL_HOSTS", "maybe"),
        ("BROWSERBRIDGE_TOOL_PROFILE", "huge"),
        ("BROWSERBRIDGE_REQUEST_TIMEOUT_MS", "0"),
    ],
)
def test_a_bad_value_is_one_line_that_names_the_variable(load, variable, value):
    with pytest.raises(SettingsError) as refused:
        load(**{variable: value})
    assert re.fullmatch(f"{variable} .+", str(refused.value))
    assert TOKEN not in str(refused.value)


def test_the_two_tokens_must_differ(load):
    with pytest.raises(SettingsError, match="MCP_HTTP_AUTH_TOKEN must differ"):
        load(MCP_HTTP_AUTH_TOKEN=TOKEN, BROWSERBRIDGE_TOKEN=TOKEN)


def test_the_example_and_the_docs_name_every_setting(load):
    example = (ROOT / ".env.example").read_text()
    for variable in map(variable_name, Settings.model_fields):
        assert f"#{variable}=" in example
        assert f"`{variable}`" in (ROOT / "docs" / "settings.md").read_text()
    assert load(re.sub(r"(?m)^#(?=[A-Z])", "", example).encode()) == Settings()


@pytest.mark.parametrize(
    "given", ["https://Bridge.example/", "https://bridge.example:443", "https://bridge.example/mcp"]
)
def test_the_public_url_is_an_origin_however_it_is_typed(load, given):
    assert load(BROWSERBRIDGE_PUBLIC_URL=given).public_url == "https://bridge.example"


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("BROWSERBRIDGE_PUBLIC_URL", "http://bridge.example"),
        ("BROWSERBRIDGE_PUBLIC_URL", "https://me:hunter2@bridge.example"),
        ("BROWSERBRIDGE_PUBLIC_URL", "https://bridge.example:99999"),
        ("BROWSERBRIDGE_DATABASE_URL", "mysql://me:hunter2@db.example/bridge"),
        ("BROWSERBRIDGE_NATS_URL", "nats://a.example,http://me:hunter2@b.example"),
        ("BROWSERBRIDGE_TRUSTED_PROXIES", "proxy.example"),
        ("BROWSERBRIDGE_CALLS_PER_MINUTE", "-1"),
        ("MCP_HTTP_PATH", "/rpc"),
    ],
)
def test_a_bad_address_is_named_and_not_quoted(load, variable, value):
    with pytest.raises(SettingsError, match=f"^{variable} ") as refusal:
        load(**{variable: value})
    assert "hunter2" not in str(refusal.value)


def test_the_two_servers_never_share_a_database(load):
    url = "postgresql://db.example/bridge"
    with pytest.raises(SettingsError, match="RELAY_DATABASE_URL must differ"):
        load(BROWSERBRIDGE_DATABASE_URL=url, BROWSERBRIDGE_RELAY_DATABASE_URL=url)
