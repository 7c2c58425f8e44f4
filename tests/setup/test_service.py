"""The service under a real systemd, and what launchd and Task Scheduler are given."""

import plistlib
import subprocess
from xml.etree import ElementTree

import pytest

from browserbridge_cli.setup.service_managers import Launchd, TaskScheduler
from tests.support.polling import wait_until
from tests.support.processes import is_listening
from tests.support.systemd import logged_in, session_variables


@pytest.mark.slow
def test_it_survives_a_crash_and_a_new_login_until_it_is_uninstalled(account):
    account.environment |= session_variables(account.home) | {"PATH": "/usr/bin:/bin"}
    port = account.ports["MCP_HTTP_PORT"]
    units = account.home / ".config" / "systemd" / "user"

    def systemctl(*arguments):
        command = ["systemctl", "--user", *arguments, "browserbridge"]
        return subprocess.check_output(command, env=account.environment, text=True).strip()

    def process():
        return systemctl("show", "--value", "--property=MainPID")

    with logged_in(account.home):
        assert "runs under systemd" in account.run("setup", "--wait", "0")
        assert '"ok":true' in account.run("call", "list_browsers")
        first = process()
        account.run("setup", "--wait", "0")
        second = process()
        assert second not in (first, "0")
        systemctl("kill", "--signal=KILL")
        wait_until(lambda: process() not in (second, "0") and is_listening(port), "a restart", 60)
    assert not is_listening(port)

    with logged_in(account.home):
        wait_until(lambda: is_listening(port), "the start at login", 60)
        systemctl("stop")
        assert "setup`" in account.run("doctor", status=1)
        with account.running("up") as by_hand:
            by_hand.wait_for("is up")
            assert "is not the service" in account.run("setup", "--wait", "0", status=1)
        account.run("setup", "--wait", "0")
        account.run("uninstall", "--erase-data")
        assert not is_listening(port) and not account.data.exists()
        assert [path for path in units.rglob("*") if not path.is_dir()] == []

        (units / "browserbridge.service").write_text("# Mine\n")
        assert "is not for this" in account.run("setup", "--wait", "0", status=1)
        account.run("uninstall")
        assert (units / "browserbridge.service").read_text() == "# Mine\n"


def test_launchd_gets_each_argument_whole(tmp_path):
    command = ["/Zoë & <co>/python", "up", "a b"]
    job = plistlib.loads(Launchd(tmp_path).definition(command))
    assert (job["ProgramArguments"], job["RunAtLoad"]) == (command, True)


def test_task_scheduler_gets_a_task_with_no_window_and_no_time_limit(tmp_path):
    manager = TaskScheduler(tmp_path)
    manager.file.write_bytes(manager.definition([r"C:\R & D\python.exe", "up", r"C:\Zoë Z"]))
    task = ElementTree.parse(manager.file)
    assert manager.is_installed()
    assert task.findtext(".//{*}Command") == r'"C:\R & D\pythonw.exe"'
    assert task.findtext(".//{*}Arguments") == r'up "C:\Zoë Z"'
    assert task.findtext(".//{*}ExecutionTimeLimit") == "PT0S"
    assert task.findtext(".//{*}LogonTrigger/{*}UserId")
