"""Reads a chat completion, as models and their servers really write it."""

import re
import secrets
from dataclasses import dataclass
from typing import Any

from browserbridge_mcp.core.results import Json, as_object
from browserbridge_mcp.core.text_size import clip
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.json_text import dump_json, parse_json

MAX_CALLS = 8

_FENCED = re.compile(r"```(?:json)?(.*?)```", re.DOTALL | re.IGNORECASE)
_JSON_START = re.compile(r"^[\[{]", re.MULTILINE)
_CALL_TAG = re.compile(r"</?tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>")
# As in `functions.observe` and `observe<|channel|>commentary`.
_AROUND_A_NAME = re.compile(r"^\w+[.:]|<\|.*")
# Hosted thinking models refuse the next request unless these come back with their reply.
_THINKING = ("reasoning_content", "reasoning_details")


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    # None when they are not a JSON object.
    arguments: Json | None
    # Signs the thinking behind the call, and has to come back with it too.
    extra_content: Any = None

    def to_wire(self) -> Json:
        """Broken arguments are not echoed: servers parse them again, and refuse the request."""
        function = {"name": self.name, "arguments": dump_json(self.arguments or {})}
        signed = {"extra_content": self.extra_content} if self.extra_content else {}
        return {"id": self.id, "type": "function", "function": function, **signed}


@dataclass(frozen=True)
class Reply:
    text: str
    calls: list[ToolCall]
    is_cut_off: bool
    # As the endpoint counted them, for the request and the reply.
    tokens: int | None
    thinking: Json


def read_reply(completion: Any) -> Reply:
    choices = as_object(completion).get("choices")
    choice = as_object(choices[0]) if isinstance(choices, list) and choices else {}
    if not isinstance(message := choice.get("message"), dict):
        raise BridgeError(
            ErrorCode.INVALID_MODEL_REPLY,
            "The endpoint's answer is not a chat completion. Have the operator check "
            "BROWSERBRIDGE_MODEL_URL, which mostly ends in /v1.",
        )
    text = _without_thoughts(_text_of(message.get("content")))
    given = message.get("tool_calls") or []
    if not given and (given := _calls_written_as(text)):
        text = ""
    calls: list[ToolCall] = []
    for entry in (given if isinstance(given, list) else [given])[:MAX_CALLS]:
        calls.append(_read_call(as_object(entry), [call.id for call in calls]))
    is_cut_off = choice.get("finish_reason") == "length"
    thinking = {name: message[name] for name in _THINKING if message.get(name) is not None}
    return Reply(text, calls, is_cut_off, _tokens_of(completion), thinking)


def json_in(text: str) -> Any:
    """The text, its one fenced block, or the lines amid its prose. Raises `BridgeError`."""
    try:
        return parse_json(text)
    except BridgeError:
        if len(blocks := _FENCED.findall(text)) == 1:
            return parse_json(blocks[0])
        if not (start := _JSON_START.search(text)):
            raise
        # Up to the last bracket, so that a second value is a fault, and not lost.
        end = max(text.rfind("]"), text.rfind("}")) + 1
        if text[end:].partition("\n")[0].strip():
            raise
        return parse_json(text[start.start() : end])


def _read_call(entry: Json, taken_ids: list[str]) -> ToolCall:
    function = as_object(entry.get("function")) or entry
    call_id = entry.get("id")
    if not isinstance(call_id, str) or not 0 < len(call_id) <= 100 or call_id in taken_ids:
        # The one form that every endpoint takes: nine letters and digits.
        call_id = secrets.token_hex(5)[:9]
    name = _AROUND_A_NAME.sub("", clip(str(function.get("name")), 60))
    name = re.sub(r"[^\w-]", "_", name, flags=re.ASCII)
    arguments = function.get("arguments", function.get("parameters"))
    return ToolCall(call_id, name or "_", _read_arguments(arguments), entry.get("extra_content"))


def _read_arguments(given: Any) -> Json | None:
    if given in (None, "", "null"):
        return {}
    try:
        # Some models encode them twice.
        for _ in range(2):
            given = json_in(given) if isinstance(given, str) else given
    except BridgeError:
        return None
    return given if isinstance(given, dict) else None


def _calls_written_as(text: str) -> list[Any]:
    """Only a text that is nothing but calls: one inside prose may be a quote from a page."""
    if text.startswith("```") and text.endswith("```"):
        text = text[3:-3].removeprefix("json")
    try:
        pieces = [parse_json(piece) for piece in _CALL_TAG.split(text) if piece.strip()]
    except BridgeError:
        return []
    calls = [call for piece in pieces for call in (piece if isinstance(piece, list) else [piece])]
    if len(calls) == 1 and set(as_object(calls[0])) == {"success", "answer"}:
        return [{"name": "done", "arguments": calls[0]}]
    return calls if all(_is_call(as_object(call)) for call in calls) else []


def _is_call(entry: Json) -> bool:
    names = set(as_object(entry.get("function")) or entry) - {"id", "type"}
    return names in ({"name", "arguments"}, {"name", "parameters"})


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(str(as_object(part).get("text", "")) for part in content)
    return content if isinstance(content, str) else ""


def _without_thoughts(text: str) -> str:
    """Some templates open the tag themselves. Inside JSON, it is a page's text."""
    text = text.strip()
    if text.startswith("<think>") or ("</think>" in text and not text.startswith(("{", "[", "`"))):
        return text.partition("</think>")[2].strip()
    return text


def _tokens_of(completion: Json) -> int | None:
    usage = as_object(completion.get("usage"))
    counts = [usage.get(f"{name}_tokens") for name in ("prompt", "completion", "total")]
    prompt, written, total = (max(count, 0) if type(count) is int else 0 for count in counts)
    return max(prompt + written, total) or None
