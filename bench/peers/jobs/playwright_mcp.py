"""Playwright MCP in a job. It returns no snapshot by itself, so each look is as small as can be."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from bench.peers.jobs.session import PeerSession
from tests.support.polling import wait_until

UNSAVED = '"beforeunload" dialog'


class Playwright(PeerSession):
    def sign_in(self, credentials: Sequence[str]) -> None:
        self.open()
        self.find("textbox")
        *others, last = zip(self.all("textbox"), credentials, strict=False)
        self.fill(dict(others))
        self.type(*last, submit=True)

    def leave(self) -> None:
        if UNSAVED in self.uncounted("browser_navigate", url="about:blank"):
            self.uncounted("browser_handle_dialog", accept=True)

    def open(self) -> None:
        self._call("navigate", url=self.url)

    def wait(self, text: str) -> None:
        def is_there() -> bool:
            return "No matches" not in self.uncounted("browser_find", text=text)

        wait_until(is_there, f"the page to show {text}", 30)

    def find(self, regex: str, **limit: int) -> str:
        self.check_search(re.sub(r"\\\w", " ", regex))
        return self._call("find", regex=regex, **limit)

    def snapshot(self, target: str = "", **depth: int) -> str:
        self.check_scope(target or "body")
        return self._call("snapshot", **({"target": target} if target else {}), **depth)

    def click(self, ref: str) -> str:
        self.check_target(ref)
        return self._call("click", target=ref)

    def choose(self, option: str) -> None:
        self.check_option(option)
        self._call("click", target=f'text="{option}" >> visible=true')

    def fill(self, values: Mapping[str, str | bool]) -> None:
        for ref in values:
            self.check_target(ref)
        fields = [
            {"target": ref, "name": "", "type": "checkbox", "value": "true"}
            if value is True
            else {"target": ref, "name": "", "type": "textbox", "value": value}
            for ref, value in values.items()
        ]
        self._call("fill_form", fields=fields)

    def type(self, ref: str, text: str, **options: bool) -> None:
        self.check_target(ref)
        # Gitea may take a form that Enter sends for one that is left unsaved.
        if UNSAVED in self._call("type", target=ref, text=text, **options):
            self._call("handle_dialog", accept=True)

    def press(self, key: str) -> None:
        self._call("press_key", key=key)

    def _call(self, tool: str, **arguments: Any) -> str:
        self.shown.append(self.line.call(f"browser_{tool}", **arguments))
        return self.shown[-1]
