"""Refuses an unknown field in a flow, and suggests what to write instead."""

from collections.abc import Sequence
from difflib import get_close_matches

from browserbridge_mcp.features.flows.yaml_reader import FlowError, Node
from browserbridge_shared.steps import STEP_RULES

_FOR_AN_ADDRESS = ("url", "baseurl", "base_url", "base", "site", "start")
_FOR_A_SELECTOR = ("selector", "css", "xpath", "id", "testid", "locator", "target")


def refuse_unknown(entries: dict[str, Node], known: Sequence[str]) -> None:
    for name, node in entries.items():
        if name not in known:
            hint = _hint(name, node, entries, known)
            raise FlowError(node.line, f"Unknown field {name[:40]}. {hint}")


def _hint(name: str, node: Node, entries: dict[str, Node], known: Sequence[str]) -> str:
    if "steps" in known:
        if name.lower() in _FOR_AN_ADDRESS:
            return (
                "Name the site as origin: https://app.example, and open a page with the step "
                "{action: navigate, url: /login}."
            )
        if "action" in entries:
            return "If this is a step, start it with a - and a space."
    elif "action" not in entries and (name in STEP_RULES or len(entries) == 1):
        return "A step names its action in a field, as in {action: click, text: Save}."
    elif node.value == "":
        return "If it is a part of the value before its comma, put that value in quotes."
    elif name.lower() in _FOR_A_SELECTOR:
        return "A target is what a person sees: give label, text, or role and name."
    close = get_close_matches(name, known, n=1, cutoff=0.7)
    return f"Did you mean {close[0]}?" if close else f"The fields are {', '.join(known)}."
