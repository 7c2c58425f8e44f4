"""Builds the call that was probably meant, for the error to show. It is never run."""

import re
from collections.abc import Callable
from typing import Any

from pydantic_core import ErrorDetails

from browserbridge_mcp.core.lenient.guesses import nearest
from browserbridge_mcp.core.lenient.placeholders import AS_SENT, REFUSED, Placeholder, one_of, shown
from browserbridge_mcp.core.lenient.schema import Json, is_number, is_ref, is_step
from browserbridge_mcp.core.lenient.spelling import strict_spelling
from browserbridge_mcp.core.lenient.step_correction import (
    as_batch,
    following_its_rule,
    with_action,
)
from browserbridge_shared import limits
from browserbridge_shared.json_text import dump_json

Problems = Callable[[Json], list[ErrorDetails]]

_WHOLE_CALL_CHARS = 400
_STEPS_SHOWN = 2
_ITEMS_SHOWN = 4
_NAME_CHARS = 30
# For one object, since each unknown name costs a search.
_MOST_GUESSES = 5
# The nearest number in range would be another tab or element.
_NEVER_ROUNDED = ("tabId", "nth")


def describe_correction(given: Any, schema: Json, problems_of: Problems) -> str:
    """`given` is in its strict spelling. A long batch is shown only where it has changed."""
    call = corrected(given, schema, problems_of)
    description = _described(call, given, schema)
    if lost := _left_out(given, call):
        names = ", ".join(name[:_NAME_CHARS] for name in lost[:_ITEMS_SHOWN])
        return f"The correction leaves out {names}, so it may do something else. {description}"
    return description


def _left_out(given: Any, call: Json) -> list[str]:
    """The fields whose values are nowhere in the corrected call, under any name."""
    sent, kept = _fields_in(given), _fields_in(call)
    kept_names = {name for name, _ in kept}
    moved = dump_json([field for field in kept if field not in sent]).lower()
    lost = (
        name
        for name, value in sent
        if name not in kept_names and dump_json(value).lower().strip('"[]') not in moved
    )
    return list(dict.fromkeys(lost))


def _fields_in(call: Any) -> list[tuple[str, Any]]:
    """Of the call and of its steps, without those that only hold others."""
    if isinstance(call, list):
        return [field for item in call[: limits.STEPS] for field in _fields_in(item)]
    if not isinstance(call, dict):
        return []
    return [
        field
        for name, value in call.items()
        for field in _fields_in(value) or [(name, value)]
        if field[1] not in ("", [], {}, None)
    ]


def _described(call: Json, given: Any, schema: Json) -> str:
    visible = shown(call, schema)
    whole = dump_json(visible)
    sent = given.get("steps") if isinstance(given, dict) else None
    if len(whole) <= _WHOLE_CALL_CHARS:
        return f"Corrected call: {whole}"
    if not (isinstance(sent, list) and len(sent) == len(call.get("steps", []))):
        return f"Corrected call: {dump_json(_shortened(visible))}"
    faulty = [index for index, step in enumerate(call["steps"]) if _differs(step, sent[index])]
    parts = [
        f"Corrected steps[{index}]: {dump_json(_shortened(visible['steps'][index]))}"
        for index in faulty[:_STEPS_SHOWN]
    ]
    if not faulty or _differs(call | {"steps": None}, given | {"steps": None}):
        parts.append(f"Corrected call: {dump_json(visible | {'steps': AS_SENT})}")
    return " ".join(parts)


def corrected(given: Any, schema: Json, problems_of: Problems) -> Json:
    """Names and shapes are mended first. Validation then finds the values that are wrong."""
    if "steps" in schema["properties"]:
        given = _with_steps(given, schema)
    call: Json = _reshaped(given if isinstance(given, dict) else {}, schema, "")
    for problem in problems_of(call):
        _mend_value(call, schema, problem)
    if call.get("dryRun"):
        call.pop("idempotencyKey", None)
    return call


def _with_steps(given: Any, schema: Json) -> Any:
    if isinstance(given, list):
        return {"steps": given}
    if not isinstance(given, dict):
        return given
    given = _renamed(given, schema)
    batch = as_batch(given, schema)
    if "steps" not in given:
        return batch
    # With one step, it is plain where a step's field belongs.
    steps = strict_spelling(given["steps"], schema["properties"]["steps"])
    strays = {name: given[name] for name in given if name not in batch}
    if steps and len(steps) == 1 and isinstance(steps[0], dict):
        steps = [steps[0] | {name: strays[name] for name in strays if name not in steps[0]}]
    return _hoisted(steps or [], schema) | batch | {"steps": steps}


