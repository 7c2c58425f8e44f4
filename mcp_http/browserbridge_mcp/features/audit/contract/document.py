"""An OpenAPI or Swagger document, whose parts are validated only when a request needs them.

Real documents often have a flaw somewhere, which must not keep the rest from being used.
"""

import json
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar
from urllib.parse import quote, unquote, urljoin, urlsplit

import yaml
from openapi_pydantic import Reference
from pydantic import BaseModel, ValidationError
from referencing import Registry, Resource
from referencing.exceptions import NoSuchResource, Unresolvable

from browserbridge_mcp.core.results import Json, as_object
from browserbridge_mcp.features.audit.contract.faults import Unreadable
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode

Part = TypeVar("Part", bound=BaseModel)
# Gives the bytes of a file, by its path in the project.
ReadFile = Callable[[str], bytes]

MAX_BYTES = 20 * limits.MIB
MAX_YAML_BYTES = 5 * limits.MIB
# A YAML alias can make a small file stand for billions.
_MAX_VALUES = 2_000_000
_MAX_REFERENCE_HOPS = 20
_ROOT = "file:///"
# Not needed, and often invalid.
_UNUSED = frozenset({"example", "examples", "externalDocs", "xml", "discriminator"})
# Under these, a key is a name and no keyword.
_MAPS = frozenset({"properties", "schemas", "definitions", "$defs", "parameters"})
_YAML_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class Document:
    def __init__(self, content: Json, path: str = "", read_file: ReadFile | None = None) -> None:
        """With `read_file`, a `$ref` may lead to another file of the project, and nowhere else."""
        self._read_file = read_file
        self._uri = _ROOT + quote(path or "openapi")
        self.content: Json = _normalised(content, self._uri, path)
        registry: Registry[Any] = Registry(retrieve=cache(self._retrieve))  # type: ignore[call-arg]
        self._resolver = registry.with_resource(self._uri, Resource.opaque(self.content)).resolver()
        self._parts: dict[tuple[str, type], Any] = {}

    @property
    def is_swagger(self) -> bool:
        return "swagger" in self.content

    def follow(self, value: object) -> Json:
        """The object itself, or the one that its `$ref` leads to."""
        for _ in range(_MAX_REFERENCE_HOPS):
            found = as_object(value)
            if not isinstance(reference := found.get("$ref"), str):
                return found
            try:
                value = self._resolver.lookup(reference).contents
            except (Unresolvable, TypeError, ValueError):
                break
        shown = unquote(str(reference).removeprefix(self._uri).removeprefix(_ROOT))
        raise Unreadable(f"its $ref {shown} leads nowhere")

    def part(self, model: type[Part], value: object) -> Part:
        """Validates an object of the document, or what a reference leads to."""
        reference = _reference_in(value)
        if reference is None:
            return value if isinstance(value, model) else _validated(model, value)
        if (reference, model) not in self._parts:
            self._parts[reference, model] = _validated(model, self.follow({"$ref": reference}))
        found: Part = self._parts[reference, model]
        return found

    def _retrieve(self, uri: str) -> Resource[Any]:
        if not (self._read_file and uri.startswith(_ROOT)):
            raise NoSuchResource(uri)
        path = unquote(urlsplit(uri).path).removeprefix("/")
        return Resource.opaque(_normalised(_parse(self._read_file(path), path), uri, path))


def read_document(content: bytes, name: str, read_file: ReadFile | None = None) -> Document:
    parsed = as_object(_parse(content, name))
    if not ({"openapi", "swagger"} & parsed.keys() and isinstance(parsed.get("paths"), dict)):
        raise _invalid(name, "is no OpenAPI document: it needs `openapi` or `swagger`, and `paths`")
    return Document(parsed, name if read_file else "", read_file)


def _parse(content: bytes, name: str) -> object:
    is_json = content.lstrip(b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n").startswith(b"{")
    limit = MAX_BYTES if is_json else MAX_YAML_BYTES
    if len(content) > limit:
        raise _invalid(name, f"has over {limit // limits.MIB} MiB")
    try:
        if is_json:
            return json.loads(content)
        _check_yaml_depth(content)
        return yaml.load(content, _YAML_LOADER)
    # The parsers' own messages quote the file, which an agent may have no right to read.
    except json.JSONDecodeError as error:
        raise _invalid(f"{name}:{error.lineno}", f"is not valid JSON ({error.msg})") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise _invalid(f"{name}:{line}", "is not valid YAML") from None
    except (yaml.YAMLError, ValueError):
        raise _invalid(name, "is not JSON or YAML in UTF-8 or UTF-16") from None
    except RecursionError:
        raise _invalid(name, "is nested too deeply") from None


def _check_yaml_depth(content: bytes) -> None:
    """The C loader recurses without a limit, and would crash the process."""
    depth = 0
    for event in yaml.parse(content, _YAML_LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > 2 * limits.JSON_DEPTH:
            raise RecursionError


def _normalised(content: object, uri: str, name: str) -> Any:
    """A copy with text for keys, and with each `$ref` made absolute."""
    left = _MAX_VALUES

    def copy(value: object, key: str = "", holds_names: bool = False) -> object:
        nonlocal left
        if (left := left - 1) < 0:
            raise _invalid(name, f"has over {_MAX_VALUES:,} values")
        if isinstance(value, list):
            return [copy(item) for item in value]
        if not isinstance(value, dict):
            return urljoin(uri, value) if key == "$ref" and isinstance(value, str) else value
        return {
            str(inner): copy(item, str(inner), inner in _MAPS and not holds_names)
            for inner, item in value.items()
            if holds_names or inner not in _UNUSED
        }

    try:
        return copy(content)
    except RecursionError:
        raise _invalid(name, "is nested too deeply") from None
    except ValueError:
        raise _invalid(name, "has a $ref that is no address") from None


def _reference_in(value: object) -> str | None:
    if isinstance(value, Reference):
        return value.ref
    fields = value.model_extra if isinstance(value, BaseModel) else value
    reference = as_object(fields).get("$ref")
    return reference if isinstance(reference, str) else None


def _validated(model: type[Part], value: object) -> Part:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        # The longest is the one that got furthest into a union.
        place = max((problem["loc"] for problem in error.errors()), key=len)
        keys = [str(key) for key in place if not str(key)[:1].isupper() and "[" not in str(key)]
        raise Unreadable(f"it has an invalid {model.__name__} at {'.'.join(keys)}") from None


def _invalid(name: str, problem: str) -> BridgeError:
    return BridgeError(ErrorCode.INVALID_TOOL_INPUT, f"{name or 'The API document'} {problem}.")
