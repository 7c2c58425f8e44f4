"""BrowserBridge, through `observe` and `act`."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from bench.peers.driver import Control, Entry, Line, ref_in
from tests.support.agent import Json


@dataclass
class BrowserBridge:
    line: Line

    def open_tab(self, url: str) -> None:
        self._act({"action": "open_tab", "url": url}, {"action": "focus_tab"})

    def navigate(self, url: str) -> None:
        self._act({"action": "navigate", "url": url})

    def look(self) -> None:
        self.line.call("observe")

    def find(self, control: Control) -> str:
        view = json.loads(self.line.call("observe", query=control.row or control.name))["data"]
        return ref_in(view["view"], rf"(e\d+) {control.role} {re.escape(control.name)}")

    def click_ref(self, ref: str) -> None:
        self._act({"action": "click", "ref": ref})

    def click(self, control: Control) -> None:
        self._act(click_step(control))

    def fill(self, entries: Sequence[Entry], then: Control | None = None) -> None:
        fields = [[entry.label, entry.value] for entry in entries]
        self._act({"action": "fill", "fields": fields}, *([click_step(then)] if then else []))

    def _act(self, *steps: Json) -> None:
        self.line.call("act", steps=steps)


def click_step(control: Control) -> Json:
    step = {"action": "click", "text": control.name}
    return step | {"within": control.row} if control.row else step
