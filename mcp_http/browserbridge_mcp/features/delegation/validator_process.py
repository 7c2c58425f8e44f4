"""A program that checks one value against one JSON Schema, from standard input.

A caller's `pattern` or `$ref` can take for ever, and only a process can be stopped in mid-match.
"""

import faulthandler
import json
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.validators import validator_for
from referencing import Registry

_MAX_PROBLEMS = 2000
_MESSAGE_END = 200


def _causes(errors: Iterable[ValidationError]) -> Iterator[ValidationError]:
    """Where only one choice has the value's type, as in "a list or null", that choice's faults."""
    for error in errors:
        choices: dict[object, list[ValidationError]] = {}
        for fault in error.context or []:
            choices.setdefault(next(iter(fault.relative_schema_path), None), []).append(fault)
        near = [faults for faults in choices.values() if not any(map(_is_other_type, faults))]
        if len(near) == 1:
            yield from _causes(near[0])
        else:
            yield error


def _is_other_type(fault: ValidationError) -> bool:
    return fault.validator == "type" and not fault.relative_path


def _problems(schema: dict[str, Any], value: Any) -> list[dict[str, Any]]:
    kind = validator_for(schema, Draft202012Validator)
    # With a registry of its own, it fetches nothing.
    validator = kind(schema, registry=Registry(), format_checker=kind.FORMAT_CHECKER)
    return [
        {
            "path": list(error.absolute_path),
            "keyword": str(error.validator),
            "is_null": error.instance is None,
            # Its start quotes the value, which can be long.
            "message": error.message[-_MESSAGE_END:],
        }
        for error in islice(_causes(validator.iter_errors(value)), _MAX_PROBLEMS)
    ]


if __name__ == "__main__":
    request = json.load(sys.stdin)
    # This timer needs no turn in the interpreter, and holds even if the server has died.
    faulthandler.dump_traceback_later(request["seconds"], exit=True)
    json.dump(_problems(request["schema"], request["value"]), sys.stdout)
