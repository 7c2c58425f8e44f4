"""`setup` with the real clients, their own commands, and a mock model."""

import json
import re

import pytest

from browserbridge_cli.presets import Presets
from tests.support.account import Account
from tests.support.browser import Chromium
from tests.support.real_clients.clients import ClaudeCode, Codex, GeminiCli, OpenCode
from tests.support.real_clients.mock_model import MockModel
from tests.support.real_clients.wire_formats import Call
from tests.support.site import Site
from tests.support.systemd import logged_in, session_variables
from tests.support.unpacked import HandLoadedChromium

pytestmark = pytest.mark.real_clients

CONFIGS = {
    ".claude.json": '{"mcpServers": {"other": {"command": "true"}}}',
    ".codex/config.toml": '# Mine.\n[mcp_servers.other]\ncommand = "true" # why\n',
    ".gemini/settings.json": '{\n  // Mine.\n  "mcpServers": {"other": {"command": "true"}}\n}',
    ".config/opencode/opencode.jsonc": '{\n  // Mine.\n  "mcp": {"other": {"enabled": false}}\n}',
}


def test_one_command_and_one_step_lead_claude_code_to_a_filled_form(tmp_path):
    def script():
        fields = [["Name", "Grace Hopper"], ["City", "Nairobi"]]
        steps = [
            {"action": "open_tab", "url": account.test_page},
            {"action": "fill", "fields": fields},
            {"action": "click", "text": "Book"},
        ]
        result = yield Call("act", {"steps": steps})
        # Only the form's server writes this page, from what it received.
        assert "name | Grace Hopper" in result and "city | nairobi" in result, result
        return "Booked."

    claude = ClaudeCode(tmp_path / "user")
    account = Account(claude.home, claude.environment | session_variables(claude.home))
    with logged_in(account.home), HandLoadedChromium(tmp_path, Presets()) as browser:
        with account.running("setup") as setup:
            setup.answer("Add BrowserBridge to Claude Code?", "")
            setup.wait_for("Waiting for the browser")
            browser.extension = account.extension
            browser.load_unpacked()
            assert setup.status() == 0
            assert f"Open {account.test_page} and book" in setup.output()
        with MockModel(script()) as model:
            assert "Booked." in claude.work(model)
        account.run("doctor")
        account.run("uninstall", "--yes")
    assert "browserbridge" not in claude.shell("claude mcp list")


def test_each_client_works_with_no_service_and_keeps_what_it_had(tmp_path):
    def script(name):
        url = site.page(f"<button onclick=\"report('paid', '{name}')\">Pay</button>")
        steps = [{"action": "open_tab", "url": url}, {"action": "click", "text": "Pay"}]
        result = yield Call("act", {"steps": steps})
        assert '"ok":true' in result, result
        return "Paid."

    def reading():
        markers = [f"M{number:05}" for number in range(2500)]
        url = site.page("".join(f"<p>{marker}" for marker in markers))
        yield Call("act", {"steps": [{"action": "open_tab", "url": url}]})
        result = yield Call("observe", {"mode": "text", "maxTokens": 20_000})
        assert len(result) > 20_000 and re.findall(r"M\d{5}", result) == markers, result
        return "Read."

    home = tmp_path / "Zoë Z"
    clients = [kind(home) for kind in (ClaudeCode, Codex, GeminiCli, OpenCode)]
    variables = {name: value for each in clients for name, value in each.environment.items()}
    account = Account(home, variables)
    for name, text in CONFIGS.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)

    def assert_kept(has_entry):
        for name, text in CONFIGS.items():
            now = (home / name).read_text()
            assert all(part in now for part in ("other", "Mine.", "why") if part in text), now
            assert ("browserbridge" in now) == has_entry, now
            assert has_entry or "grace" not in now

    with Site() as site:
        account.run("setup", "--yes", "--no-service", "--wait=0", f"--allow={site.origin}=act")
        assert_kept(has_entry=True)
        assert "No agent" not in account.run("token", "list")
        with Chromium(tmp_path, Presets(), flags=[f"--load-extension={account.extension}"]):
            assert account.run("setup").count("the browser answered") == len(clients)
            for client in clients:
                with MockModel(script(client.name)) as model:
                    assert "Paid." in client.work(model)
                assert "is not a function" not in json.dumps(model.requests), "it began too early"
            with MockModel(reading()) as model:
                Codex(home).with_model("a-local-model").work(model)
        assert site.reports("paid") == [client.name for client in clients]
    account.run("uninstall")
    assert_kept(has_entry=False)


def test_a_link_into_the_persons_dotfiles_stays_one(tmp_path):
    gemini = GeminiCli(tmp_path)
    (dotfile := tmp_path / "gemini.json").write_text("{}")
    (tmp_path / ".gemini").mkdir()
    (tmp_path / ".gemini" / "settings.json").symlink_to(dotfile)
    Account(tmp_path, gemini.environment).run("setup", "--yes", "--no-service", "--wait=0")
    assert "browserbridge" in dotfile.read_text()


def test_gemini_cli_gets_no_chance_to_write_a_variables_value_into_its_settings(tmp_path):
    gemini = GeminiCli(tmp_path, {"KEY": "s3cret"})
    settings = tmp_path / ".gemini" / "settings.json"
    settings.parent.mkdir()
    settings.write_text(
        text := '{"mcpServers": {\n  "other": {"command": "o", "env": {"K": "$KEY"}}}}'
    )
    account = Account(tmp_path, gemini.environment)
    account.run("setup", "--client", "gemini-cli", "--no-service", "--wait=0")
    assert "browserbridge" in settings.read_text() and "s3cret" not in settings.read_text()
    account.run("uninstall")
    assert settings.read_text() == text
