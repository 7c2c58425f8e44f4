"""What a corrected call shows in place of a value that is missing, long, or may be a secret."""

import re
from typing import Any

from browserbridge_mcp.core.lenient.schema import Json, is_number, is_ref
from browserbridge_mcp.core.lenient.step_spelling import action_of
from browserbridge_shared.secret_words import SHAPES, is_card_number


class Placeholder(str):
    """A text in angle brackets, which the agent has to replace."""


AS_SENT = Placeholder("<as sent>")
YOUR_VALUE = Placeholder("<your value>")
# A model may send a corrected call back as it stands, and these would be typed into the page.
REFUSED = (AS_SENT, YOUR_VALUE)

_LONGEST_TEXT = 60
_MOST_CHOICES = 6
_TEXT = {"type": "string"}
# Only these texts are shown, which name things. Any text that is typed could be a password.
_NAMING_FIELDS = {
    *("label", "text", "role", "name", "within", "to", "next", "url", "key", "query"),
    *("browserInstanceId", "runId", "id", "file", "cursor", "charset", "mimeType"),
    *("idempotencyKey", "locale", "regex"),
}
# An address can hold a secret in its query, its fragment, its user or a long part of its path.
_PLAIN_URL = re.compile(r"(?:https?://[\w.:-]+)?(?:/(?:[a-z._-]{0,20}|[0-9]{1,4}))*")
_NAMED_KEY = re.compile(
    r"(?:(?:Alt|Control|ControlOrMeta|Meta|Shift)\+)+\w{1,10}"
    r"|Enter|Tab|Escape|Backspace|Delete|Home|End|Arrow\w{2,5}|Page\w{2,4}"
)


def one_of(name: str, schema: Json) -> Any:
    """The placeholder for a field, in the field's own shape."""
    if name == "fields":
        return [[Placeholder("<label>"), YOUR_VALUE]]
    if name == "value":
        return YOUR_VALUE
    if "items" in schema:
        return [one_of(name.removesuffix("s"), schema["items"])]
    if "properties" in schema:
        fields = schema["properties"]
        return {key: one_of(key, fields[key]) for key in schema.get("required", ["id"])}
    if 0 < len(schema.get("enum", [])) <= _MOST_CHOICES:
        return Placeholder(f"<{'|'.join(schema['enum'])}>")
    if is_ref(schema):
        return Placeholder("<a ref such as e12>")
    kinds = {"boolean": "true|false", "integer": "number", "number": "number", "object": "object"}
    return Placeholder(f"<{kinds.get(schema.get('type', ''), name)}>")


def shown(value: Any, schema: Json, name: str = "") -> Any:
    """The value, with `AS_SENT` for each part that must not be repeated."""
    if isinstance(value, Placeholder | bool):
        return value
    if isinstance(value, dict) and "properties" in schema:
        # `text` names a target only where it cannot be what is typed.
        action = action_of(value)
        typed = {"text"} if action in (None, "fill", "type", "press") else set()
        return {
            key: shown(one, schema["properties"][key], "" if key in typed else key)
            for key, one in value.items()
        }
    if isinstance(value, list) and "items" in schema:
        if name == "fields":
            return [_shown_pair(row) for row in value]
        return [shown(item, schema["items"], name) for item in value]
    if is_number(schema):
        is_plain = isinstance(value, int | float) and abs(value) < 2**53
    elif is_ref(schema):
        is_plain = bool(re.search(schema["pattern"], str(value)))
    else:
        is_plain = value in schema.get("enum", []) or _may_repeat(name, value)
    return value if is_plain else AS_SENT


def _shown_pair(row: Any) -> Any:
    if not isinstance(row, list):
        return shown(row, _TEXT)
    return [shown(one, _TEXT, "" if place else "label") for place, one in enumerate(row)]


def _may_repeat(name: str, value: Any) -> bool:
    if value == "":
        return True
    if name not in _NAMING_FIELDS or not isinstance(value, str) or len(value) > _LONGEST_TEXT:
        return False
    if is_card_number(value) or any(shape.search(value) for shape in SHAPES):
        return False
    pattern = {"url": _PLAIN_URL, "key": _NAMED_KEY}.get(name)
    return pattern is None or bool(pattern.fullmatch(value))
