"""Runs the bridge as a user service that starts at login, on each operating system."""

import getpass
import os
import plistlib
import sys
import time
from abc import ABC, abstractmethod
from pathlib import Path, PureWindowsPath
from subprocess import list2cmdline
from xml.sax.saxutils import escape

import platformdirs

from browserbridge_cli.errors import CommandError
from browserbridge_cli.private_files import replace_file
from browserbridge_cli.setup.programs import run_program, succeeds
from browserbridge_shared.credentials import secret_hash

_STOP_SECONDS = 60


class ServiceManager(ABC):
    title: str
    # Where the service's definition is kept.
    file: Path

    def __init__(self, home: Path) -> None:
        # Tells our definition from one that the person wrote, or that is for another home.
        self._mark = f"Written by BrowserBridge's setup for home {secret_hash(str(home))[:12]}"

    def holds_another(self) -> bool:
        return self.file.exists() and not self.is_installed()

    def is_installed(self) -> bool:
        return self.file.is_file() and self._mark in self._read_definition()

    def install(self, command: list[str]) -> None:
        """Also starts it."""
        replace_file(self.file, self.definition(command), 0o644)
        self._enable_and_start()

    def remove(self) -> None:
        self.stop()
        self._disable()
        self.file.unlink(missing_ok=True)

    def _read_definition(self) -> str:
        return self.file.read_text("utf-8", "replace")

    @abstractmethod
    def is_available(self) -> bool: ...

    @abstractmethod
    def definition(self, command: list[str]) -> bytes: ...

    @abstractmethod
    def stop(self) -> None: ...

    @abstractmethod
    def _enable_and_start(self) -> None: ...

    @abstractmethod
    def _disable(self) -> None: ...


class Systemd(ServiceManager):
    title = "systemd"
    _UNIT = "browserbridge.service"

    def __init__(self, home: Path) -> None:
        super().__init__(home)
        self.file = platformdirs.user_config_path() / "systemd" / "user" / self._UNIT

    def is_available(self) -> bool:
        # Containers and WSL can have the program, but no manager for this user.
        return succeeds("systemctl", "--user", "show-environment")

    def definition(self, command: list[str]) -> bytes:
        return f"""# {self._mark}
[Unit]
Description=BrowserBridge
StartLimitIntervalSec=0

[Service]
ExecStart=:{" ".join(map(_systemd_quote, command))}
Restart=on-failure
RestartSec=3

[Install]
WantedBy=default.target
""".encode()

    def stop(self) -> None:
        # It fails for a unit that is not loaded. One that did not stop is noticed by its port.
        succeeds("systemctl", "--user", "stop", self._UNIT)

    def _enable_and_start(self) -> None:
        run_program("systemctl", "--user", "daemon-reload")
        run_program("systemctl", "--user", "enable", self._UNIT)
        run_program("systemctl", "--user", "restart", self._UNIT)

    def _disable(self) -> None:
        # Without a manager that runs, this fails, and the link that it removes leads nowhere.
        succeeds("systemctl", "--user", "disable", self._UNIT)


def _systemd_quote(word: str) -> str:
    """The `:` before the command turns `$` off. Nothing turns `%` off."""
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
    return f'"{escaped}"'


class Launchd(ServiceManager):
    title = "launchd"
    _LABEL = "browserbridge"

    def __init__(self, home: Path) -> None:
        super().__init__(home)
        self.file = Path.home() / "Library" / "LaunchAgents" / f"{self._LABEL}.plist"
        self._domain = f"gui/{os.getuid()}"
        self._target = f"{self._domain}/{self._LABEL}"

    def is_available(self) -> bool:
        # Over SSH, with nobody logged in at the screen, there is no such domain.
        return succeeds("launchctl", "print", self._domain)

    def definition(self, command: list[str]) -> bytes:
        job = {
            "Label": self._LABEL,
            "ProgramArguments": command,
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            # Other kinds of job are throttled.
            "ProcessType": "Interactive",
        }
        return plistlib.dumps(job) + f"<!-- {self._mark} -->\n".encode()

    def stop(self) -> None:
        succeeds("launchctl", "bootout", self._target)
        # `bootout` returns early, and `bootstrap` fails until the job is gone.
        deadline = time.monotonic() + _STOP_SECONDS
        while succeeds("launchctl", "print", self._target):
            if time.monotonic() > deadline:
                raise CommandError(f"launchd did not stop {self._target} in {_STOP_SECONDS} s.")
            time.sleep(0.2)

    def _enable_and_start(self) -> None:
        self.stop()
        run_program("launchctl", "enable", self._target)
        run_program("launchctl", "bootstrap", self._domain, str(self.file))

    def _disable(self) -> None:
        """A job whose file is gone is not loaded again."""


class TaskScheduler(ServiceManager):
    title = "Task Scheduler"

    def __init__(self, home: Path) -> None:
        super().__init__(home)
        self.file = home / "service.xml"
        self._user = "\\".join(filter(None, [os.getenv("USERDOMAIN"), getpass.getuser()]))
        # All users of a computer share one list of tasks.
        self._task = f"BrowserBridge {secret_hash(str(home))[:12]}"

    def is_available(self) -> bool:
        return succeeds("schtasks", "/Query")

    def definition(self, command: list[str]) -> bytes:
        """As XML, because only an administrator may use `schtasks /SC ONLOGON`."""
        # pythonw opens no console window.
        program = PureWindowsPath(command[0]).with_name("pythonw.exe")
        user = f"<UserId>{escape(self._user)}</UserId>"
        return f"""<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>{self._mark}</Description></RegistrationInfo>
  <Triggers><LogonTrigger>{user}</LogonTrigger></Triggers>
  <Principals>
    <Principal id="User">{user}<LogonType>InteractiveToken</LogonType></Principal>
  </Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>5</Priority>
    <RestartOnFailure><Interval>PT1M</Interval><Count>255</Count></RestartOnFailure>
  </Settings>
  <Actions Context="User">
    <Exec>
      <Command>"{escape(str(program))}"</Command>
      <Arguments>{escape(list2cmdline(command[1:]))}</Arguments>
    </Exec>
  </Actions>
</Task>
""".encode("utf-16")

    def _read_definition(self) -> str:
        return self.file.read_text("utf-16", "replace")

    def stop(self) -> None:
        succeeds("schtasks", "/End", "/TN", self._task)

    def _enable_and_start(self) -> None:
        run_program("schtasks", "/Create", "/F", "/TN", self._task, "/XML", str(self.file))
        run_program("schtasks", "/Run", "/TN", self._task)

    def _disable(self) -> None:
        if succeeds("schtasks", "/Query", "/TN", self._task):
            run_program("schtasks", "/Delete", "/F", "/TN", self._task)


def service_manager(home: Path) -> ServiceManager:
    """This system's, which may not be available."""
    kinds: dict[str, type[ServiceManager]] = {"darwin": Launchd, "win32": TaskScheduler}
    return kinds.get(sys.platform, Systemd)(home)
