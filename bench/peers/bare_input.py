"""Trusted input through a debugging port, with no check. Each field is a JavaScript expression."""

import json
from dataclasses import dataclass

from tests.support.devtools import Target

IN_VIEW = "(element) => (element.scrollIntoViewIfNeeded(), element)"


@dataclass(frozen=True)
class BareInput:
    page: Target

    def click(self, element: str) -> None:
        box = self.page.evaluate(f"({IN_VIEW})({element}).getBoundingClientRect().toJSON()")
        point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        self.page.send("Input.dispatchMouseEvent", type="mouseMoved", **point)
        for kind in ("mousePressed", "mouseReleased"):
            self.page.send(
                "Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **point
            )

    def type(self, field: str, text: str) -> None:
        self.page.evaluate(f"{field}.focus()")
        self.page.send("Input.insertText", text=text)

    def choose(self, field: str, value: str) -> None:
        self.page.evaluate(f"{field}.value = {json.dumps(value)}")
