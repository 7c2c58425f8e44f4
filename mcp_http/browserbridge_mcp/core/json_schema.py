"""A tool's JSON Schema, in the small subset that every model's API takes.

Bounds and patterns are left out to save tokens: breaking one gets an error that names it.
"""

from typing import Any

from browserbridge_mcp.core.arguments import Arguments

_KEPT = ("type", "enum", "required")


def portable_schema(model: type[Arguments]) -> dict[str, Any]:
    schema = model.model_json_schema()
    return _simplify(schema, schema.get("$defs", {}))


def _simplify(node: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "$ref" in node:
        return _simplify(definitions[node["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in node:
        # Only `X | None` is portable, so any other union fails here, at the start.
        (option,) = (option for option in node["anyOf"] if option != {"type": "null"})
        return _simplify(option, definitions)
    simple = {keyword: node[keyword] for keyword in _KEPT if keyword in node}
    if "items" in node:
        simple["items"] = _simplify(node["items"], definitions)
    if "properties" in node:
        simple["properties"] = {
            name: _simplify(child, definitions) for name, child in node["properties"].items()
        }
    return simple
