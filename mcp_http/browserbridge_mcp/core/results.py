"""A tool's result, and how a browser's answer becomes one."""

from dataclasses import dataclass
from typing import Any

from browserbridge_mcp.relay.answers import data_as
from browserbridge_shared.page_messages import Answer, ScreenshotImage

Json = dict[str, Any]


@dataclass(frozen=True)
class Result:
    """`body` is `{"ok":true,"data":…}` or `{"ok":false,"error":…}`."""

    body: dict[str, Any]
    image: ScreenshotImage | None = None

    @property
    def code(self) -> str:
        return "ok" if self.body["ok"] else str(self.body["error"]["code"])


def success(data: dict[str, Any], image: ScreenshotImage | None = None) -> Result:
    return Result({"ok": True, "data": data}, image)


def result_of(answer: Answer) -> Result:
    """Passes the answer on unchanged, since the extension has fitted it to the token budget."""
    if answer.error is None:
        return success(answer.data or {})
    data = {} if answer.data is None else {"data": answer.data}
    return Result({"ok": False, "error": answer.error.to_wire(), **data})


def screenshot_result(answer: Answer) -> Result:
    """The result of a screenshot, with the image as a content block of its own."""
    image = data_as(ScreenshotImage, answer)
    data = answer.data or {}
    return success({name: data[name] for name in data if name not in ("base64", "mimeType")}, image)


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def without_server_fields(answer: Answer) -> Answer:
    """Removes what a browser sends for the server to use, not for the agent."""
    data = answer.data or {}
    if "verdict" in data:
        data = {name: data[name] for name in data if name not in ("cause", "tokens")}
    elif isinstance(data.get("evidence"), dict):
        # A tab's facts, which fit no budget, and whose query went with its call.
        data = {
            "tabId": data.get("tabId"),
            "note": "The person allowed it. Call query_facts again, or check_specs.",
        }
    elif "base64" in data and "name" in data:
        # The first part of a file, whose transfer went with its call.
        data = {"note": "The person allowed it. Fetch the file again."}
    else:
        return answer
    return answer.model_copy(update={"data": data})
