"""What the benchmark asks of a browser tool, and the meter on its calls."""

import json
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from mcp import MCPError
from mcp.types import CallToolResult, TextContent, Tool

from tests.support.tokens import count_tokens

LONGEST_COUNTED = 100_000


@dataclass(frozen=True)
class Entry:
    """A value for a form's field. `role` is as the accessibility tree has it."""

    label: str
    role: Literal["textbox", "spinbutton", "date", "combobox", "checkbox"]
    value: str


@dataclass(frozen=True)
class Control:
    """With `row`, the one in the table row that holds that text."""

    role: Literal["button", "link"]
    name: str
    row: str | None = None


class Refused(Exception):
    """The tool reported a failure, or did not show what was looked for."""


@dataclass(frozen=True)
class Exchange:
    request: str
    result: str
    milliseconds: float

    @property
    def tokens(self) -> int:
        # The tokenizer refuses very long texts.
        starts = range(0, len(self.result), LONGEST_COUNTED)
        parts = [self.result[start : start + LONGEST_COUNTED] for start in starts]
        return sum(map(count_tokens, [self.request, *parts]))


@dataclass
class Line:
    """One MCP session. It keeps each call's name, arguments, text and time."""

    send: Callable[[str, dict[str, Any]], CallToolResult]
    tools: Sequence[Tool]
    exchanges: list[Exchange] = field(default_factory=list)

    def call(self, tool: str, /, **arguments: Any) -> str:
        started = time.perf_counter()
        try:
            result = self.send(tool, arguments)
        except MCPError as error:
            result = CallToolResult(content=[TextContent(text=str(error))], is_error=True)
        milliseconds = (time.perf_counter() - started) * 1000
        text = "\n".join(each.text for each in result.content if isinstance(each, TextContent))
        self.exchanges.append(Exchange(f"{tool} {compact(arguments)}", text, milliseconds))
        if result.is_error:
            raise Refused(text)
        return text


class Driver(Protocol):
    """Each method takes the cheapest way that the tool has, short of running a script."""

    line: Line

    def open_tab(self, url: str) -> None: ...

    def navigate(self, url: str) -> None: ...

    def look(self) -> None: ...

    def find(self, control: Control) -> str:
        """Gives its ref."""

    def click_ref(self, ref: str) -> None: ...

    def click(self, control: Control) -> None:
        """With no look first, where the tool can do without."""

    def fill(self, entries: Sequence[Entry], then: Control | None = None) -> None: ...


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def ref_in(listing: str, line_pattern: str, row: str | None = None) -> str:
    """The group of the first match, after the row's text if there is one."""
    start = listing.find(row) if row else 0
    found = start >= 0 and re.compile(line_pattern, re.I).search(listing, start)
    if not found:
        raise Refused(f"Nothing matches {line_pattern} in: {listing[:500]}")
    return found[1]
