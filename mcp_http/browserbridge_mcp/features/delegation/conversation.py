"""The message history of a task, trimmed to fit the model's context."""

from dataclasses import dataclass, field
from typing import Any

from browserbridge_mcp.core.results import Json
from browserbridge_mcp.core.text_size import clip, estimate_tokens
from browserbridge_mcp.features.delegation.replies import ToolCall
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.json_text import dump_json

_BRIEF_THOUGHT_CHARS = 200
# An endpoint's own records of its model's thinking. Their length says nothing about tokens.
_SIGNATURES = ("reasoning_details", "extra_content")


@dataclass
class Turn:
    """A reply of the model, and what it was told in return."""

    messages: list[Json]
    # The same messages without the page text.
    brief: list[Json]
    # The caller's answers cannot be looked up again.
    is_kept: bool = False
    tokens: int = field(init=False)

    def __post_init__(self) -> None:
        self.tokens = _tokens_in(self.messages)


class Conversation:
    def __init__(self, instructions: str, goal: str, budget: int) -> None:
        self.budget = budget
        self._instructions = instructions
        self._goal = goal
        self._turns: list[Turn] = []
        self._forgotten = 0

    def add_results(self, text: str, thinking: Json, results: list[tuple[ToolCall, Json]]) -> None:
        calls = [call.to_wire() for call, _ in results]
        said = {"role": "assistant", "content": text, "tool_calls": calls, **thinking}
        is_kept = any("callerSays" in result for _, result in results)
        whole = [_tool_message(call, result) for call, result in results]
        brief = [_tool_message(call, _summary(result)) for call, result in results]
        short = _with_short_reasoning(said)
        self._turns.append(Turn([short if is_kept else said, *whole], [short, *brief], is_kept))

    def add_correction(self, text: str, thinking: Json, correction: str) -> None:
        said = _with_short_reasoning({"role": "assistant", "content": text or "…", **thinking})
        messages = [said, {"role": "user", "content": correction}]
        self._turns.append(Turn(messages, messages))

    def tokens(self) -> int:
        return estimate_tokens(dump_json(self._opening())) + sum(t.tokens for t in self._turns)

    def messages(self) -> list[Json]:
        """To fit, it drops old results first, then old turns, and the newest results last."""
        older = [turn for turn in self._turns[:-1] if not turn.is_kept]
        for turn in older:
            self._shorten_if_full(turn)
        for turn in older:
            if self.tokens() > self.budget:
                self._turns = [other for other in self._turns if other is not turn]
                self._forgotten += 1
        if self._turns and not self._turns[-1].is_kept:
            self._shorten_if_full(self._turns[-1])
        if self.tokens() > self.budget:
            raise BridgeError(
                ErrorCode.LIMIT_REACHED,
                "The task does not fit the model's context. Give a shorter one, or raise the "
                "context and BROWSERBRIDGE_MODEL_CONTEXT_TOKENS.",
            )
        return [*self._opening(), *(message for turn in self._turns for message in turn.messages)]

    def _shorten_if_full(self, turn: Turn) -> None:
        if turn.messages is not turn.brief and self.tokens() > self.budget:
            turn.messages, turn.tokens = turn.brief, _tokens_in(turn.brief)

    def _opening(self) -> list[Json]:
        note = (
            f"\n\n(Your first {self._forgotten} turns are no longer shown, but they ran. Check the "
            "page before you repeat anything.)"
        )
        return [
            {"role": "system", "content": self._instructions},
            {"role": "user", "content": self._goal + (note if self._forgotten else "")},
        ]


def _tokens_in(messages: list[Json]) -> int:
    return estimate_tokens(dump_json(_without_signatures(messages)))


def _without_signatures(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_signatures(value[name]) for name in value if name not in _SIGNATURES}
    return [_without_signatures(item) for item in value] if isinstance(value, list) else value


def _with_short_reasoning(said: Json) -> Json:
    if not (thought := said.get("reasoning_content")):
        return said
    return {**said, "reasoning_content": clip(str(thought), _BRIEF_THOUGHT_CHARS)}


def _tool_message(call: ToolCall, result: Json) -> Json:
    # As JSON, a page's text stays inside its string, and cannot pose as another field or turn.
    # Nor can it spell a chat template's markers, such as <|im_end|>.
    content = dump_json(result).replace("<|", "<\\u007c")
    return {"role": "tool", "tool_call_id": call.id, "content": content}


def _summary(result: Json) -> Json:
    error = result.get("error", {})
    outcome = {name: error[name] for name in ("code", "step") if name in error}
    return {"ok": result["ok"], **outcome, "note": "The rest was dropped to save room."}
