"""Summarizes a call as one line of a task's steps. It is stored, so it has no typed value."""

import re
from typing import Any

from browserbridge_mcp.core.text_size import clip

_LINE = 200
_NAME = 40
_WARNING_EFFECTS = {
    "noEffect": "no effect seen",
    "failedRequests": "a request failed",
    "unsent": "a write was stopped",
}
_SITE = re.compile(r"https?://(?:[^/?#]*@)?([^/?#]*)", re.IGNORECASE)


def describe_call(name: str, arguments: dict[str, Any]) -> str:
    steps = arguments.get("steps")
    if name == "act" and isinstance(steps, list):
        described = ", ".join(_describe_step(step) for step in steps if isinstance(step, dict))
        return clip(f"act: {described}", _LINE)
    details = _texts(arguments, "mode", "topic", "role", "ref")
    marks = [f"({mark})" for mark in ("query", "regex", "file", "cursor") if arguments.get(mark)]
    return " ".join([name, *details, *marks])


def describe_outcome(result: dict[str, Any]) -> str:
    if result["ok"]:
        effects = result["data"].get("effects")
        seen = effects if isinstance(effects, dict) else {}
        warnings = [words for name, words in _WARNING_EFFECTS.items() if seen.get(name)]
        dry_run = ["dry run"] if "wouldSend" in result["data"] else []
        return ", ".join(["ok", *dry_run, *warnings])
    error = result["error"]
    return clip(error["code"], _NAME) + (f" at step {error['step']}" if "step" in error else "")


def _describe_step(step: dict[str, Any]) -> str:
    fields = step.get("fields")
    pairs = [pair for pair in fields if isinstance(pair, list)] if isinstance(fields, list) else []
    # Other browser tools call the value `text`, and so, by mistake, do models.
    is_typed = step.get("action") in ("fill", "type") and step.get("value") is None
    targets = ("label", "name") if is_typed else ("label", "text", "name")
    names = _texts(step, *targets) + [clip(str(p[0]), _NAME) for p in pairs if p]
    site = _SITE.match(str(step.get("url")))
    words = [*_texts(step, "action", "ref", "role"), *(f'"{name}"' for name in names)]
    return " ".join([*words, site[1]] if site else words)


def _texts(source: dict[str, Any], *names: str) -> list[str]:
    return [clip(source[name], _NAME) for name in names if isinstance(source.get(name), str)]
