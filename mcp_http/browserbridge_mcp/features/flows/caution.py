"""Finds what puts a flow in doubt though its checks held: new messages, and work left undone."""

import re
from fnmatch import fnmatchcase

from browserbridge_mcp.features.flows.flow import Flow, is_check
from browserbridge_shared.results import Effects

# A draft has these marks where a text was cut or masked.
_WILDCARD = re.compile(r"\*|…|\[secret\]")


def known_messages(flow: Flow) -> list[str]:
    """The messages that the flow lists, and the texts that it waits to see."""
    checks = [one.step for one in flow.steps if is_check(one.step) and one.step.state != "hidden"]
    awaited = [text for step in checks for text in (step.text, step.name, step.value) if text]
    return [*flow.messages, *awaited]


def cautions(known: list[str], effects: Effects) -> list[str]:
    dialogs = [dialog.message for dialog in effects.dialogs if dialog.message]
    said = dict.fromkeys([*effects.messages, *effects.toasts, *dialogs])
    new = [text for text in said if not any(_matches(text, pattern) for pattern in known)]
    return [
        *(f'the page said "{text}", which the flow does not list under messages' for text in new),
        *(f"not sent: {write}" for write in effects.unsent),
        # The last line of `pending` is advice.
        *(f"not over when the flow ended: {work}" for work in effects.pending[:-1]),
    ]


def _matches(text: str, pattern: str) -> bool:
    """The whole text must match, since "Nothing was saved" also contains "saved"."""
    parts = [re.sub(r"[?[]", r"[\g<0>]", part) for part in _WILDCARD.split(_plain(pattern))]
    return fnmatchcase(_plain(text), "*".join(parts))


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".!。")
