"""Writes an agent's steps as a flow file, with a comment wherever a person has to decide."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any

import yaml

from browserbridge_mcp.features.flows.flow import is_check
from browserbridge_shared import limits
from browserbridge_shared.json_text import dump_json
from browserbridge_shared.steps import OPENS_A_PAGE
from browserbridge_shared.trail import SecretField, TrailStep

_HIDDEN_PART = re.compile(r"[=/]…|\[secret\]")
_MESSAGES = "# What the page said on the way. Write * for a part that varies.\nmessages:"
_NO_CHECK = "Add what must be true at the end, or the flow is refused. For example:"


@dataclass
class Draft:
    origin: str | None = None
    # A step as it is written, or a note.
    items: list[dict[str, Any] | str] = field(default_factory=list)
    variables: dict[tuple[str, str], str] = field(default_factory=dict)
    messages: list[str] = field(default_factory=list)

    @property
    def steps(self) -> list[dict[str, Any]]:
        return [item for item in self.items if isinstance(item, dict)]

    @property
    def notes(self) -> list[str]:
        return [item for item in self.items if isinstance(item, str)]

    def text(self) -> str:
        lines = [_dump({"origin": self.origin})] if self.origin else []
        if self.messages:
            lines += [_MESSAGES, *(f"  - {_quoted(message)}" for message in self.messages)]
        lines.append("steps:")
        for item in self.items:
            if isinstance(item, dict):
                lines.append(f"  - {_dump(item, inline=True)}")
            else:
                lines.append(f"  # TODO: {' '.join(item.split())}")
        return "\n".join(lines) + "\n"


def draft_of(trail: list[TrailStep]) -> Draft:
    secret_origins = [entry.secret.origin for entry in trail if entry.secret]
    draft = Draft(secret_origins[0] if secret_origins else None)
    draft.messages = list(dict.fromkeys(text for entry in trail for text in entry.messages or []))
    tab_id: object = "none yet"
    for entry in trail:
        if entry.step is None:
            draft.items.append(entry.note or "A step is left out here.")
            continue
        if entry.tab_id != tab_id:
            _enter_tab(draft, entry)
        tab_id = entry.tab_id
        if entry.note:
            draft.items.append(entry.note)
        step = entry.step.to_wire()
        if "arguments" in step:
            # YAML would spell some numbers and texts in a way that a flow reads as the other.
            step["arguments"] = dump_json(step["arguments"])
        if entry.secret:
            step["valueEnv"] = _variable(draft, entry.secret)
        _add(draft, step)
    if not any(entry.step and is_check(entry.step) for entry in trail):
        draft.items.append(f"{_NO_CHECK} {{action: expect, text: Saved}}")
    if len(draft.steps) > limits.STEPS:
        draft.items.append(f"A flow may have at most {limits.STEPS} steps. Split this one.")
    return draft


def _enter_tab(draft: Draft, entry: TrailStep) -> None:
    """A flow starts at an address, and cannot name a tab."""
    if entry.step and entry.step.action in OPENS_A_PAGE:
        return
    if not entry.url and entry.step and entry.step.action == "viewport":
        return
    if not entry.url:
        draft.items.append("Add a navigate step here: the page of the next step is not known.")
        return
    is_first = not draft.steps
    if not is_first:
        draft.items.append("The agent changed tabs here. The flow opens that page anew.")
    _add(draft, {"action": "navigate" if is_first else "open_tab", "url": entry.url})


def _add(draft: Draft, step: dict[str, Any]) -> None:
    if _HIDDEN_PART.search(str(step)):
        draft.items.append("A secret was taken out of the next step. Correct it.")
    if draft.origin is None and step["action"] in OPENS_A_PAGE:
        draft.origin = "/".join(re.split(r"[/?#]", step["url"])[:3])
    draft.items.append(step)


def _variable(draft: Draft, secret: SecretField) -> str:
    if secret.origin != draft.origin:
        draft.items.append("The next secret is for another origin. Give it a flow of its own.")
    key = (secret.origin, secret.field)
    if key not in draft.variables:
        letters = unicodedata.normalize("NFKD", secret.field).encode("ascii", "ignore").decode()
        words = "_".join(re.findall(r"[A-Z0-9]+", letters.upper()))[:40] or "SECRET"
        # The page chose the label, and must not choose among the variables that are already set.
        name = f"FLOW_{words}"
        is_taken = name in draft.variables.values()
        draft.variables[key] = f"{name}_{len(draft.variables) + 1}" if is_taken else name
    return draft.variables[key]


class _Dumper(yaml.SafeDumper):
    """Keeps each step on one line."""

    def represent_str(self, data: str) -> yaml.ScalarNode:
        style = None if data.isprintable() else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)


def _quoted(text: str) -> str:
    """A page's text may hold anything that a flow refuses without quotes."""
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=10**7).strip()


def _dump(value: dict[str, Any], inline: bool = False) -> str:
    return yaml.dump(
        value,
        Dumper=_Dumper,
        default_flow_style=inline,
        allow_unicode=True,
        sort_keys=False,
        width=10**7,
    ).strip()
