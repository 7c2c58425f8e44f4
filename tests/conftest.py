import gc
import signal

import pytest

pytest.register_assert_rewrite("tests.support")

# So that a run that is ended from outside still stops its servers and browsers.
signal.signal(signal.SIGTERM, signal.default_int_handler)
# A shell's background job ignores Ctrl+C, and would pass that on to the commands under test.
signal.signal(signal.SIGINT, signal.default_int_handler)

# A worker holds every module and test, and would spend much of its time scanning them.
gc.set_threshold(20_000)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The slow installs go first, so that short tests are left to fill the end of a run."""
    items.sort(key=lambda item: item.path.stem != "test_install")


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
