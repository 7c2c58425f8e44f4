"""Repairs a model's tool call when its intent is clear. The tool still validates the result."""

from contextlib import suppress
from typing import Any

from browserbridge_mcp.core.results import Json
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.json_text import parse_json

_BATCH_ARGUMENTS = ("browserInstanceId", "tabId", "idempotencyKey", "dryRun", "maxTokens")


def repair_call(name: str, arguments: Json, schemas: dict[str, Json]) -> tuple[str, Json]:
    """`schemas` has the input schema of each tool that the model is offered."""
    if "act" in schemas and name in _actions_of(schemas["act"]):
        name, arguments = "act", {"action": name, **arguments}
    if name == "act" and "action" in arguments and "steps" not in arguments:
        batch = {key: arguments[key] for key in arguments if key in _BATCH_ARGUMENTS}
        step = {key: arguments[key] for key in arguments if key not in batch}
        arguments = {**batch, "steps": [step]}
    if name not in schemas:
        return name, arguments
    # Not within a step, where an empty value clears a field.
    given = {key: value for key, value in arguments.items() if value != ""}
    return name, _coerce(given, schemas[name])


def _actions_of(act: Json) -> list[str]:
    return list(act["properties"]["steps"]["items"]["properties"]["action"]["enum"])


def _coerce(value: Any, schema: Json) -> Any:
    kind = schema.get("type")
    if isinstance(value, str) and kind not in ("string", None) and not _holds_texts(schema):
        with suppress(BridgeError):
            value = parse_json(value)
    if kind == "object" and isinstance(value, dict):
        return {key: _coerce(value[key], schema["properties"].get(key, {})) for key in value}
    if kind != "array" or value is None:
        return value
    # Pairs, written as labels with their values. With a `value`, it may be one pair instead.
    if isinstance(value, dict) and schema["items"]["type"] == "array" and "value" not in value:
        value = [list(pair) for pair in value.items()]
    items = value if isinstance(value, list) else [value]
    return [_coerce(item, schema["items"]) for item in items]


def _holds_texts(schema: Json) -> bool:
    """A lone string for a list of strings is never parsed, or 1.50 would become 1.5."""
    return bool(schema.get("items", {}).get("type") == "string")
