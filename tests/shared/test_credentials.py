import stat
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from browserbridge_shared.credentials import new_token, owner_token, pairing_token, tokens_match
from browserbridge_shared.settings import Settings, SettingsError


def test_servers_that_start_together_agree_on_one_private_token(tmp_path):
    settings = Settings(home=tmp_path / "new" / "home")
    together = threading.Barrier(8)

    def start(_):
        together.wait()
        return pairing_token(settings)

    with ThreadPoolExecutor(8) as pool:
        (token,) = set(pool.map(start, range(8)))
    assert owner_token(settings) == owner_token(settings) != token
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in settings.home.iterdir()}
    assert modes == {"pairing-token": 0o600, "owner-token": 0o600}


def test_a_token_that_is_set_is_not_stored(tmp_path):
    token = new_token()
    assert pairing_token(Settings(home=tmp_path, pairing_token=token)) == token
    assert list(tmp_path.iterdir()) == []


def test_a_set_token_must_differ_from_the_other_stored_one(tmp_path):
    stored = Settings(home=tmp_path)
    with pytest.raises(SettingsError, match="must differ"):
        pairing_token(Settings(home=tmp_path, mcp_http_auth_token=pairing_token(stored)))
    with pytest.raises(SettingsError, match="must differ"):
        owner_token(Settings(home=tmp_path, pairing_token=owner_token(stored)))


def test_a_damaged_store_is_refused(tmp_path):
    (tmp_path / "owner-token").write_text("")
    with pytest.raises(SettingsError, match="damaged"):
        owner_token(Settings(home=tmp_path))
    with pytest.raises(SettingsError, match="BROWSERBRIDGE_HOME"):
        owner_token(Settings(home=tmp_path / "owner-token"))


def test_only_the_same_token_matches():
    token = new_token()
    assert tokens_match(token, token)
    assert not any(tokens_match(other, token) for other in ("", token[:-1], "\ud83d", new_token()))
