"""@playwright/mcp. A target may be a selector, so it needs no look before it acts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bench.peers.driver import Control, Entry, Line, ref_in


@dataclass
class PlaywrightMcp:
    line: Line

    def open_tab(self, url: str) -> None:
        self.line.call("browser_tabs", action="new", url=url)

    def navigate(self, url: str) -> None:
        self.line.call("browser_navigate", url=url)

    def look(self) -> None:
        self.line.call("browser_snapshot")

    def find(self, control: Control) -> str:
        found = self.line.call("browser_find", text=control.row or control.name)
        if control.row and f'{control.role} "' not in found.partition(f'cell "{control.row}')[2]:
            # The lines around a match end before the row does.
            row = ref_in(found, rf'row [^\n]*?\[ref=(\w+)\][^\n]*\n[^\n]*cell "{control.row}')
            found = self.line.call("browser_snapshot", target=row)
        pattern = rf'{control.role} "{re.escape(control.name)}"[^\n]*?\[ref=(\w+)\]'
        return ref_in(found, pattern, control.row and f'cell "{control.row}')

    def click_ref(self, ref: str) -> None:
        self.line.call("browser_click", target=ref)

    def click(self, control: Control) -> None:
        row = f"tr:has-text('{control.row}') >> " if control.row else ""
        self.click_ref(f"{row}text={control.name}")

    def fill(self, entries: Sequence[Entry], then: Control | None = None) -> None:
        fields = [
            {
                "target": f"internal:label={entry.label}",
                "name": "",
                "type": entry.role if entry.role in ("combobox", "checkbox") else "textbox",
                "value": entry.value,
            }
            for entry in entries
        ]
        self.line.call("browser_fill_form", fields=fields)
        if then:
            self.click(then)
