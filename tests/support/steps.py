"""Short ways to write steps, and the pages that they run on."""

from typing import Any

from tests.support.agent import Json
from tests.support.tabs import Tab

PAY = "<button id=pay onclick=\"report('paid', event.isTrusted); this.after('Paid')\">Pay</button>"
BLOCKED_POPUP = {"type": "pop-up", "answer": "blocked by the browser"}


def step(action: str, text: str | None = None, **fields: Any) -> Json:
    return {"action": action, **({"text": text} if text else {}), **fields}


def click(text: str | None = None, **fields: Any) -> Json:
    return step("click", text, **fields)


def failure(tab: Tab, *steps: Json, **arguments: Any) -> Json:
    """The `error` of steps that must fail."""
    return tab.error("act", steps=list(steps), **arguments)


def ref_of(tab: Tab, name: str) -> str:
    view: str = tab.ok("observe", mode="controls")["view"]
    (line,) = [line for line in view.splitlines() if name in line and line.strip()[0] == "e"]
    return line.split()[0]
