"""A program that checks one value against one JSON Schema, from standard input.

A caller's `pattern` or `$ref` can take for ever, and only a process can be stopped in mid-match.
"""

import faulthandler
import json
import sys
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.validators import validator_for
from referencing import Registry

_MOST_PROBLEMS = 2000
_MESSAGE_END = 200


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
        for error in islice(validator.iter_errors(value), _MOST_PROBLEMS)
    ]


if __name__ == "__main__":
    request = json.load(sys.stdin)
    # This timer needs no turn in the interpreter, and holds even if the server has died.
    faulthandler.dump_traceback_later(request["seconds"], exit=True)
    json.dump(_problems(request["schema"], request["value"]), sys.stdout)
