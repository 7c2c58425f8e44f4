"""agent-browser. Selectors save it a look, and its `batch` tool, where that is on, saves calls."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bench.peers.driver import Control, Entry, Line, ref_in

PREFIX = "agent_browser_"


@dataclass
class AgentBrowser:
    line: Line

    def open_tab(self, url: str) -> None:
        self._call("tab_new", url=url)

    def navigate(self, url: str) -> None:
        self._call("open", url=url)

    def look(self) -> None:
        self._call("snapshot", interactive=True)

    def find(self, control: Control) -> str:
        snapshot = self._call("snapshot", interactive=True)
        pattern = rf'{control.role} "\s*{re.escape(control.name)}\s*"[^\n]*?ref=(\w+)'
        return "@" + ref_in(snapshot, pattern, control.row)

    def click_ref(self, ref: str) -> None:
        self._call("click", selector=ref)

    def click(self, control: Control) -> None:
        self.click_ref(selector_of(control))

    def fill(self, entries: Sequence[Entry], then: Control | None = None) -> None:
        commands = [command_for(entry) for entry in entries]
        commands += [["click", selector_of(then)]] if then else []
        if any(tool.name == f"{PREFIX}batch" for tool in self.line.tools) and len(commands) > 1:
            self._call("batch", commands=commands, bail=True)
            return
        for action, selector, *values in commands:
            more: dict[str, Any] = {"fill": {"text": "".join(values)}, "select": {"values": values}}
            self._call(action, selector=selector, **more.get(action, {}))

    def _call(self, tool: str, **arguments: Any) -> str:
        return self.line.call(PREFIX + tool, **arguments)


def selector_of(control: Control) -> str:
    row = f"//tr[td='{control.row}']" if control.row else ""
    tag = "a" if control.role == "link" else "button"
    return f"xpath={row}//{tag}[contains(.,'{control.name}')]"


def command_for(entry: Entry) -> list[str]:
    selector = f"xpath=//label[contains(.,'{entry.label}')]/*"
    if entry.role == "checkbox":
        return ["check", selector]
    return ["select" if entry.role == "combobox" else "fill", selector, entry.value]
