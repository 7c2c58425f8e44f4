"""A second Chromium that says which controls a page has, and what a peer pays to list them."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from playwright.sync_api import Page, sync_playwright

from bench.rig import OFFLINE
from tests.support.processes import free_port

FIELD_ROLES = [
    "textbox",
    "searchbox",
    "combobox",
    "listbox",
    "checkbox",
    "radio",
    "switch",
    "slider",
    "spinbutton",
]
KINDS = {"link": "link", "button": "button"} | dict.fromkeys(FIELD_ROLES, "field")


@dataclass(frozen=True)
class Control:
    kind: str
    name: str


@dataclass(frozen=True)
class Reference:
    page: Page
    port: int

    def controls(self, url: str, viewport: tuple[int, int]) -> list[Control]:
        """The links, buttons and fields in Chromium's own accessibility tree."""
        self.page.set_viewport_size({"width": viewport[0], "height": viewport[1]})
        self.page.goto(url)
        session = self.page.context.new_cdp_session(self.page)
        nodes = session.send("Accessibility.getFullAXTree")["nodes"]
        session.detach()
        return [
            Control(KINDS[node["role"]["value"]], node.get("name", {}).get("value", ""))
            for node in nodes
            if not node["ignored"] and node["role"]["value"] in KINDS
        ]

    def agent_browser_controls(self, program: str) -> str:
        """Its controls-only snapshot of the page that is open."""
        return self.run_agent_browser(program, "snapshot", "--interactive")

    def run_agent_browser(self, program: str, *arguments: str) -> str:
        settings = {
            "AGENT_BROWSER_CDP": str(self.port),
            "AGENT_BROWSER_SESSION": f"bench-{self.port}",
            "AGENT_BROWSER_NO_VERSION_CHECK": "1",
        }
        return subprocess.run(
            [program, *arguments],
            env=os.environ | settings,
            capture_output=True,
            text=True,
            check=True,
            timeout=120,
        ).stdout


@contextmanager
def reference_browser() -> Iterator[Reference]:
    port = free_port()
    flags = [OFFLINE, "--disable-background-networking", f"--remote-debugging-port={port}"]
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            "", executable_path=shutil.which("chromium"), args=flags
        )
        yield Reference(context.pages[0], port)
        context.close()
