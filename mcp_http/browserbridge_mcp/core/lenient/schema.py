"""A model's JSON Schema in the form that this package reads: inlined, and without null."""

from functools import cache
from typing import Any

from pydantic import BaseModel

Json = dict[str, Any]


@cache
def schema_of(model: type[BaseModel]) -> Json:
    schema = model.model_json_schema()
    return _inlined(schema, schema.get("$defs", {}))


def _inlined(node: Json, definitions: Json) -> Json:
    if "$ref" in node:
        return _inlined(definitions[node["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in node:
        # Only `X | None` is portable, so any other union fails here, at the start.
        (option,) = (option for option in node["anyOf"] if option != {"type": "null"})
        return _inlined(option, definitions)
    inlined = dict(node)
    if "items" in node:
        inlined["items"] = _inlined(node["items"], definitions)
    if "properties" in node:
        inlined["properties"] = {
            name: _inlined(child, definitions) for name, child in node["properties"].items()
        }
    return inlined


def is_step(schema: Json) -> bool:
    return "action" in schema.get("properties", {})


def is_ref(schema: Json) -> bool:
    return str(schema.get("pattern")).startswith("^e")


def is_number(schema: Json) -> bool:
    return schema.get("type") in ("integer", "number")