def _hoisted(steps: list[Any], schema: Json) -> Json:
    """The batch's fields that stand in a step. Without `dryRun` or `tabId`, it would do more."""
    found: Json = {}
    for step in steps[: limits.STEPS]:
        for name in step.keys() & schema["properties"].keys() if isinstance(step, dict) else ():
            if name not in schema["properties"]["steps"]["items"]["properties"]:
                is_agreed = found.get(name, step[name]) == step[name]
                found[name] = step[name] if is_agreed else one_of(name, schema["properties"][name])
    return found


def _renamed(given: Json, schema: Json) -> Json:
    """A field that resembles none of the schema's keeps its name."""
    fields = schema["properties"]
    meant: dict[str, str] = {}
    for name in [name for name in given if name not in fields][:_MOST_GUESSES]:
        free = [one for one in fields if one not in given and one not in meant.values()]
        meant[name] = nearest(name, free) or name
    return {meant.get(name, name): given[name] for name in given}


def _reshaped(value: Any, schema: Json, name: str) -> Any:
    if isinstance(value, list) and "properties" in schema.get("items", {}):
        items = [_reshaped(item, schema["items"], name) for item in value[: limits.STEPS]]
        return items or one_of(name, schema)
    if "properties" not in schema:
        # Validation would report these for the whole object, and hide its other problems.
        is_wrong = value in REFUSED or (is_number(schema) and isinstance(value, bool))
        return one_of(name, schema) if is_wrong else value
    if is_step(schema):
        step = value if isinstance(value, dict) else {"action": value}
        value = with_action(_renamed(with_action(step), schema))
    elif isinstance(value, dict):
        value = _renamed(value, schema)
    else:
        return one_of(name, schema)
    fields = schema["properties"]
    value = strict_spelling({key: value[key] for key in value if key in fields}, schema)
    value = {key: _reshaped(value[key], fields[key], key) for key in value}
    if is_step(schema):
        return following_its_rule(value, schema)
    if "base64" in fields:
        return _as_one_file(value)
    missing = [key for key in schema.get("required", []) if key not in value]
    return value | {key: one_of(key, fields[key]) for key in missing}


def _as_one_file(file: Json) -> Json:
    if "id" in file:
        return {"id": file["id"]}
    return {"name": Placeholder("<name>"), "base64": Placeholder("<base64>")} | file


def _mend_value(call: Json, schema: Json, problem: ErrorDetails) -> None:
    holder: Any = None
    value: Any = call
    name = ""
    for key in problem["loc"]:
        holder, value = value, value[key]
        schema = schema["items"] if isinstance(key, int) else schema["properties"][key]
        name = key if isinstance(key, str) else name
    if holder is None or isinstance(value, Placeholder) or is_step(schema):
        return
    if "base64" in schema.get("properties", {}):
        holder[key] = value | {"base64": Placeholder("<base64>")}
    elif isinstance(key, int):
        holder[key] = _guess(value, schema, name) or one_of("value", schema)
    else:
        guess = _guess(value, schema, name)
        holder[key] = one_of(name, schema) if guess is None else guess


def _guess(value: Any, schema: Json, name: str) -> Any:
    is_a_number = type(value) in (int, float) and abs(value) < 2**53
    if "enum" in schema:
        return nearest(value, schema["enum"])
    if is_ref(schema):
        found = re.fullmatch(r"\W*[eE]([0-9]{1,15})\W*", str(value)[:40])
        return f"e{found[1]}" if found else None
    if schema.get("type") == "string" and is_a_number:
        return str(value)
    if schema.get("type") == "integer" and is_a_number and name not in _NEVER_ROUNDED:
        return min(max(round(value), schema.get("minimum", 0)), schema.get("maximum", 2**53))
    return None


def _differs(first: Any, second: Any) -> bool:
    """Unlike `!=`, it tells true from 1."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() != second.keys() or any(_differs(first[k], second[k]) for k in first)
    return type(first) is not type(second) or bool(first != second)


def _shortened(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _shortened(one) for name, one in value.items()}
    if isinstance(value, list):
        rest = [Placeholder("<and so on>")] if len(value) > _ITEMS_SHOWN else []
        return [*map(_shortened, value[:_ITEMS_SHOWN]), *rest]
    return value
