"""The caller's JSON Schema: whether it is one, and what in a value does not fit it."""

import asyncio
import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from browserbridge_mcp.core.text_size import clip
from browserbridge_mcp.features.delegation.merging import without_entry
from browserbridge_shared.errors import BridgeError, ErrorCode

CHECK_SECONDS: float = 5
SCHEMA_CHARS = 20_000
# The keywords that a value fails by having too little.
LACKS = {"required", "dependentRequired", "minItems", "minProperties", "contains", "minContains"}

_WHOLE_VALUE_KEYWORDS = {*LACKS, "anyOf", "oneOf"}
_START_SECONDS = 30
# -P keeps the checker's own folder, and the working one, off its import path.
_CHECKER = [sys.executable, "-P", str(Path(__file__).with_name("validator_process.py"))]


@dataclass(frozen=True)
class Problem:
    path: list[str | int]
    keyword: str
    is_null: bool
    message: str

    @property
    def is_in_a_list(self) -> bool:
        return any(isinstance(part, int) for part in self.path)

    def __str__(self) -> str:
        return f"{clip('.'.join(map(str, ['$', *self.path])), 100)}: {self.message}"


def check_schema(schema: dict[str, Any]) -> None:
    if len(json.dumps(schema)) > SCHEMA_CHARS:
        raise _invalid(f"is longer than {SCHEMA_CHARS} characters")
    if not isinstance(schema.get("$schema", ""), str):
        raise _invalid("has a $schema that is not a string")
    try:
        validator_for(schema, Draft202012Validator).check_schema(schema)
    except SchemaError as error:
        raise _invalid(f"is not valid at {error.json_path}: {clip(error.message, 200)}") from None
    except (RecursionError, OverflowError, ValueError):
        raise _invalid("is too deep, or has a pattern or an address that cannot be read") from None
    for reference in _references_in(schema):
        if not (reference.startswith("#") and _resolves(schema, reference)):
            raise _invalid(f"refers to {clip(reference, 100)}, which is not within it")


async def problems_of(schema: dict[str, Any], value: Any) -> list[Problem]:
    request = json.dumps({"schema": schema, "value": value, "seconds": CHECK_SECONDS}).encode()
    try:
        done = await asyncio.to_thread(
            subprocess.run,
            _CHECKER,
            input=request,
            capture_output=True,
            check=True,
            timeout=_START_SECONDS + CHECK_SECONDS,
        )
    except subprocess.SubprocessError:
        raise _invalid(
            f"could not be applied in {CHECK_SECONDS:g} s. Simplify its patterns and references"
        ) from None
    return [Problem(**problem) for problem in json.loads(done.stdout)]


async def check_whole(schema: dict[str, Any], value: Any) -> tuple[Any, list[Problem]]:
    """A null where the schema allows none stands for a field that is absent, and is taken out."""
    problems = await problems_of(schema, value)
    nulls = {tuple(p.path) for p in problems if p.is_null and p.path and not p.is_in_a_list}
    for path in nulls:
        value = without_entry(value, list(path))
    return value, await problems_of(schema, value) if nulls else problems


async def check_part(schema: dict[str, Any], value: Any) -> tuple[Any, list[Problem]]:
    """What one part of a page lacks, another may have. Each item of a list must be whole."""
    return value, [
        problem
        for problem in await problems_of(schema, value)
        if problem.is_in_a_list or not (problem.is_null or problem.keyword in _WHOLE_VALUE_KEYWORDS)
    ]


def _references_in(node: Any) -> Iterator[str]:
    if isinstance(node, dict):
        yield from (node[key] for key in ("$ref", "$dynamicRef") if isinstance(node.get(key), str))
        node = list(node.values())
    for child in node if isinstance(node, list) else []:
        yield from _references_in(child)


def _resolves(schema: dict[str, Any], reference: str) -> bool:
    try:
        Registry().resolver_with_root(DRAFT202012.create_resource(schema)).lookup(reference)
    except (Unresolvable, ValueError, TypeError, AttributeError):
        return False
    return True


def _invalid(fault: str) -> BridgeError:
    return BridgeError(ErrorCode.INVALID_TOOL_INPUT, f"schema {fault}.")
