"""Checks a HAR file against the published schema of HAR 1.2."""

import json
from pathlib import Path
from typing import Any

from jsonschema import Draft6Validator
from referencing import Registry, Resource

SCHEMAS = Path(__file__).parents[2] / "clients/extension/node_modules/har-schema/lib"


def entries_of(har: dict[str, Any]) -> list[dict[str, Any]]:
    """Raises if it is not valid."""
    schemas = {path.name: json.loads(path.read_text()) for path in SCHEMAS.glob("*.json")}
    resources = [(name, Resource.from_contents(schema)) for name, schema in schemas.items()]
    Draft6Validator(schemas["har.json"], registry=Registry().with_resources(resources)).validate(
        har
    )
    return list(har["log"]["entries"])
