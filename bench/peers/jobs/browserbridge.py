"""BrowserBridge in a job, with the default profile's `act` and `observe`."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from bench.peers.driver import Refused
from bench.peers.jobs.session import BrokenRuleError, Session
from bench.tools import fill, step
from tests.support.agent import Json

TARGETS = ("ref", "label", "text", "name", "within", "to", "next")


class BrowserBridge(Session):
    def sign_in(self, credentials: Sequence[str]) -> None:
        fields = [fill(value, role="textbox", nth=n) for n, value in enumerate(credentials)]
        self.open()
        self.act(*fields, step("press", key="Enter"))

    def leave(self) -> None:
        self.uncounted("act", steps=[step("close_tab", dialog="accept")])

    def ref(self, start: str) -> str:
        """That of the first line that starts so."""
        return self.refs(rf"\b(e\d+) {start}")[0]

    def open(self, *steps: Json, **arguments: Any) -> str:
        return self.act(step("navigate", url=self.url), *steps, **arguments)

    def act(self, *steps: Json, **arguments: Any) -> str:
        for each in steps:
            self._check(each)
        return self._call("act", steps=steps, **arguments)

    def observe(self, **arguments: Any) -> str:
        return self._call("observe", **arguments)

    def _check(self, each: Json) -> None:
        if each.get("url", self.url) != self.url or each.keys() & {"x", "y", "toX", "toY"}:
            raise BrokenRuleError(f"No result gave this address or point: {each}")
        named = [each[key] for key in TARGETS if key in each]
        if "within" in each and "role" in each:
            self.check_target(each["role"])
        for target in named + [field[0] for field in each.get("fields", [])]:
            (self.check_search if each["action"] == "wait" else self.check_target)(target)

    def _call(self, tool: str, **arguments: Any) -> str:
        self.check_search(arguments.get("query", ""))
        try:
            answer = self.line.call(tool, **arguments)
        except Refused as refusal:
            self.shown.append("\n".join(_texts(json.loads(str(refusal)))))
            raise
        self.shown.append("\n".join(_texts(json.loads(answer))))
        return self.shown[-1]


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
