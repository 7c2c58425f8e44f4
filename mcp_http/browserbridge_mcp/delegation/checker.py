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

_MOST_PROBLEMS = 2000
_MESSAGE_END = 200


def _causes(errors: Iterable[ValidationError]) -> Iterator[ValidationError]:
    """Where only one choice has the value's type, as in "a list or null", that choice's faults."""
    for error in errors:
        faults = [
            (fault.relative_schema_path[0], fault)
            for fault in error.context or []
            if fault.relative_schema_path
        ]
        others = {choice for choice, f in faults if f.validator == "type" and not f.relative_path}
        if len({choice for choice, _ in faults} - others) == 1:
            yield from _causes(fault for choice, fault in faults if choice not in others)
        else:
            yield error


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
        for error in islice(_causes(validator.iter_errors(value)), _MOST_PROBLEMS)
    ]


if __name__ == "__main__":
    request = json.load(sys.stdin)
    # This timer needs no turn in the interpreter, and holds even if the server has died.
    faulthandler.dump_traceback_later(request["seconds"], exit=True)
    json.dump(_problems(request["schema"], request["value"]), sys.stdout)
