"""All that a scripted solver has: `observe` and `act` in one tab, counted."""

import json
import re
from typing import Any

from tests.support.agent import Agent, Json
from tests.support.tokens import count_tokens


class StuckError(Exception):
    """A tool refused, or its result lacks what the solver needs."""


class CountedCalls:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self.calls = 0
        self.tokens = 0
        self.transcript: list[str] = []

    def _exchange(self, tool: str, arguments: Json) -> str:
        request = json.dumps(arguments, separators=(",", ":"), ensure_ascii=False)
        answer = self._agent.text(tool, **json.loads(request))
        self.calls += 1
        self.tokens += count_tokens(request) + count_tokens(answer)
        self.transcript += [f"{tool} {request}", answer]
        return answer


class Tools(CountedCalls):
    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        self.view = ""

    def observe(self, **arguments: Any) -> str:
        self.view = str(self._call("observe", arguments)["view"])
        return self.view

    def act(self, *steps: Json) -> str:
        """What was read, or else what changed."""
        data = self._call("act", {"steps": steps})
        return "\n".join(data.get("reads") or [data.get("delta", "")])

    def _call(self, tool: str, arguments: Json) -> Json:
        result = json.loads(self._exchange(tool, arguments))
        if not result["ok"]:
            raise StuckError(f"{result['error']['code']}: {result['error']['message']}")
        return dict(result["data"])


def find(pattern: str, text: str) -> tuple[str, ...]:
    """The groups of the first match. `^` and `$` stand for the ends of a line."""
    match = re.search(pattern, text, re.MULTILINE)
    if not match:
        raise StuckError(f"nothing like {pattern!r} in {text!r}")
    return match.groups()


def find_all(pattern: str, text: str) -> list[Any]:
    return re.findall(pattern, text, re.MULTILINE)


def click(text: str | None = None, **target: Any) -> Json:
    return {"action": "click", **({} if text is None else {"text": text}), **target}


def fill(value: object, **target: Any) -> Json:
    return {"action": "fill", **target, "value": str(value)}


def fill_in(fields: dict[str, Any]) -> Json:
    return {"action": "fill", "fields": list(fields.items())}


def select(*values: str, **target: Any) -> Json:
    return {"action": "select", **target, "values": values}


def step(action: str, **arguments: Any) -> Json:
    return {"action": action, **arguments}
