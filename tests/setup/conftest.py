import pytest

from tests.support.account import Account


@pytest.fixture
def account(tmp_path):
    # Each of these characters is special to a unit file, a shell or a `.env`.
    return Account(tmp_path / "Zoë's 100% home")
