"""Rewrites a call into its one strict spelling. What is not certain is left to be refused."""

import re
from contextlib import suppress
from typing import Any

from browserbridge_mcp.core.lenient.schema import Json, is_number, is_ref, is_step
from browserbridge_mcp.core.lenient.step_spelling import bare_ref, strict_step
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.json_text import parse_json

# Gemini CLI adds it to every tool, for its own scheduler, and forwards it.
_CLIENTS_OWN = "wait_for_previous"
# What names the field in a pair that is written as an object.
PAIR_NAMES = ("label", "ref", "name", "text", "field")
_FILE_ID = re.compile(r"[df][0-9a-f]{8,}")


def strict_spelling(given: Any, schema: Json) -> Any:
    kind = schema.get("type")
    if "base64" in schema.get("properties", {}):
        given = _as_file(given)
    if isinstance(given, str):
        given = bare_ref(given) if is_ref(schema) else _parsed(given, schema)
    if kind == "array" and given is not None:
        return [strict_spelling(item, schema["items"]) for item in _as_list(given, schema)]
    if isinstance(given, dict) and "properties" in schema:
        return _strict_object(given, schema)
    return given


def _parsed(text: str, schema: Json) -> Any:
    """JSON where no text is expected. A lone text for a list of texts stays, as 1.50 must."""
    if schema.get("type") in ("string", None):
        return text
    with suppress(BridgeError):
        value = parse_json(text)
        if schema.get("items", {}).get("type") != "string":
            return value
        # `[1]` may well be an option's label.
        if isinstance(value, list) and value and all(isinstance(item, str) for item in value):
            return value
    return text


def _as_file(given: Any) -> Any:
    """Results call a file's id `fileId`."""
    if isinstance(given, str) and _FILE_ID.fullmatch(given):
        return {"id": given}
    if isinstance(given, dict) and "fileId" in given and not given.get("id"):
        return {key: given[key] for key in given if key != "fileId"} | {"id": given["fileId"]}
    return given


def _as_list(given: Any, schema: Json) -> list[Any]:
    if schema["items"].get("type") != "array":
        return given if isinstance(given, list) else [given]
    if isinstance(given, list):
        return [_pair_of(item) for item in given]
    # {"label": "Name", "value": "Ada"} could be one field or two.
    if isinstance(given, dict) and not ("value" in given and given.keys() & PAIR_NAMES):
        return [_pair(label, value) for label, value in given.items()]
    return [given]


def _pair_of(item: Any) -> Any:
    if isinstance(item, dict) and item.keys() in ({"label", "value"}, {"ref", "value"}):
        return _pair(item.get("label", item.get("ref")), item["value"])
    return item


def _pair(label: Any, value: Any) -> list[Any]:
    return [label, *value] if isinstance(value, list) else [label, value]


def _strict_object(given: Json, schema: Json) -> Json:
    fields, required = schema["properties"], schema.get("required", [])
    strict, empty = {}, {}
    for name, value in given.items():
        if name not in fields:
            if name != _CLIENTS_OWN:
                strict[name] = value
            continue
        if value != "":
            value = strict_spelling(value, fields[name])
        if name not in required and _is_empty(value, fields[name]):
            empty[name] = value
        # Some clients send null for every optional argument.
        elif value is not None:
            strict[name] = value
    if is_step(schema):
        return strict_step(strict, empty, schema)
    kept = (name for name in empty if _has_meaning(name, empty[name], fields[name], strict))
    return strict | {name: empty[name] for name in kept}


def _is_empty(value: Any, schema: Json) -> bool:
    """For a text, 0 and false are values. Without them, a step could reach further than meant."""
    if isinstance(value, bool):
        return not value and schema.get("type") == "boolean"
    return value in ("", []) or (value == 0 and is_number(schema))


def _has_meaning(name: str, empty: Any, schema: Json, others: Json) -> bool:
    """Whether an empty value differs from leaving its field out."""
    if empty is False:
        return bool(schema.get("default"))
    if empty == 0:
        # No tab has the number 0.
        return name != "tabId" and schema.get("minimum", 0) <= 0
    # A file can be empty.
    return name == "base64" and "id" not in others
