import re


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
