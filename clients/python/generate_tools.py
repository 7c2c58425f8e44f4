"""Prints browserbridge/tools.py, from the tool table. `scripts/generate` runs it."""

import json
import subprocess
import sys
import textwrap
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from browserbridge_mcp.core.arguments import Arguments, Text
from browserbridge_mcp.core.step_arguments import FileArgument, StepArgument, describe_steps
from browserbridge_mcp.core.tool import Tool
from browserbridge_mcp.tools.table import TOOLS
from browserbridge_shared.steps import Action

_OBJECTS: dict[type[Arguments], str] = {FileArgument: "File", StepArgument: "Step"}
# The library lists no action, so that it stays the same when one is added.
_STEPS = "`browserbridge_shared.steps.STEP_RULES` says what each action needs."

_HEAD = '''\
"""A method for each tool. Made from the tool table by `scripts/generate`: do not edit."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Literal, Required, TypedDict, TypeVar

from browserbridge_shared import check_results, results
from browserbridge_shared.steps import Action

Typed = TypeVar("Typed", bound=results.Data)
# A number or a boolean is taken as its text.
Text = str | int | float | bool
'''


def render() -> str:
    read_only = [tool.name for tool in TOOLS if tool.read_only]
    source = "\n".join(
        [
            _HEAD,
            f"READ_ONLY_TOOLS = frozenset({read_only})",
            *(_typed_dict(name, model) for model, name in _OBJECTS.items()),
            _class("Tools", "def", ""),
            _class("AsyncTools", "async def", "await"),
        ]
    )
    formatter = [sys.executable, "-m", "ruff", "format", "--stdin-filename", __file__]
    return subprocess.check_output(formatter, input=source, text=True, cwd=Path(__file__).parent)


def _typed_dict(name: str, model: type[Arguments]) -> str:
    required, optional = _fields(model)
    lines = [f"{field}: Required[{kind}]" for field, kind in required.items()]
    lines += [f"{field}: {kind}" for field, kind in optional.items()]
    return f"class {name}(TypedDict, total=False):\n" + _indent("\n".join(lines))


def _class(name: str, define: str, wait: str) -> str:
    run = "_run(self, tool: str, returns: type[Typed], given: dict[str, Any]) -> Typed: ..."
    methods = [f"@abstractmethod\n{define} {run}", *(_method(tool, define, wait) for tool in TOOLS)]
    return f"class {name}(ABC):\n" + _indent("\n".join(methods))


def _method(tool: Tool, define: str, wait: str) -> str:
    required, optional = _fields(tool.arguments)
    parameters = ["self", *(f"{field}: {kind}" for field, kind in required.items())]
    if optional:
        parameters += ["*", *(f"{name}: {kind} | None = None" for name, kind in optional.items())]
    returns = f"{tool.returns.__module__.rpartition('.')[2]}.{tool.returns.__name__}"
    lines = [
        part
        for line in tool.description.replace(describe_steps(), _STEPS).splitlines()
        for part in textwrap.wrap(line, 86, break_on_hyphens=False)
    ]
    docstring = '"""' + "\n".join(lines) + ("\n" if len(lines) > 1 else "") + '"""'
    body = f"{docstring}\nreturn {wait} self._run({tool.name!r}, {returns}, locals())"
    return f"{define} {tool.name}({', '.join(parameters)}) -> {returns}:\n{_indent(body)}"


def _fields(model: type[Arguments]) -> tuple[dict[str, str], dict[str, str]]:
    """The types of the required fields, and of the others."""
    hints = get_type_hints(model, include_extras=True)
    required: dict[str, str] = {}
    optional: dict[str, str] = {}
    for name, field in model.model_fields.items():
        # A name that Pydantic has taken, such as `schema`, ends in an underscore.
        (required if field.is_required() else optional)[name.rstrip("_")] = _kind(hints[name])
    return required, optional


def _kind(hint: Any) -> str:
    origin, parts = get_origin(hint), get_args(hint)
    if hint in (Text, Action):
        return "Text" if hint == Text else "Action"
    if origin is Annotated:
        return _kind(parts[0])
    if origin in (Union, UnionType):
        return " | ".join(_kind(part) for part in parts if part is not NoneType)
    if origin is Literal:
        return f"Literal[{', '.join(map(json.dumps, parts))}]"
    if origin is list:
        return f"Sequence[{_kind(parts[0])}]"
    if origin is dict:
        return "dict[str, Any]"
    return str(hint.__name__) if hint in (str, int, float, bool) else _OBJECTS[hint]


def _indent(text: str) -> str:
    return textwrap.indent(text, "    ")


if __name__ == "__main__":
    print(render(), end="")
