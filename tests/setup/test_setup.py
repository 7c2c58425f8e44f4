"""`setup` and `uninstall` in a clean account, with clients that have a file and no command."""

import json
import socket
import subprocess
from contextlib import contextmanager

import pytest

from browserbridge_cli.chromium import chromium_command
from tests.support.polling import wait_until
from tests.support.processes import Process, free_port, is_listening

CURSOR = '{\n  // Mine.\n  "mcpServers": {\n    "other": {"url": "https://a.example"}\n  }\n}\n'
OWN_ENTRY = '{"mcpServers": {"browserbridge": {"url": "https://bridge.example/mcp"}}}'


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture
def cursor(account):
    return write(account.home / ".cursor" / "mcp.json", CURSOR)


@pytest.fixture
def windsurf(account):
    return write(account.home / ".codeium" / "windsurf" / "mcp_config.json", OWN_ENTRY)


@contextmanager
def chromium(account, profile="profile"):
    command = [*chromium_command(account.home / profile, account.extension), "--headless"]
    browser = Process([*command, "about:blank"], account.home / "chromium.log", {})
    browser.start()
    try:
        yield browser
    finally:
        browser.stop()


def agents(account):
    rows = [line.split() for line in account.run("token", "list").splitlines()]
    return {row[0]: (row[1], row[4]) for row in rows if row[1].startswith("agent-")}


def pairings(account):
    rows = [line.split() for line in account.run("pair", "list").splitlines()]
    return [row[0] for row in rows if row[1] == "paired"]


def test_from_nothing_to_a_call_and_back(account, cursor, windsurf):
    with account.running("setup") as setup:
        setup.answer("Add BrowserBridge to Cursor?", "")
        setup.answer("Replace your browserbridge entry in Windsurf?", "")
        assert "no service manager" in setup.output()
        setup.answer("Keep the bridge running in this terminal", "y")
        setup.wait_for(f"Load unpacked, and pick:\n    {account.extension}\n")
        with chromium(account):
            setup.wait_for("The bridge is up in this terminal")
            assert "the browser answered Cursor's token" in setup.output()
            steps = [{"action": "open_tab", "url": account.test_page}]
            assert "Book a workshop" in account.run("call", "act", json.dumps({"steps": steps}))
            assert '"encrypted":true' in account.run("call", "list_browsers")
    assert not any(map(is_listening, account.ports.values()))

    token_file = account.data / "clients" / "cursor.token"
    for secret in (token_file, account.extension / "presets.json", account.data / ".env"):
        assert secret.stat().st_mode & 0o077 == 0
    assert token_file.read_text().strip() not in cursor.read_text() + setup.output()
    assert windsurf.read_text() == OWN_ENTRY
    assert not any(account.project.iterdir())

    with account.running("uninstall") as uninstall:
        uninstall.answer("Erase the data", "")
        assert uninstall.status() == 0
    assert (cursor.read_text(), windsurf.read_text()) == (CURSOR, OWN_ENTRY)
    assert not account.extension.exists() and not token_file.exists()
    assert (agents(account), pairings(account)) == ({}, [])
    account.run("uninstall", "--erase-data")
    assert not account.data.exists()


@pytest.mark.slow
def test_without_consent_no_client_and_no_setting_is_taken(account, cursor, windsurf):
    assert "is not one of" in account.run("setup", "--client", "nope", status=1)
    env_file = write(account.project / ".env", "MCP_HTTP_HOST=0.0.0.0\n")
    assert "sets MCP_HTTP_HOST" in account.run("setup", "--wait", "0", status=1)
    assert not account.data.exists()
    env_file.unlink()

    assert "setup --client cursor" in account.run("setup", "--wait", "0")
    assert (cursor.read_text(), agents(account)) == (CURSOR, {})
    account.run("setup", "--wait", "0", "--client", "Cursor")
    assert "none came" in account.run("setup", "--wait", "1", "--yes", status=1)
    assert (windsurf.read_text(), list(agents(account))) == (OWN_ENTRY, ["cursor"])
    account.run("setup", "--wait", "0", "--client", "windsurf")
    assert "bridge.example" not in windsurf.read_text()

    account.run("uninstall", "--yes")
    assert json.loads(windsurf.read_text()) == json.loads(OWN_ENTRY)
    assert (account.data / "owner-token").exists()
    names = ["notes.txt", "clients/acme/contract.txt", "files/photo.jpg", "browsers/list/a.txt"]
    mine = {write(account.data / name, "Mine") for name in names}
    env_file = account.data / ".env"
    mine.add(write(env_file, f"MY_KEY=1\n{env_file.read_text()}"))
    assert "nothing is set up" in account.run("uninstall", "--erase-data")
    assert {path for path in account.data.rglob("*") if path.is_file()} == mine


