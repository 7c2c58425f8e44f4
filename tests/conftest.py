import signal

import pytest

pytest.register_assert_rewrite("tests.support")

# So that a run that is ended from outside still stops its servers and browsers.
signal.signal(signal.SIGTERM, signal.default_int_handler)
