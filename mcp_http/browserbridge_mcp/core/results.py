"""A tool's result, and how a browser's answer becomes one."""

from dataclasses import dataclass
from typing import Any

from browserbridge_mcp.relay.answers import data_as
from browserbridge_shared.page_messages import Answer, ScreenshotImage


@dataclass(frozen=True)
class Result:
    """`body` is `{"ok":true,"data":…}` or `{"ok":false,"error":…}`."""

    body: dict[str, Any]
    image: ScreenshotImage | None = None


def success(data: dict[str, Any], image: ScreenshotImage | None = None) -> Result:
    return Result({"ok": True, "data": data}, image)


def result_of(answer: Answer) -> Result:
    """Adds nothing: the extension has fitted the answer to the agent's token budget."""
    if answer.error is None:
        return success(answer.data or {})
    data = {} if answer.data is None else {"data": answer.data}
    return Result({"ok": False, "error": answer.error.to_wire(), **data})


def picture_of(answer: Answer) -> Result:
    """A screenshot's image becomes a block of its own."""
    image = data_as(ScreenshotImage, answer)
    data = answer.data or {}
    return success({name: data[name] for name in data if name not in ("base64", "mimeType")}, image)
