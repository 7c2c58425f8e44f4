"""A second Chromium that says which controls a page has."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from playwright.sync_api import Page, sync_playwright

from bench.rig import OFFLINE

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


@contextmanager
def reference_browser() -> Iterator[Reference]:
    flags = [OFFLINE, "--disable-background-networking"]
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            "", executable_path=shutil.which("chromium"), args=flags
        )
        yield Reference(context.pages[0])
        context.close()
