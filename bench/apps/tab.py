"""All that the steps of a job have: `act` and `observe` in one tab, counted, and files by ID."""

import base64
import csv
import io
import json
import re
from typing import Any

from bench.tools import CountedCalls, StuckError, step
from tests.support.agent import Agent, Json
from tests.support.bridge import Bridge
from tests.support.files import get_file

# The most that a result may hold. An agent asks for it when it wants a whole document.
WHOLE = 20_000
CUT = re.compile(r"\n\(cut: observe cursor (\S+)\)$")
REF = re.compile(r"\be\d+\b")


class ToolError(StuckError):
    """A call gave `ok: false`."""


class Tab(CountedCalls):
    def __init__(self, agent: Agent, bridge: Bridge, url: str) -> None:
        super().__init__(agent)
        self._bridge = bridge
        self._url = url
        self._printed_refs: set[str] = set()
        self._effects: dict[str, list[Json]] = {"downloads": [], "openedTabs": []}

    def open(self, *steps: Json, **arguments: Any) -> str:
        """Goes to the job's page, and on with the steps."""
        return self.act(step("navigate", url=self._url), *steps, **arguments)

    def act(self, *steps: Json, **arguments: Any) -> str:
        """What was read, or else what changed."""
        for each in steps:
            self._check_words(each)
        data = self._call("act", {"steps": steps, **arguments})
        return "\n".join(data.get("reads") or [data.get("delta", "")])

    def observe(self, **arguments: Any) -> str:
        return str(self._call("observe", arguments)["view"])

    def to_the_end(self, text: str) -> str:
        """A text that was read, with the pages behind its cursor."""
        cut = CUT.search(text)
        pages, cursor = [CUT.sub("", text)], cut and cut[1]
        while cursor:
            data = self._call("observe", {"cursor": cursor, "maxTokens": WHOLE})
            pages.append(data["view"])
            cursor = data.get("cursor")
        return "\n".join(pages)

    def download(self) -> str:
        return str(self._newest("downloads")["id"])

    def opened_tab(self) -> int:
        return int(self._newest("openedTabs")["tabId"])

    def csv_rows(self, file_id: str) -> list[list[str]]:
        """An agent's own program fetches the file, so it costs a call and no tokens."""
        self.calls += 1
        answer = get_file(self._bridge, file_id)
        if answer.is_error:
            raise ToolError(answer.text)
        return list(csv.reader(io.StringIO(answer.content.decode("utf-8-sig"), newline="")))

    def _newest(self, effect: str) -> Json:
        """One that is slow to start comes with the next result."""
        if not self._effects[effect]:
            self.act(step("wait", timeoutMs=2000))
        if not self._effects[effect]:
            raise StuckError(f"no result had {effect}")
        return self._effects[effect][-1]

    def _check_words(self, each: Json) -> None:
        if each.keys() & {"x", "y", "toX", "toY"}:
            raise ValueError(f"A job may not use coordinates: {each}")
        labels = [field[0] for field in each.get("fields", [])]
        named = [*labels, *(each.get(key, "") for key in ("ref", "to", "next", "within"))]
        if unseen := set(filter(REF.fullmatch, named)) - self._printed_refs:
            raise ValueError(f"No result of this job has printed {unseen}.")

    def _call(self, tool: str, arguments: Json) -> Json:
        answer = self._exchange(tool, arguments)
        self._printed_refs.update(REF.findall(answer.replace("\\n", " ")))
        result = json.loads(answer)
        if result.get("error", {}).get("code") in ("still_running", "approval_pending"):
            return self._call("get_run", {"runId": result["error"]["runId"]})
        if not result["ok"]:
            raise ToolError(f"{result['error']['code']}: {result['error']['message']}")
        data: Json = result["data"]
        for effect, seen in self._effects.items():
            seen += data.get("effects", {}).get(effect, [])
        return data


def loaded(text: str) -> Json:
    """For an app that takes longer to start than a step waits by default."""
    return step("wait", text=text, timeoutMs=40_000)


def read(**arguments: Any) -> Json:
    return step("read", **arguments)


def press(key: str, **arguments: Any) -> Json:
    return step("press", key=key, **arguments)


def type_in(value: str, **arguments: Any) -> Json:
    return step("type", value=value, **arguments)


def upload(name: str, mime_type: str, content: str, **target: Any) -> Json:
    file = {
        "name": name,
        "mimeType": mime_type,
        "base64": base64.b64encode(content.encode()).decode(),
    }
    return step("upload", files=[file], **target)
