"""Calls as a model writes them with OpenAI's Responses API, which has it fill every field."""

from typing import Any

Json = dict[str, Any]

_EMPTY = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": []}


def padded(given: Any, schema: Json) -> Any:
    """`schema` is the one that the model is shown."""
    if isinstance(given, list):
        return [padded(item, schema["items"]) for item in given]
    if "properties" not in schema:
        return given
    return {
        name: padded(given[name], field) if name in given else _EMPTY[field["type"]]
        for name, field in schema["properties"].items()
    }
