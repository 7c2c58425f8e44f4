"""The server's end of `page_channel.js`: what pages report, and questions put to them."""

import asyncio
import itertools
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect

SCRIPT = Path(__file__).with_suffix(".js").read_text()
DOCTYPE = re.compile(rb"\s*<!doctype[^>]*>", re.IGNORECASE)
# A page that is blocked by a dialog, or has scripts off, is not waited for longer than this.
CATCH_UP_SECONDS = 3.0


class PageError(Exception):
    """The expression threw."""


class PageGoneError(Exception):
    """The page was closed or left before it answered."""


@dataclass(frozen=True)
class Report:
    name: str
    value: Any
    at: float


@dataclass(eq=False)
class Page:
    socket: WebSocket
    serving: int
    url: str
    top: bool
    questions: dict[int, asyncio.Future[dict[str, Any]]] = field(default_factory=dict)


class PageChannel:
    """Lives on the site's event loop."""

    def __init__(self) -> None:
        self.reports: list[Report] = []
        self.pages: list[Page] = []
        self._numbers = itertools.count()
        self._reports_seen: dict[str, int] = {}
        self._served_at: dict[int, float] = {}

    def inject(self, html: bytes) -> bytes:
        """After the doctype, to keep the page out of quirks mode."""
        serving = next(self._numbers)
        self._served_at[serving] = time.monotonic()
        doctype = DOCTYPE.match(html)
        cut = doctype.end() if doctype else 0
        return html[:cut] + f"<script>({SCRIPT})({serving})</script>".encode() + html[cut:]

    def record(self, report: dict[str, Any]) -> None:
        """A report can come twice, by socket and by beacon."""
        if report["number"] >= self._reports_seen.get(report["id"], 0):
            self._reports_seen[report["id"]] = report["number"] + 1
            self.reports.append(Report(report["name"], report.get("value"), report["at"] / 1000))

    async def serve(self, socket: WebSocket) -> None:
        await socket.accept()
        page = None
        try:
            async for message in socket.iter_json():
                if message["type"] == "report":
                    self.record(message)
                    with suppress(WebSocketDisconnect, RuntimeError):
                        await socket.send_json({"type": "confirm"})
                elif message["type"] == "hello":
                    page = Page(socket, message["serving"], message["url"], message["top"])
                    self.pages.append(page)
                    self._served_at.pop(page.serving, None)
                elif page and (answer := page.questions.pop(message["question"], None)):
                    answer.set_result(message)
        finally:
            if page:
                self.pages.remove(page)
                for answer in page.questions.values():
                    answer.set_result({"gone": True})

    async def catch_up(self) -> None:
        """Returns once all that pages reported before now is here."""
        while any(time.monotonic() - at < CATCH_UP_SECONDS for at in self._served_at.values()):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        self._served_at.clear()
        pings = [self._ask(page, {"type": "ping"}, CATCH_UP_SECONDS) for page in self.pages]
        await asyncio.gather(*pings, return_exceptions=True)

    async def evaluate(self, page: Page, expression: str, seconds: float) -> Any:
        answer = await self._ask(page, {"type": "evaluate", "expression": expression}, seconds)
        if "gone" in answer:
            raise PageGoneError(f"{page.url} went away before it answered {expression}")
        if "error" in answer:
            raise PageError(f"{expression}: {answer['error']}")
        return answer.get("value")

    async def _ask(self, page: Page, message: dict[str, Any], seconds: float) -> dict[str, Any]:
        question = next(self._numbers)
        answer = page.questions[question] = asyncio.Future[dict[str, Any]]()
        try:
            await page.socket.send_json({**message, "question": question})
        except (WebSocketDisconnect, RuntimeError):
            return {"gone": True}
        await asyncio.wait([answer], timeout=seconds)
        if not answer.done():
            raise TimeoutError(f"{page.url} did not answer in {seconds:g} s. Is a dialog open?")
        return answer.result()
