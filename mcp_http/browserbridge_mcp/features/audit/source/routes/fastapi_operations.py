"""What a FastAPI handler asks of a request: parameters, a body and credentials."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

from browserbridge_mcp.features.audit.source.paths import UNKNOWN
from browserbridge_mcp.features.audit.source.routes.pydantic_schemas import Schemas, is_required
from browserbridge_mcp.features.audit.source.routes.python_names import (
    Function,
    Names,
    Scope,
    Value,
    argument,
    last_name,
)
from browserbridge_mcp.features.audit.source.routes.table import Json, RouteTable

_BEARER = {"type": "http", "scheme": "bearer"}
_SCHEMES: dict[str, Json] = {
    "HTTPBearer": _BEARER,
    "OAuth2PasswordBearer": _BEARER,
    "OAuth2AuthorizationCodeBearer": _BEARER,
    "HTTPBasic": {"type": "http", "scheme": "basic"},
    "APIKeyHeader": {"type": "apiKey", "in": "header"},
    "APIKeyQuery": {"type": "apiKey", "in": "query"},
    "APIKeyCookie": {"type": "apiKey", "in": "cookie"},
}
_DEPENDS = ("Depends", "Security")
_MARKERS = (*_DEPENDS, "Query", "Path", "Header", "Cookie", "Body", "Form", "File")
_MAX_DEPTH = 6


@dataclass
class _Needs:
    # A parameter is `in: query` here even if the path names it, as only the full path can tell.
    parameters: list[Json] = field(default_factory=list)
    # Each has a name, a schema, whether it is required, and its marker or "".
    body: list[tuple[str, Json, bool, str]] = field(default_factory=list)
    security: list[str] = field(default_factory=list)
    # A scheme without `auto_error`, which leaves it to the function that depends on it.
    optional_security: list[str] = field(default_factory=list)

    def extend(self, other: "_Needs") -> None:
        self.parameters += [each for each in other.parameters if each not in self.parameters]
        self.body += [each for each in other.body if each not in self.body]
        self.security += [each for each in other.security if each not in self.security]


class Operations:
    def __init__(self, names: Names, table: RouteTable) -> None:
        self._names, self._table = names, table
        self._schemas = Schemas(names, table.schemas)
        self._dependencies: dict[tuple[str, str], _Needs] = {}

    def describe(
        self, handler: Value, decorator: ast.Call, scope: Scope
    ) -> tuple[Json, tuple[str, ...]]:
        needs = self._listed(decorator, scope)
        needs.extend(self._of_function(handler, 0))
        operation: Json = {"parameters": needs.parameters}
        if body := _request_body(needs.body):
            operation["requestBody"] = body
        return operation, tuple(needs.security)

    def security_of(self, call: ast.Call, scope: Scope) -> tuple[str, ...]:
        return tuple(self._listed(call, scope).security)

    def _listed(self, call: ast.Call, scope: Scope) -> _Needs:
        needs = _Needs()
        for each in self._names.elements(argument(call, None, "dependencies"), scope):
            value = self._names.resolve(each.node, each.scope)
            if isinstance(value, Value) and isinstance(value.node, ast.Call):
                needs.extend(self._of_dependency(value.node, value.scope, 0))
        return needs

    def _of_dependency(self, depends: ast.Call, scope: Scope, depth: int) -> _Needs:
        value = self._names.result(argument(depends, 0, "dependency"), scope)
        if not isinstance(value, Value) or depth > _MAX_DEPTH:
            return _Needs()
        if value.identity not in self._dependencies:
            needs = _Needs()
            if isinstance(value.node, Function):
                needs = self._of_function(value, depth + 1)
            elif isinstance(value.node, ast.Call):
                auto_error = argument(value.node, None, "auto_error") or ast.Constant(True)
                is_enforced = getattr(auto_error, "value", None) is True
                schemes = needs.security if is_enforced else needs.optional_security
                schemes += self._scheme(value.node, value.scope)
            self._dependencies[value.identity] = needs
        return self._dependencies[value.identity]

    def _scheme(self, call: ast.Call, scope: Scope) -> list[str]:
        kind = self._names.external(call.func, scope)
        if kind not in _SCHEMES:
            return []
        scheme = dict(_SCHEMES[kind])
        if scheme["type"] == "apiKey":
            scheme["name"] = self._names.text(argument(call, None, "name"), scope)
            if UNKNOWN in scheme["name"]:
                return []
        known = self._table.security_schemes
        key = next((key for key, each in known.items() if each == scheme), None)
        key = key or (f"{kind}{len(known)}" if kind in known else kind)
        known[key] = scheme
        return [key]

    def _of_function(self, function: Value, depth: int) -> _Needs:
        assert isinstance(function.node, Function)
        needs = _Needs()
        for parameter, default in _parameters(function.node):
            annotation = self._schemas.annotation(parameter.annotation, function.scope)
            given = self._names.resolve(default, function.scope)
            markers = [
                (each.node, each.scope)
                for each in (*annotation.extras, given)
                if isinstance(each, Value)
                and isinstance(each.node, ast.Call)
                and last_name(each.node) in _MARKERS
            ]
            call, scope = markers[-1] if markers else (None, function.scope)
            marker = last_name(call)
            if call and marker in _DEPENDS:
                inner = self._of_dependency(call, scope, depth)
                needs.extend(inner)
                if _raises_without(function.node, parameter.arg):
                    needs.extend(_Needs(security=inner.optional_security))
                continue
            schema = self._schemas.of(annotation)
            plain = parameter.arg.replace("_", "-") if marker == "Header" else parameter.arg
            name = self._schemas.wire_name(plain, [call], scope)
            required = is_required(default) and is_required(call)
            is_simple = all(map(_is_scalar, schema.get("anyOf", [schema])))
            if marker in ("Body", "Form", "File"):
                is_embedded = call and argument(call, None, "embed")
                needs.body.append((name, schema, required, "embed" if is_embedded else marker))
            elif not marker and not is_simple:
                # What is not understood may be a part of the body, which changes its form.
                if schema or not _is_no_body(annotation.kind):
                    needs.body.append((name, schema, required, "" if schema else "unknown"))
            elif UNKNOWN not in name and "$ref" not in schema:
                place = marker.lower() if marker in ("Header", "Cookie") else "query"
                required = required or _raises_without(function.node, parameter.arg)
                described = {"name": name, "in": place, "required": required, "schema": schema}
                needs.parameters.append(described)
        return needs


def _parameters(function: Function) -> Iterator[tuple[ast.arg, ast.expr | None]]:
    given = function.args
    missing = [None] * (len(given.posonlyargs) + len(given.args) - len(given.defaults))
    yield from zip(
        [*given.posonlyargs, *given.args, *given.kwonlyargs],
        [*missing, *given.defaults, *given.kw_defaults],
        strict=True,
    )


def _raises_without(function: Function, name: str) -> bool:
    """Whether the function begins as `if not name: raise`, or by other such checks."""
    for statement in function.body:
        match statement:
            case ast.If(test, [*_, ast.Raise()]):
                is_any = isinstance(test, ast.BoolOp) and isinstance(test.op, ast.Or)
                tests = test.values if isinstance(test, ast.BoolOp) and is_any else [test]
                if {f"not {name}", f"{name} is None"} & set(map(ast.unparse, tests)):
                    return True
            case ast.Expr():
                continue
            case _:
                break
    return False


def _is_scalar(schema: Json) -> bool:
    return schema.get("type") in ("string", "integer", "number", "boolean", "null")


def _is_no_body(kind: Value | str | None) -> bool:
    names = ("Request", "Response", "BackgroundTasks", "SecurityScopes", "date", "datetime")
    return kind is None or (isinstance(kind, str) and kind.rpartition(".")[2] in names)


def _request_body(parts: list[tuple[str, Json, bool, str]]) -> Json | None:
    markers = {marker for *_, marker in parts}
    if not parts or markers & {"unknown", "File"} or any(UNKNOWN in each[0] for each in parts):
        return None
    schema = parts[0][1]
    if len(parts) > 1 or "embed" in markers or ("Form" in markers and "$ref" not in schema):
        schema = {
            "type": "object",
            "properties": {name: each for name, each, _, _ in parts},
            "required": [name for name, _, required, _ in parts if required],
        }
    forms = ("application/x-www-form-urlencoded", "multipart/form-data")
    types = forms if "Form" in markers else ("application/json",)
    return {
        "required": any(required for _, _, required, _ in parts),
        "content": {each: {"schema": schema} for each in types},
    }
