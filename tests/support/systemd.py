"""A real systemd user manager in namespaces of its own, which sees none of this machine's."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.polling import wait_until

# It needs a control group to manage, and the signs of a system that systemd has booted.
_JOIN_GROUP = 'echo $$ >"$1/cgroup.procs"; shift; exec "$@"'
_BOOT = """
mount -t tmpfs tmpfs /run
mkdir -p /run/systemd/system
mount -t cgroup2 cgroup2 /sys/fs/cgroup
exec /lib/systemd/systemd --user --log-target=console
"""


def session_variables(home: Path) -> dict[str, str]:
    """With these, `systemctl --user` reaches the manager of that home, and no other."""
    return {"HOME": str(home), "XDG_RUNTIME_DIR": _runtime_folder(home).name}


@cache
def _runtime_folder(home: Path) -> TemporaryDirectory[str]:
    """Not in the home, since a socket's path must be short."""
    return TemporaryDirectory()


@contextmanager
def logged_in(home: Path) -> Iterator[None]:
    """Starts the manager as a login does. Afterwards it stops, with its services."""
    environment = session_variables(home) | {"PATH": "/usr/bin:/bin"}
    group = _own_control_group() / f"browserbridge-test-{os.getpid()}"
    group.mkdir()
    user = [] if os.geteuid() == 0 else ["--map-root-user"]
    unshare = ["unshare", *user, "--mount", "--cgroup", "sh", "-ec", _BOOT]
    with (home / "systemd.log").open("ab") as log:
        command = ["sh", "-ec", _JOIN_GROUP, "sh", str(group), *unshare]
        manager = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
    try:
        ask = ["systemctl", "--user", "show-environment"]
        wait_until(
            lambda: subprocess.run(ask, env=environment, capture_output=True).returncode == 0,
            "systemd's start",
        )
        yield
    finally:
        manager.terminate()
        manager.wait(timeout=100)
        for folder, _, _ in os.walk(group, topdown=False):
            os.rmdir(folder)


def _own_control_group() -> Path:
    mounts = [line.split() for line in Path("/proc/mounts").read_text().splitlines()]
    root = next(mount[1] for mount in mounts if mount[2] == "cgroup2")
    return Path(root + Path("/proc/self/cgroup").read_text().rpartition("0::")[2].strip())
