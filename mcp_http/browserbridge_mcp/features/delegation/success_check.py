"""Checks the model's claim of success against what the browser reported during the task."""

from browserbridge_mcp.core.results import Json
from browserbridge_mcp.features.delegation.step_summary import describe_outcome


class SuccessCheck:
    def __init__(self, may_act: bool) -> None:
        self._may_act = may_act
        self._has_seen = False
        self._has_tried = False
        self._has_acted = False
        self._last_action = "ok"
        self._has_unchecked_failure = False

    def note(self, name: str, result: Json) -> None:
        if name == "act":
            # A step can fail after it has had an effect.
            effects = result.get("data", {}).get("effects")
            self._has_acted |= bool(result["ok"] or result["error"].get("step") or effects)
            self._has_tried = True
            self._last_action = describe_outcome(result)
            self._has_unchecked_failure = not result["ok"]
        elif name == "observe" and result["ok"]:
            self._has_unchecked_failure = False
        self._has_seen |= result["ok"] or self._has_acted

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
        return "" if self._last_action == "ok" else f"The last action gave: {self._last_action}."
