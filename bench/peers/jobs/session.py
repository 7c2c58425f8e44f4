"""One tool's try at one job, and the rules that hold for every tool."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from bench.peers.driver import Line
from bench.tools import StuckError

# What an agent can search for, or limit a look to, on a page that it has never seen.
ROLES = {
    "alert", "button", "cell", "checkbox", "combobox", "dialog", "field", "form", "heading", "link",
    "main", "menuitem", "navigation", "option", "row", "slider", "spinbutton", "status", "tab",
    "table", "textbox",
}  # fmt: skip
# And what any model would try: everyday verbs, and the words of a task in the page's language.
GUESSES = {
    "compose", "create", "error", "minimum", "more", "new", "next", "publish", "save", "send",
    "veröffentlichung", "作成", "保存", "返信", "送信", "マイルストーン",
}  # fmt: skip
ANY_PAGE = re.compile(r"(body|main|form|table|\[role=\w+\])( >> nth=0)?")


class BrokenRuleError(StuckError):
    """The steps use knowledge that no agent would have, so the job fails."""


class Session(ABC):
    """`shown` has what each result told of the page."""

    def __init__(self, line: Line, url: str, task: str = "") -> None:
        self.line = line
        self.url = url
        self.task = task
        self.shown: list[str] = []

    @abstractmethod
    def leave(self) -> None:
        """Leaves the page, whatever it holds, so that the next job starts clean."""

    def refs(self, pattern: str) -> list[str]:
        """What the pattern's group holds in the latest result that has it."""
        for text in reversed(self.shown):
            if found := re.findall(pattern, text, re.MULTILINE):
                return found
        raise StuckError(f"No result has {pattern!r}.")

    def check_target(self, target: str) -> None:
        """A ref or a name, which an earlier result must have shown."""
        whole = re.compile(rf"(?<![A-Za-z0-9]){re.escape(target)}(?![A-Za-z0-9])")
        if not any(map(whole.search, self.shown)):
            raise BrokenRuleError(f"No result of this job has shown {target!r}.")

    def check_option(self, name: str) -> None:
        """What the task names may be chosen from a list without a look at the list."""
        if name not in self.task:
            self.check_target(name)

    def check_scope(self, scope: str) -> None:
        if not ANY_PAGE.fullmatch(scope):
            self.check_target(scope)

    def check_search(self, words: str) -> None:
        known = "\n".join([self.task, *self.shown]).lower()
        for word in re.findall(r"\w+", words.lower()):
            if word not in ROLES | GUESSES and word not in known:
                raise BrokenRuleError(f"Neither the task nor a result has {word!r}.")

    def uncounted(self, tool: str, **arguments: Any) -> str:
        """For the harness, and for a peer's waits, which a model's slowness mostly saves it."""
        try:
            return self.line.call(tool, **arguments)
        finally:
            self.line.exchanges.pop()


class PeerSession(Session):
    """A peer's snapshot has a line for each element, with its role, its name and its ref."""

    @abstractmethod
    def sign_in(self, credentials: Sequence[str]) -> None:
        """On the page at `url`, field by field."""

    def all(self, start: str, after: str = "") -> list[str]:
        """The refs of the lines that start so. With `after`, the first one after those words."""
        lead = rf"{after}[\s\S]*?" if after else ""
        return self.refs(rf"{lead}- '?{start}[^\n]*?ref=(\w+)")

    def ref(self, start: str, after: str = "") -> str:
        return self.all(start, after)[0]
