"""A real browser with our extension, on a virtual screen of its own, with nothing attached."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from browserbridge_cli.chromium import chromium_command
from browserbridge_cli.presets import Presets, parse_grant
from browserbridge_cli.unpacked_extension import write_extension
from tests.support.agent import Agent, Json
from tests.support.bridge import Bridge
from tests.support.desktop import Hands, window_manager
from tests.support.display import HEIGHT, WIDTH, virtual_display
from tests.support.extension_build import fresh_build
from tests.support.processes import Process, free_port, is_listening

# As root, Chromium would raise its own priority, and starve the servers and the other browsers.
_AT_USUAL_PRIORITY = ["setpriv", "--bounding-set=-sys_nice"]


def unattended(bridge: Bridge, grants: Mapping[str, str], label: str = "Test browser") -> Presets:
    """Presets that connect at start and never prompt. `grants` maps origins to levels."""
    return Presets(
        connect=True,
        url=bridge.relay_url,
        token=bridge.pairing_token,
        label=label,
        allow=[parse_grant(f"{origin}={level}") for origin, level in grants.items()],
        no_prompt=True,
    )


class Browser(ABC):
    """`kind` names the build that it loads."""

    kind: str

    def __init__(self, folder: Path, presets: Presets, start_url: str = "about:blank") -> None:
        self.presets = presets
        self.start_url = start_url
        self.profile = folder / "profile"
        self.extension = folder / "extension"
        self.downloads = folder / "downloads"
        self.instance_id = ""
        self.capabilities: list[str] = []
        self._folder = folder
        self._has_window_manager = False
        self._earlier_connection: str | None = None
        self._last_connection: str | None = None

    def with_window_manager(self) -> Self:
        """Starts one before the browser, since it can miss a window that opens as it starts."""
        self._has_window_manager = True
        return self

    def __enter__(self) -> Self:
        write_extension(fresh_build() / self.kind, self.extension, self.presets)
        self.downloads.mkdir(parents=True, exist_ok=True)
        self._prepare_profile()
        with ExitStack() as stack:
            self.display = stack.enter_context(virtual_display())
            self.hands = Hands(self.display)
            if self._has_window_manager:
                stack.enter_context(window_manager(self.display, self._folder))
            log = self._folder / f"{self.kind}.log"
            self.process = Process(self._command(), log, self._environment())
            stack.callback(self.process.stop)
            self._start()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def restart(self) -> None:
        """The same profile, so the same instance id, with only the start page open."""
        self.process.stop()
        self.expect_new_connection()
        self._start()

    def expect_new_connection(self) -> None:
        """Has `wait_online` wait for a later connection than the last."""
        self._earlier_connection = self._last_connection

    def wait_online(self, agent: Agent) -> None:
        """Sets `instance_id` and `capabilities`. Labels tell the browsers on one bridge apart."""

        def find() -> Json | None:
            for listed in agent.browsers():
                is_new = listed["connectedAt"] != self._earlier_connection
                if listed["label"] == self.presets.label and is_new:
                    self.instance_id = listed["browserInstanceId"]
                    self.capabilities = listed["capabilities"]
                    self._last_connection = listed["connectedAt"]
                    return listed
            return None

        self.process.wait_until(find, "the extension connected")

    def _start(self) -> None:
        self.process.start()

    def _environment(self) -> dict[str, str]:
        return {"DISPLAY": self.display}

    @abstractmethod
    def _prepare_profile(self) -> None: ...

    @abstractmethod
    def _command(self) -> list[str]: ...


class Chromium(Browser):
    """`debugging` opens a port, at `debugging_url`, to end the worker or click our own pages.

    A client on that port changes how background tabs and dialogs behave: leave it off otherwise.
    """

    kind = "chromium"

    def __init__(
        self,
        folder: Path,
        presets: Presets,
        start_url: str = "about:blank",
        *,
        debugging: bool = False,
        flags: Sequence[str] = (),
    ) -> None:
        super().__init__(folder, presets, start_url)
        self._flags = list(flags)
        self._debugging_port = free_port() if debugging else None

    @property
    def debugging_url(self) -> str:
        assert self._debugging_port, "start this browser with debugging=True"
        return f"http://127.0.0.1:{self._debugging_port}"

    def _start(self) -> None:
        super()._start()
        if port := self._debugging_port:
            self.process.wait_until(lambda: is_listening(port), "its debugging port opened")

    def _command(self) -> list[str]:
        command = [
            *(_AT_USUAL_PRIORITY if os.geteuid() == 0 else []),
            *chromium_command(self.profile, self.extension),
            "--ozone-platform=x11",
            "--window-position=0,0",
            f"--window-size={WIDTH},{HEIGHT}",
            "--hide-crash-restore-bubble",
            # Puts the console of the worker and of each page into the log.
            "--enable-logging=stderr",
            # The browser's own decorations would take a fifth of the processor time.
            "--animation-duration-scale=0",
            "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI",
            *self._flags,
        ]
        if self._debugging_port:
            command.append(f"--remote-debugging-port={self._debugging_port}")
        return [*command, self.start_url]

    def _prepare_profile(self) -> None:
        preferences = self.profile / "Default" / "Preferences"
        if not preferences.exists():
            preferences.parent.mkdir(parents=True)
            preferences.write_text(
                json.dumps({"download": {"default_directory": str(self.downloads)}})
            )
