"""Runs a test in a network namespace that has loopback alone, so that no client can call home.

A process with threads cannot enter a user namespace. So the test runs in a pytest of its own, and
with it its fixtures, servers and browser.
"""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
_INSIDE = "TESTS_IN_NAMESPACE"
_INSTALL_SECONDS = 900
_TEST_SECONDS = 900
# Xvfb sees no display of another network namespace, and would replace that display's socket file.
_PREPARE = """
PATH=$PATH:/usr/sbin:/sbin ip link set lo up
mkdir -p -m 1777 /tmp/.X11-unix
mount -t tmpfs tmpfs /tmp/.X11-unix
exec "$@"
"""


def assert_loopback_only() -> None:
    interfaces = [name for _, name in socket.if_nameindex()]
    assert interfaces == ["lo"], f"Mark the test `real_clients`. It can reach {interfaces}."


def in_namespace(test: pytest.Item) -> pytest.Item:
    """The item to run in place of `test`."""
    if _INSIDE in os.environ:
        return test
    item = _NamespacedTest.from_parent(test.parent, name=test.name)  # type: ignore[arg-type]
    item.extras = [extra for mark in test.iter_markers("real_clients") for extra in mark.args]
    item.add_marker(pytest.mark.timeout(_INSTALL_SECONDS + _TEST_SECONDS + 60))
    return item


class _NamespacedTest(pytest.Item):
    # What to install beside the clients.
    extras: list[str]

    def runtest(self) -> None:
        _run([str(ROOT / "scripts" / "real-clients"), *self.extras], _INSTALL_SECONDS)
        # Root needs no user namespace, and may run where those are forbidden.
        user = [] if os.geteuid() == 0 else ["--map-root-user"]
        unshare = ["unshare", *user, "--net", "--mount", "sh", "-ec", _PREPARE, "sh"]
        options = ["-q", "-p", "no:cacheprovider", "--tb=short"]
        _run([*unshare, sys.executable, "-m", "pytest", *options, self.nodeid], _TEST_SECONDS)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.name


def _run(command: list[str], seconds: float) -> None:
    inherited = {name: value for name, value in os.environ.items() if "PYTEST_" not in name}
    # `timeout` asks first, so that pytest stops its servers.
    done = subprocess.run(
        ["timeout", "--foreground", "--kill-after=30", str(seconds), *command],
        cwd=ROOT,
        env=inherited | {_INSIDE: "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if done.returncode != 0:
        pytest.fail(f"{command[0]} ended with {done.returncode}:\n{done.stdout}", pytrace=False)
