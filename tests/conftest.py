"""What every test shares, and which tests `scripts/test` leaves to `--full`."""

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

# These need the package registries, network namespaces, or servers that are not ours.
SLOW_PATHS = (
    "clients/test_reverse_proxy.py",
    "cluster/",
    "network/",
    "oauth/test_conformance.py",
    "packaging/test_compose.py",
    "packaging/test_install.py",
    "packaging/test_store_zips.py",
    "relay/test_nats.py",
)
SLOW_FIXTURES = {"nats", "postgres"}
# Long files start first, so that short ones are left to keep every worker busy at the end.
LONGEST_FIRST = (
    "real_clients/",
    "packaging/test_install.py",
    "cluster/",
    "consent/",
    "tabs/",
    "extension/",
    "e2e/",
)


def pytest_itemcollected(item):
    if _path(item).startswith(SLOW_PATHS) or SLOW_FIXTURES & set(item.fixturenames):
        item.add_marker("slow")
    if item.get_closest_marker("real_clients"):
        item.add_marker("slow")
    if hasattr(item, "callspec") and "postgresql" in item.callspec.id.split("-"):
        item.add_marker("matrix")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    from tests.support.real_clients.namespace import in_namespace

    items[:] = [in_namespace(it) if it.get_closest_marker("real_clients") else it for it in items]
    items.sort(key=lambda item: [not _path(item).startswith(path) for path in LONGEST_FIRST])


def _path(item):
    return item.nodeid.removeprefix("tests/")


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
