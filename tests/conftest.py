import signal

import pytest

pytest.register_assert_rewrite("tests.support")

# So that a run that is ended from outside still stops its servers and browsers.
signal.signal(signal.SIGTERM, signal.default_int_handler)

# These take longest. Started first, they run beside the others rather than after them.
LONGEST = (
    "test_install",
    "test_interruptions",
    "test_bridge_idle",
    "test_approvals",
    "test_faults",
    "test_pointer",
)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.stem not in LONGEST)


@pytest.fixture(scope="session")
def postgres():
    from tests.support.postgres import Postgres

    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    """The test runs on both databases. None stands for the default, SQLite."""
    if request.param == "sqlite":
        return None
    return request.getfixturevalue("postgres").new_database()
