"""Hosts that are network namespaces, joined by veth pairs. Nothing touches the real network."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

# Root needs no user namespace, and may run where those are forbidden.
IS_ROOT = os.geteuid() == 0
REMEDY = (
    "These tests need network namespaces. Install iproute2 and util-linux. Then run them as root "
    "(in a container, with CAP_SYS_ADMIN and CAP_NET_ADMIN), or allow user namespaces: "
    "sudo sysctl kernel.unprivileged_userns_clone=1 on Debian, "
    "sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0 on Ubuntu."
)


class Host:
    def __init__(self, pid: int) -> None:
        self.pid = pid
        user = [] if IS_ROOT else ["--user", "--preserve-credentials"]
        self.enter = ["nsenter", f"--target={pid}", *user, "--net"]

    def run(self, *command: str) -> str:
        done = subprocess.run([*self.enter, *command], capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, f"{command[0]} failed: {done.stderr}"
        return done.stdout

    def ip(self, arguments: str) -> None:
        program = shutil.which("ip", path=f"{os.environ['PATH']}:/usr/sbin:/sbin")
        assert program, REMEDY
        self.run(program, *arguments.split())


@contextmanager
def new_host(beside: Host | None = None) -> Iterator[Host]:
    """Hosts that are to be joined must be made `beside` one another."""
    assert shutil.which("unshare") and shutil.which("nsenter"), REMEDY
    if beside:
        unshare = [*beside.enter, "unshare", "--net"]
    else:
        unshare = ["unshare", "--net", *([] if IS_ROOT else ["--map-root-user"])]
    # The namespace lives until this process's input closes, so no crash can leave it behind.
    with subprocess.Popen(
        [*unshare, "sh", "-c", "echo ready; exec cat"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as holder:
        assert holder.stdout
        said = holder.stdout.readline()
        assert said == "ready\n", f"{said}{REMEDY}"
        host = Host(holder.pid)
        host.ip("link set lo up")
        yield host


def join(name: str, one: Host, one_address: str, other: Host, other_address: str) -> None:
    one.ip(f"link add {name} type veth peer name {name} netns {other.pid}")
    for host, address, peer in (
        (one, one_address, other_address),
        (other, other_address, one_address),
    ):
        host.ip(f"link set {name} up")
        host.ip(f"address add {address} dev {name} {'nodad' if ':' in address else ''}")
        host.ip(f"route add {peer} dev {name}")
