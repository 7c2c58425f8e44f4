"""chrome-devtools-mcp. It acts on the ids of a snapshot alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from bench.peers.driver import Control, Entry, Line, ref_in


@dataclass
class DevtoolsMcp:
    line: Line
    _page: dict[str, int] = field(default_factory=dict)

    def open_tab(self, url: str) -> None:
        pages = self.line.call("new_page", url=url)
        (click,) = [tool for tool in self.line.tools if tool.name == "click"]
        if "pageId" in click.input_schema["required"]:
            self._page = {"pageId": int(ref_in(pages, r"(\d+): [^\n]*\[selected\]"))}

    def navigate(self, url: str) -> None:
        self._call("navigate_page", url=url)

    def look(self) -> None:
        self._call("take_snapshot")

    def find(self, control: Control) -> str:
        return uid_of(self._call("take_snapshot"), control.role, control.name, control.row)

    def click_ref(self, ref: str) -> None:
        self._call("click", uid=ref)

    def click(self, control: Control) -> None:
        self.click_ref(self.find(control))

    def fill(self, entries: Sequence[Entry], then: Control | None = None) -> None:
        snapshot = self._call("take_snapshot")
        elements = [
            {"uid": uid_of(snapshot, entry.role, entry.label), "value": entry.value}
            for entry in entries
        ]
        self._call("fill_form", elements=elements)
        if then:
            self.click_ref(uid_of(snapshot, then.role, then.name))

    def _call(self, tool: str, **arguments: Any) -> str:
        return self.line.call(tool, **self._page, **arguments)


def uid_of(snapshot: str, role: str, name: str, row: str | None = None) -> str:
    return ref_in(snapshot, rf'uid=(\S+) {role} "\s*{re.escape(name)}\s*"', row)
