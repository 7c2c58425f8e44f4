"""Checks the model's claim of success against what the browser reported during the task."""

from browserbridge_mcp.core.results import Json
from browserbridge_mcp.core.text_size import clip
from browserbridge_mcp.features.delegation.step_summary import describe_outcome
from browserbridge_shared.steps import STEP_RULES

_MAX_QUOTED = 3
_QUOTE_CHARS = 200
_READS = [action for action, rule in STEP_RULES.items() if rule.level == "read"]


class SuccessCheck:
    def __init__(self, may_act: bool) -> None:
        self._may_act = may_act
        self._has_seen = False
        self._has_tried = False
        self._has_acted = False
        self._last_action = "ok"
        self._has_unchecked_failure = False
        self._pending: list[str] = []
        # Since the last step that gave input, including what came late.
        self._messages: list[str] = []
        self._has_failed_request = False

    def note(self, name: str, arguments: Json, result: Json) -> None:
        effects = result.get("data", {}).get("effects")
        if name == "act":
            # A step can fail after it has had an effect.
            error = result.get("error", {})
            has_run = bool(result["ok"] or error.get("step") or error.get("changed") or effects)
            if has_run and _gives_input(arguments):
                self._messages, self._has_failed_request = [], False
            self._has_acted |= has_run
            self._has_tried = True
            self._last_action = describe_outcome(result)
            self._has_unchecked_failure = not result["ok"]
        elif name == "observe" and result["ok"]:
            self._has_unchecked_failure = False
        self._has_seen |= result["ok"] or self._has_acted
        if effects is not None or (name in ("act", "observe") and result["ok"]):
            self._note_effects(effects or {})

    def _note_effects(self, effects: Json) -> None:
        # Its last line is advice.
        self._pending = effects.get("pending", [])[:-1]
        dialogs = [dialog.get("message") for dialog in effects.get("dialogs", [])]
        said = [*dialogs, *effects.get("toasts", []), *effects.get("messages", [])]
        self._messages += filter(None, said)
        self._has_failed_request |= bool(effects.get("failedRequests"))

    def objection(self) -> str:
        """Why the task cannot have succeeded yet."""
        if self._has_unchecked_failure:
            return "The last action failed, and the page was not observed since."
        if self._has_tried and not self._has_acted:
            return "Every action failed."
        return "" if self._has_seen else "Nothing was read from the browser."

    def caution(self) -> str:
        """Why a success is in doubt."""
        if self._may_act and not self._has_tried:
            return "No action was taken."
        if self._pending:
            return f"The page had not finished: {_quoted(self._pending)}."
        if self._last_action != "ok":
            return f"The last action gave: {self._last_action}."
        return "A request failed after the last action." if self._has_failed_request else ""

    def last_words(self) -> str:
        """The page's answer may be good news or bad, so the caller gets it to judge."""
        if not self._messages:
            return ""
        return f"After the last action, the page said: {_quoted(self._messages)}."


def _gives_input(arguments: Json) -> bool:
    steps = arguments.get("steps", [])
    return not all(
        isinstance(step, dict) and step.get("action") in _READS and not step.get("next")
        for step in steps
    )


def _quoted(texts: list[str]) -> str:
    last = list(dict.fromkeys(texts))[-_MAX_QUOTED:]
    return ", ".join(f'"{clip(text, _QUOTE_CHARS)}"' for text in last)