@pytest.mark.slow
def test_a_clients_entry_and_token_are_repaired_under_the_same_agent(account, cursor):
    elsewhere = account.run("token", "create", "cursor")
    account.run("setup", "--wait", "0", "--yes")
    before, entry = agents(account), cursor.read_text()
    assert before["cursor-2"][1] == "never" and before["cursor"][1] != "never", elsewhere

    token_file = account.data / "clients" / "cursor.token"
    token = token_file.read_text()
    said = account.run("token", "renew", "cursor-2")
    assert token_file.read_text() != token and token_file.read_text().strip() not in said

    token_file.unlink()
    cursor.write_text(entry.replace('"command": "', '"env": {"A": "b"}, "command": "/moved'))
    assert "Cursor: Its entry starts another install" in account.run("doctor", status=1)
    account.run("setup", "--wait", "0")
    assert agents(account) == before and token_file.exists()
    assert "/moved" not in cursor.read_text() and '"A": "b"' in cursor.read_text()

    (account.data / "setup.json").unlink()
    assert "already in" in account.run("setup", "--wait", "0")
    assert agents(account) == before

    account.run("token", "revoke", "cursor-2")
    assert "its token was revoked" in account.run("setup", "--wait", "0", "--yes")
    assert list(agents(account)) == ["cursor"]

    cursor.write_text("{ broken")
    assert "FAILED Cursor" in account.run("uninstall", "--erase-data", status=1)
    assert cursor.read_text() == "{ broken" and (account.data / "owner-token").exists()


@pytest.mark.slow
def test_the_pairing_outlives_a_closed_browser_and_a_lost_folder_and_is_made_anew_if_gone(account):
    def set_up_with(profile):
        with account.running("setup", "--no-service") as setup:
            setup.wait_for("Waiting for the browser")
            assert "Another `setup`" in account.run("setup", status=1)
            with chromium(account, profile):
                assert setup.status() == 0
            return setup.output()

    set_up_with("profile")
    (first,) = pairings(account)
    for change in (["--browser", "firefox"], ["--extension-dir", str(account.home / "other")]):
        assert "first run" in account.run("setup", *change, status=1)
    assert "Open your browser" in set_up_with("profile")
    subprocess.run(["rm", "-r", account.extension], check=True)
    assert f"{account.extension} is gone" in account.run("doctor", status=1)
    assert f"paired as {first}" in set_up_with("profile")
    assert pairings(account) == [first]

    account.run("pair", "revoke", first)
    set_up_with("profile")
    (second,) = pairings(account)
    assert second != first
    # As after removing the extension, which erases its keys.
    assert f"paired as {second}" not in set_up_with("new profile")


@pytest.mark.slow
def test_a_client_whose_file_takes_no_entry_gets_no_agent(account):
    write(account.home / ".codex" / "config.toml", "mcp_servers = { other = {} }")
    assert "config codex" in account.run("setup", "--wait", "0", "--yes", status=1)
    assert agents(account) == {} and not any(account.data.glob("clients/*"))


@pytest.mark.slow
def test_a_named_client_that_is_not_there_yet_gets_its_entry(account):
    assert "was not found" in account.run("setup", "--wait", "0", "--client", "cursor")
    config = json.loads((account.home / ".cursor" / "mcp.json").read_text())
    assert "--token-file" in config["mcpServers"]["browserbridge"]["args"]


@pytest.mark.slow
def test_a_port_that_is_taken_is_named(account, cursor):
    with socket.create_server(("127.0.0.1", account.ports["MCP_HTTP_PORT"])):
        assert "is in use" in account.run("setup", "--yes", status=1)
    assert cursor.read_text() == CURSOR


@pytest.mark.slow
def test_a_browser_that_was_paired_by_hand_keeps_that_pairing(account):
    account.environment |= {name: str(port) for name, port in account.ports.items()}
    account.extension = account.home / "earlier"
    with account.running("up") as bridge:
        bridge.wait_for("is up")
        text = next(line for line in account.run("pair").splitlines() if " " not in line)
        account.run("extension", str(account.extension), "--connect", "--pair", text)
        with chromium(account):
            (by_hand,) = wait_until(lambda: pairings(account), "the pairing", 90)
        # As if the string had been pasted into the extension's page.
        account.run("extension", str(account.extension), "--label", "Mine")
        account.run("setup", "--wait", "0", "--extension-dir", str(account.extension))
        with chromium(account):
            assert f"Mine is paired as {by_hand}" in account.run("setup")
            assert pairings(account) == [by_hand]


@pytest.mark.slow
def test_a_choice_that_fails_is_not_remembered(account):
    account.run("setup", "--wait", "0")
    documents = write(account.home / "Documents" / "mine.txt", "Mine").parent
    assert "other files" in account.run("setup", "--extension-dir", str(documents), status=1)
    with socket.create_server(("127.0.0.1", free_port())) as taken:
        account.environment["MCP_HTTP_PORT"] = str(taken.getsockname()[1])
        assert "is in use" in account.run("setup", status=1)
        del account.environment["MCP_HTTP_PORT"]
        assert f"written to {account.extension}" in account.run("setup", "--wait", "0")


@pytest.mark.slow
def test_an_earlier_folder_is_taken_over_with_its_grants(account):
    account.run("setup", "--wait", "0")
    first, account.extension = account.extension, account.home / "earlier"
    account.run("extension", str(account.extension), "--allow", "https://a.example=read")
    account.run("setup", "--wait", "0", "--extension-dir", str(account.extension))
    assert account.presets()["allow"][1:] == [{"origin": "https://a.example", "level": "read"}]
    assert not first.exists()
    mine = write(account.extension / "mine.txt", "Mine")
    assert "not ours" in account.run("uninstall")
    assert mine.exists()
