"""agent-browser in a job. One call for each command takes the fewest tokens, and `batch` the
fewest calls, so the same steps run both ways."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from bench.peers.drivers.agent_browser import PREFIX
from bench.peers.jobs.session import PeerSession


@dataclass(frozen=True)
class Command:
    """As a tool with its arguments, and as the `words` of a line in a batch."""

    tool: str
    arguments: dict[str, Any]
    words: list[str]
    is_option: bool = False
    row: str = ""


def on(action: str, ref: str) -> Command:
    return Command(action, {"selector": f"@{ref}"}, [action, f"@{ref}"])


def fill(ref: str, text: str) -> Command:
    return Command("fill", {"selector": f"@{ref}", "text": text}, ["fill", f"@{ref}", text])


def press(key: str) -> Command:
    return Command("press", {"key": key}, ["press", key])


def click_text(text: str) -> Command:
    arguments = {"locator": "text", "value": text, "exact": True}
    return Command("find", arguments, ["find", "text", text, "click", "--exact"])


def choose(option: str, role: str = "") -> Command:
    return replace(click_role(role, option) if role else click_text(option), is_option=True)


def fill_label(label: str, text: str) -> Command:
    arguments = {"locator": "label", "value": label, "action": "fill", "text": text}
    return Command("find", arguments, ["find", "label", label, "fill", text])


def fill_role(role: str, name: str, text: str) -> Command:
    arguments = {"locator": "role", "value": role, "name": name, "action": "fill", "text": text}
    return Command("find", arguments, ["find", "role", role, "fill", text, "--name", name])


def click_role(role: str, name: str, is_exact: bool = False) -> Command:
    arguments = {"locator": "role", "value": role, "name": name}
    words = ["find", "role", role, "click", "--name", name]
    if is_exact:
        return Command("find", {**arguments, "exact": True}, [*words, "--exact"])
    return Command("find", arguments, words)


def click_in_row(row: str, tag: str) -> Command:
    """The row's first link or input. It is all that an agent can guess from a table's text."""
    path = f"xpath=//tr[contains(.,'{row}')]//{tag}"
    return Command("click", {"selector": path}, ["click", path], row=row)


def controls(scope: str = "") -> Command:
    if not scope:
        return Command("snapshot", {}, ["snapshot", "-i"])
    return Command("snapshot", {"selector": scope}, ["snapshot", "-i", "-s", scope])


def text_of(scope: str) -> Command:
    return Command("get_text", {"selector": scope}, ["get", "text", scope])


def passages(words: str) -> Command:
    return Command("read", {"filter": words}, ["read", "--filter", words])


def document() -> Command:
    """It has what is hidden too, which can save a later look."""
    return Command("read", {}, ["read"])


def title() -> Command:
    return Command("get_title", {}, ["get", "title"])


def wait(until: str | int) -> Command:
    """For a text, or for so many milliseconds."""
    if isinstance(until, int):
        return Command("wait_ms", {"ms": until}, ["wait", str(until)])
    return Command("wait_for_text", {"text": until}, ["wait", "--text", until])


class AgentBrowser(PeerSession):
    def sign_in(self, credentials: Sequence[str]) -> None:
        self.open(controls())
        self.run(*map(fill, self.all("textbox"), credentials), press("Enter"), wait(2000))

    def leave(self) -> None:
        self.uncounted(f"{PREFIX}open", url="about:blank")

    def click(self, start: str, after: str = "") -> Command:
        return on("click", self.ref(start, after))

    def open(self, *commands: Command) -> str:
        return self.run(Command("open", {"url": self.url}, ["open", self.url]), *commands)

    def run(self, *commands: Command) -> str:
        """Commands that need no result of each other. Gives what the last one told."""
        for command in commands:
            self._check(command)
        self.shown += self._send(commands)
        return self.shown[-1] if self.shown else ""

    def _send(self, commands: Sequence[Command]) -> list[str]:
        told = []
        for command in commands:
            if command.words[0] == "wait":
                self.uncounted(PREFIX + command.tool, **command.arguments)
            else:
                told.append(self.line.call(PREFIX + command.tool, **command.arguments))
        return told

    def _check(self, command: Command) -> None:
        arguments = command.arguments
        if "selector" in arguments:
            is_look = command.tool in ("snapshot", "get_text")
            target = command.row or arguments["selector"].removeprefix("@")
            (self.check_scope if is_look else self.check_target)(target)
        if command.tool == "find":
            check = self.check_option if command.is_option else self.check_target
            check(arguments.get("name", arguments["value"]))
        self.check_search(arguments.get("filter", ""))


class BatchingAgentBrowser(AgentBrowser):
    def _send(self, commands: Sequence[Command]) -> list[str]:
        lines = [command.words for command in commands]
        answer = self.line.call(f"{PREFIX}batch", commands=lines, bail=True, omitCommand=True)
        return [
            str(each["result"][key])
            for line, each in zip(lines, json.loads(answer), strict=True)
            for key in ("snapshot", "text", "content", "title")
            if key in each["result"] and line[0] != "wait"
        ]
