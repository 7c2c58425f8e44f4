"""A browser whose worker a test can call as the engine does, to put any question at all."""

import functools
import json
import subprocess
from typing import Any

from tests.support.agent import Json
from tests.support.browser import Chromium
from tests.support.devtools import attach, find_worker
from tests.support.extension_build import EXTENSION, ROOT
from tests.support.polling import wait_until

ADA = {"id": "a7f3c9", "name": "Mail helper"}
BOB = {"id": "b41d08", "name": "Research"}
STEPS = [
    [
        {"text": "Type"},
        {"text": "ada@example.com", "quotes": "value"},
        {"text": "into the field"},
        {"text": "To", "quotes": "element"},
    ],
    [{"text": "Click the button"}, {"text": "Send", "quotes": "element"}],
]
PAYMENT = {
    "method": "POST",
    "origin": "https://pay.example",
    "path": "/checkout",
    "fields": [["amount", "900"], ["to", "Ada Lovelace"]],
    "minorFields": [["note", ""]],
    "isCut": False,
    "kind": {
        "id": "payment",
        "method": "POST",
        "address": "https://pay.example/checkout",
        "operation": "action=pay",
        "typed": ["amount"],
    },
}


def question(kind: str, origin: str, agent: Json = ADA, **changes: Any) -> Json:
    details = {
        "access": {"need": "act", "steps": STEPS},
        "confirm": {"steps": STEPS},
        "send": {"steps": STEPS[1:], "writes": [PAYMENT]},
        "crossing": {},
        "handoff": {"reason": "Please sign in with your security key.", "tabId": 0},
        "script": {"script": "document.title", "mayLast": True},
        "leave": {"way": "close", "title": "Draft: March invoice", "hasInput": True},
        "visit": {"url": f"{origin}/authorize?client=shop&state=7", "method": "GET"},
        "reveal": {"name": "API key", "value": "sk-test-0123456789"},
        "pick": {"element": "Receipt", "accept": "", "multiple": False},
    }
    return {"kind": kind, "origin": origin, "agent": agent, **details[kind], **changes}


class ProbedChromium(Chromium):
    def _start(self) -> None:
        (self.extension / "background.js").write_bytes(_bundle())
        super()._start()

    def evaluate(self, expression: str) -> Any:
        with attach(find_worker(self)) as worker:
            wait_until(lambda: worker.evaluate("'probe' in globalThis"), "the worker to load")
            return worker.evaluate(expression)

    def call(self, function: str, *arguments: Any) -> Any:
        return self.evaluate(f"probe.{function}(...{json.dumps(arguments)})")

    def ask(self, asking: Json) -> int:
        return int(self.call("startAsking", asking))

    def outcome_so_far(self, asked: int) -> Any:
        return self.evaluate(f"probe.asked[{asked}].outcome")

    def outcome(self, asked: int) -> Any:
        return wait_until(lambda: self.outcome_so_far(asked), "the question to end", seconds=30)

    def withdraw_all(self) -> None:
        self.evaluate("probe.asked.forEach(({ withdraw }) => withdraw())")


@functools.cache
def _bundle() -> bytes:
    source = ROOT / "tests/extension/worker_probe.ts"
    command = [EXTENSION / "node_modules/.bin/esbuild", source, "--bundle", "--format=esm"]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=60).stdout
