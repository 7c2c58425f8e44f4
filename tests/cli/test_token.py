import re
import time

import pytest
from jose import jwt
from typer.testing import CliRunner

from browserbridge_cli.errors import CommandError
from browserbridge_cli.main import app

DAY = 24 * 3600


def test_token_prints_a_new_one_and_stores_nothing(cli):
    first, second = cli.output("token"), cli.output("token")
    assert re.fullmatch(r"\S{32,}\n", first)
    assert first != second
    assert not cli.home.exists()


def test_show_prints_the_same_stored_token_each_time(cli):
    owner = cli.output("token", "show", "owner")
    assert owner == cli.output("token", "show", "owner")
    assert owner != cli.output("token", "show", "pairing")


def test_show_prefers_a_token_from_a_windows_env_file(cli):
    token = cli.output("token").strip()
    (cli.folder / ".env").write_bytes(
        f'export BROWSERBRIDGE_TOKEN = "{token}"\r\n'.encode("utf-16")
    )
    assert cli.output("token", "show", "pairing") == f"{token}\n"


def test_an_agents_token_is_made_listed_and_revoked(cli):
    narrowing = ["--scope", "read", "--browser", "a", "--browser", "b"]
    token = cli.output("token", "create", "ci", *narrowing, "--origin", "HTTPS://A.example:443/")
    assert re.fullmatch(r"\S{100,}\n", token)
    claims = jwt.get_unverified_claims(token.strip())
    assert 29 * DAY < claims["exp"] - time.time() <= 30 * DAY
    _, row = cli.output("token", "list").splitlines()
    assert re.fullmatch(rf"ci +{claims['sub']} +token +read +\S+Z +a,b +https://a.example", row)
    assert claims["sub"] in cli.output("token", "revoke", "ci")
    assert "No agent is named 'ci'" in cli.refusal("token", "revoke", "ci")


def test_renewing_keeps_the_id_the_limits_and_the_lifetime(cli):
    old = cli.output("token", "create", "ci", "--scope", "read", "--expires", "2d").strip()
    new = cli.output("token", "renew", "ci").strip()
    before, after = map(jwt.get_unverified_claims, (old, new))
    assert new != old and after["sub"] == before["sub"]
    assert DAY < after["exp"] - time.time() <= 2 * DAY
    cli.output("token", "renew", "ci", "--expires", "never")
    cli.output("token", "renew", "ci")
    assert re.search(rf"ci +{before['sub']} +token +read +never", cli.output("token", "list"))
    assert "No agent is named" in cli.refusal("token", "renew", "nobody")


@pytest.mark.parametrize(
    "option", ["--expires=30", "--expires=0d", "--expires=11y", "--origin=a.example", "--browser="]
)
def test_a_bad_option_is_named(option, tmp_path):
    result = CliRunner().invoke(
        app, ["token", "create", "ci", option], env={"BROWSERBRIDGE_HOME": str(tmp_path)}
    )
    assert isinstance(result.exception, CommandError)
    assert str(result.exception).startswith(option.partition("=")[0])
