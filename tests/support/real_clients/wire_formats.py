"""As much of each model API as a client needs for a conversation with tool calls."""

import json
import re
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]
# The content type and the body.
Reply = tuple[str, str]
# Yields each reply, is sent the request that follows it, and returns the tool's result.
Turns = Generator[Reply, Json, str]

_CODEX_GROUP = "mcp__browserbridge"
_TRIES_WHILE_CONNECTING = 30


@dataclass(frozen=True)
class Call:
    """`tool` is our name for it, without the prefix that a client adds."""

    tool: str
    arguments: Json


class WireFormat(ABC):
    def offers_tools(self, request: Json) -> bool:
        return bool(request.get("tools"))

    @abstractmethod
    def say(self, request: Json, text: str) -> Reply: ...

    @abstractmethod
    def call(self, request: Json, call: Call) -> Turns: ...


class AnthropicMessages(WireFormat):
    def say(self, request: Json, text: str) -> Reply:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
        return self._message(request, block, delta, "end_turn")

    def call(self, request: Json, call: Call) -> Turns:
        name = f"mcp__browserbridge__{call.tool}"
        # Claude Code tells of an MCP tool by name alone, until the model loads it.
        if name not in [tool["name"] for tool in request["tools"]]:
            yield from self._load(request, name)
        return _text((yield from self._use(request, name, call.arguments))["content"])

    def _load(self, request: Json, name: str) -> Generator[Reply, Json, None]:
        for _ in range(_TRIES_WHILE_CONNECTING):
            result = yield from self._use(request, "ToolSearch", {"query": f"select:{name}"})
            if "still connecting" not in (found := json.dumps(result["content"])):
                break
            time.sleep(1)
        assert name in found, found

    def _use(self, request: Json, name: str, arguments: Json) -> Generator[Reply, Json, Json]:
        block = {"type": "tool_use", "id": _new_id(), "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        request = yield self._message(request, block, delta, "tool_use")
        contents = [each["content"] for each in request["messages"]]
        blocks = [part for each in contents if isinstance(each, list) for part in each]
        return _only(blocks, "tool_use_id", block["id"])

    def _message(self, request: Json, block: Json, delta: Json, stop_reason: str) -> Reply:
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {
            "id": _new_id(),
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": [],
            "usage": usage,
        }
        return _events(
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
            {"type": "message_stop"},
        )


class OpenAIResponses(WireFormat):
    def offers_tools(self, request: Json) -> bool:
        return super().offers_tools(request) or self._is_code_mode(request)

    def say(self, request: Json, text: str) -> Reply:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        return self._response(request, {"type": "message", "role": "assistant", "content": content})

    def call(self, request: Json, call: Call) -> Turns:
        if self._is_code_mode(request):
            return (yield from self._call_from_code(request, call))
        # For any other model, Codex groups a server's tools.
        for group in request["tools"]:
            if group.get("name") == _CODEX_GROUP:
                name = _offered(call, (tool["name"] for tool in group["tools"]))
                item = {"type": "function_call", "namespace": _CODEX_GROUP, "name": name}
                arguments = {"arguments": json.dumps(call.arguments)}
                return (yield from self._use(request, item | arguments))
        name = _offered(call, (tool.get("name", "") for tool in request["tools"]))
        return (yield from self._call_function(request, name, call.arguments))

    def _is_code_mode(self, request: Json) -> bool:
        """Codex's default model calls MCP tools from JavaScript."""
        return any(item.get("type") == "additional_tools" for item in request["input"])

    def _call_from_code(self, request: Json, call: Call) -> Turns:
        # Printing the whole result is the longest way, since it escapes the text again.
        code = f"text(await tools.{_CODEX_GROUP}__{call.tool}({json.dumps(call.arguments)}))"
        item = {"type": "custom_tool_call", "name": "exec", "input": code}
        # Codex waits 1 s for a server, which a busy machine can miss.
        for _ in range(_TRIES_WHILE_CONNECTING):
            output = yield from self._use(request, item)
            if f"{call.tool} is not a function" not in output:
                break
            time.sleep(1)
        while running := re.match(r"Script running with cell ID (\S+)", output):
            output = yield from self._call_function(request, "wait", {"cell_id": running[1]})
        head, _, printed = output.partition("Output:")
        assert "completed" in head and "tokens truncated" not in printed, output[:1000]
        return _text(json.loads(printed)["content"])

    def _call_function(self, request: Json, name: str, arguments: Json) -> Turns:
        item = {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
        return self._use(request, item)

    def _use(self, request: Json, item: Json) -> Turns:
        call_id = _new_id()
        request = yield self._response(request, item | {"call_id": call_id})
        outputs = [each for each in request["input"] if "output" in each]
        return _text(_only(outputs, "call_id", call_id)["output"])

    def _response(self, request: Json, item: Json) -> Reply:
        item = {"id": _new_id(), "status": "completed", **item}
        response = {"id": _new_id(), "object": "response", "status": "completed", "output": [item]}
        if not request.get("stream"):
            return _json(response)
        return _events(
            {"type": "response.output_item.done", "output_index": 0, "item": item},
            {"type": "response.completed", "response": response},
        )


class OpenAIChat(WireFormat):
    def say(self, request: Json, text: str) -> Reply:
        return self._completion(request, {"content": text}, "stop")

    def call(self, request: Json, call: Call) -> Turns:
        name = _offered(call, (tool["function"]["name"] for tool in request["tools"]))
        function = {"name": name, "arguments": json.dumps(call.arguments)}
        use = {"index": 0, "id": _new_id(), "type": "function", "function": function}
        request = yield self._completion(request, {"tool_calls": [use]}, "tool_calls")
        return _text(_only(request["messages"], "tool_call_id", use["id"])["content"])

    def _completion(self, request: Json, message: Json, finish_reason: str) -> Reply:
        head = {"id": _new_id(), "created": 1, "model": request["model"]}
        choice, message = {"index": 0, "finish_reason": finish_reason}, message | _ASSISTANT
        if request.get("stream"):
            choices = [choice | {"delta": message}]
            return _events(head | {"object": "chat.completion.chunk", "choices": choices})
        choices = [choice | {"message": message}]
        return _json(head | {"object": "chat.completion", "choices": choices})


class Gemini(WireFormat):
    def offers_tools(self, request: Json) -> bool:
        return bool(self._names(request))

    def say(self, request: Json, text: str) -> Reply:
        return self._candidate({"text": text})

    def call(self, request: Json, call: Call) -> Turns:
        use = {"name": _offered(call, self._names(request)), "args": call.arguments}
        request = yield self._candidate({"functionCall": use})
        parts = [part for content in request["contents"] for part in content["parts"]]
        # The last is the answer, since there is one call at a time.
        *_, last = [part["functionResponse"] for part in parts if "functionResponse" in part]
        return "\n".join(map(str, last["response"].values()))

    def _names(self, request: Json) -> list[str]:
        groups = [tool.get("functionDeclarations", []) for tool in request.get("tools", [])]
        return [function["name"] for group in groups for function in group]

    def _candidate(self, part: Json) -> Reply:
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        return _events({"candidates": [candidate]})


_ASSISTANT = {"role": "assistant"}
_BY_ENDING = {
    "/messages": AnthropicMessages(),
    "/responses": OpenAIResponses(),
    "/chat/completions": OpenAIChat(),
    ":streamGenerateContent": Gemini(),
}


def format_for(target: str) -> WireFormat | None:
    path = target.partition("?")[0]
    return next((wire for ending, wire in _BY_ENDING.items() if path.endswith(ending)), None)


def _new_id() -> str:
    return f"id_{uuid.uuid4().hex}"


def _only(items: Iterable[Json], key: str, value: object) -> Json:
    (found,) = [item for item in items if item.get(key) == value]
    return found


def _offered(call: Call, names: Iterable[str]) -> str:
    """The name under which the client offers the tool."""
    offered = list(names)
    found = [name for name in offered if re.fullmatch(f"(.*browserbridge_+)?{call.tool}", name)]
    assert found, f"The client offers no {call.tool}, only {offered}."
    return max(found, key=len)


def _text(content: str | list[Json]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if "text" in part)


def _json(body: Json) -> Reply:
    return "application/json", json.dumps(body)


def _events(*events: Json) -> Reply:
    def encoded(event: Json) -> str:
        name = f"event: {event['type']}\n" if "type" in event else ""
        return f"{name}data: {json.dumps(event)}\n\n"

    return "text/event-stream", "".join(map(encoded, events))
