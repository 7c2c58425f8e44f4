"""BrowserBridge in a job, where the closing view of each `act` is the look for the next."""

import json
from collections.abc import Iterator
from typing import Any

from bench.peers.driver import Refused
from bench.peers.jobs.session import BrokenRuleError, Session
from bench.tools import step
from tests.support.agent import Json

TARGETS = ("ref", "label", "text", "name", "within", "to", "next")


class BrowserBridge(Session):
    def leave(self) -> None:
        self.uncounted("act", steps=[step("close_tab", dialog="accept")])

    def open(self, *steps: Json, **arguments: Any) -> str:
        return self.act(step("navigate", url=self.url), *steps, **arguments)

    def act(self, *steps: Json, **arguments: Any) -> str:
        for each in steps:
            self._check(each)
        self.check_search(arguments.get("query", ""))
        try:
            answer = self.line.call("act", steps=steps, **arguments)
        except Refused as refusal:
            self.shown.append(str(refusal))
            raise
        self.shown.append("\n".join(_texts(json.loads(answer))))
        return self.shown[-1]

    def _check(self, each: Json) -> None:
        if each.get("url", self.url) != self.url or each.keys() & {"x", "y", "toX", "toY"}:
            raise BrokenRuleError(f"No result gave this address or point: {each}")
        named = [each[key] for key in TARGETS if key in each]
        if "within" in each and "role" in each:
            self.check_target(each["role"])
        for target in named + [field[0] for field in each.get("fields", [])]:
            (self.check_search if each["action"] == "wait" else self.check_target)(target)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
