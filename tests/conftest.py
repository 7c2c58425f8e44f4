import signal

import pytest

pytest.register_assert_rewrite("tests.support")

# So that a run that is ended from outside still stops its servers and browsers.
signal.signal(signal.SIGTERM, signal.default_int_handler)

# These mostly wait. Started first, they run beside the others rather than after them.
LONG_WAITS = ("test_install", "test_interruptions", "test_bridge_idle", "test_approvals")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.stem not in LONG_WAITS)
