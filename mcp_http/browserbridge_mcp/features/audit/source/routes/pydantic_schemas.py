"""The JSON Schema of a type annotation. What the code does not plainly show stays unconstrained."""

import ast
import re
from dataclasses import dataclass

from pydantic.alias_generators import to_camel, to_pascal, to_snake

from browserbridge_mcp.features.audit.source.paths import UNKNOWN
from browserbridge_mcp.features.audit.source.routes.python_names import (
    Function,
    Names,
    Scope,
    Value,
    argument,
    last_name,
)
from browserbridge_mcp.features.audit.source.routes.table import Json

_TYPES = {
    name: kind
    for kind, names in {
        "string": "str StrictStr EmailStr HttpUrl AnyUrl SecretStr UUID UUID4 constr",
        "integer": "int StrictInt PositiveInt NonNegativeInt conint",
        "number": "float StrictFloat PositiveFloat NonNegativeFloat confloat",
        "boolean": "bool StrictBool",
        "array": "list List set Set frozenset Sequence tuple Tuple conlist",
        "object": "dict Dict Mapping",
    }.items()
    for name in names.split()
}
_MODEL_BASES = ("BaseModel", "SQLModel")
# These run first, and may turn any input into a valid one.
_CONVERTERS = ("BeforeValidator", "PlainValidator", "WrapValidator", "SkipValidation")
_ALIAS_GENERATORS = {each.__name__: each for each in (to_camel, to_pascal, to_snake)}
_GENERATOR_SETTING = re.compile(r"alias_generator'? ?[=:] ?(?:\w++\.)*+(\w*+)")
_MAX_DEPTH = 12


@dataclass(frozen=True)
class Annotation:
    """A type, and the calls that `Annotated` puts beside it."""

    kind: Value | str | None
    extras: list[Value]


def is_required(default: ast.AST | None) -> bool:
    """For a field or a parameter. `default` may be a call such as `Field()` or `Query()`."""
    if isinstance(default, ast.Call):
        if any(each.arg in ("default_factory", None) for each in default.keywords):
            return False
        if last_name(default) in ("Field", "Query", "Header", "Cookie", "Body", "Form", "File"):
            default = argument(default, 0, "default")
    return default is None or (isinstance(default, ast.Constant) and default.value is ...)


class Schemas:
    def __init__(self, names: Names, components: Json) -> None:
        self._names, self._components = names, components
        self._keys: dict[tuple[str, str], str] = {}

    def annotation(self, node: ast.AST | None, scope: Scope) -> Annotation:
        if isinstance(node, ast.Constant) and str(node.value).isidentifier() and node.value:
            node = ast.Name(str(node.value))
        value = self._names.resolve(node, scope)
        if isinstance(value, Value) and isinstance(value.node, ast.Subscript):
            inner = _arguments(value.node)
            if inner and self._names.external(value.node.value, value.scope) == "Annotated":
                base = self.annotation(inner[0], value.scope)
                extras = [self._names.resolve(each, value.scope) for each in inner[1:]]
                own = [each for each in extras if isinstance(each, Value)]
                return Annotation(base.kind, base.extras + own)
        return Annotation(value, [])

    def of(self, annotation: Annotation, depth: int = 0) -> Json:
        value = annotation.kind
        if isinstance(value, str):
            kind = _TYPES.get(value.rpartition(".")[2])
            schema: Json = {"type": kind} if kind else {}
        elif value is None or depth > _MAX_DEPTH:
            schema = {}
        else:
            schema = self._of_value(value, depth + 1)
        return {} if any(last_name(e.node) in _CONVERTERS for e in annotation.extras) else schema

    def _of_value(self, value: Value, depth: int) -> Json:
        def of(node: ast.expr) -> Json:
            return self.of(self.annotation(node, value.scope), depth)

        match value.node:
            case ast.Constant(None):
                return {"type": "null"}
            case ast.BinOp(left, ast.BitOr(), right):
                return _union([of(left), of(right)])
            case ast.Call(function) if self._names.external(function, value.scope):
                return of(function)
            case ast.ClassDef():
                return self._of_class(value, depth)
            case ast.Subscript(generic) as subscript:
                name, inner = self._names.external(generic, value.scope), _arguments(subscript)
                if name in ("Optional", "Union"):
                    return _union([*map(of, inner), *[{"type": "null"}] * (name == "Optional")])
                if name == "Literal":
                    return _constants(inner)
                if _TYPES.get(name) == "array" and len(inner) == 1:
                    return {"type": "array", "items": of(inner[0])}
                return of(generic) if name else {}
        return {}

    def _of_class(self, value: Value, depth: int) -> Json:
        assert isinstance(value.node, ast.ClassDef)
        classes, external = self._ancestry(value, 0)
        if external & {"Enum", "StrEnum", "IntEnum"}:
            return _constants([e.value for e in value.node.body if isinstance(e, ast.Assign)])
        if external.isdisjoint(_MODEL_BASES):
            return {}
        if value.identity not in self._keys:
            key = value.node.name
            if key in self._components or not key.isascii():
                key = f"Model{len(self._components)}"
            self._keys[value.identity] = key
            # A model may refer to itself.
            self._components[key] = {}
            self._components[key] = self._model(classes, external, depth)
        return {"$ref": f"#/components/schemas/{self._keys[value.identity]}"}

    def _ancestry(self, value: Value, depth: int) -> tuple[list[Value], set[str]]:
        """The project's classes with the bases first, and the names of all other bases."""
        assert isinstance(value.node, ast.ClassDef)
        classes: list[Value] = []
        external: set[str] = set()
        for base in reversed(value.node.bases):
            base = base.value if isinstance(base, ast.Subscript) else base
            parent = self._names.resolve(base, value.scope)
            if isinstance(parent, Value) and isinstance(parent.node, ast.ClassDef) and depth < 8:
                above, names = self._ancestry(parent, depth + 1)
                classes, external = classes + above, external | names
            else:
                external.add(self._names.external(base, value.scope))
        return [*classes, value], external

    def _model(self, classes: list[Value], external: set[str], depth: int) -> Json:
        members = [(each, owner.scope) for owner in classes for each in _members(owner.node)]
        settings = " ".join(ast.unparse(each) for each, _ in members if _is_setting(each))
        generators = [_ALIAS_GENERATORS.get(each) for each in _GENERATOR_SETTING.findall(settings)]
        generate = generators[-1] if generators else str
        # An unknown base or generator of aliases, or a hook, may change any name or requirement.
        is_table = "table=True" in settings
        if external - {*_MODEL_BASES, "Generic"} or not generate or is_table:
            return {"type": "object"}
        hooks = [
            decorator
            for each, _ in members
            if isinstance(each, Function)
            for decorator in each.decorator_list
            if isinstance(decorator, ast.Call) and _runs_first(decorator)
        ]
        if any(last_name(each) in ("model_validator", "root_validator") for each in hooks):
            return {}
        converted = {getattr(name, "value", "*") for each in hooks for name in each.args}
        fields: dict[str, tuple[list[str], Json, bool]] = {}
        for member, scope in members:
            if not (isinstance(member, ast.AnnAssign) and isinstance(member.target, ast.Name)):
                continue
            name, annotation = member.target.id, self.annotation(member.annotation, scope)
            fields.pop(name, None)
            if name.startswith(("_", "model_config")) or "ClassVar" in ast.dump(member.annotation):
                continue
            calls = [e.node for e in annotation.extras if last_name(e.node) == "Field"]
            key = self.wire_name(generate(name), [member.value, *calls], scope)
            if key == UNKNOWN:
                continue
            # Such as `populate_by_name`, by which a field takes either name.
            keys = [key, name] if key != name and "_name" in settings else [key]
            schema = {} if converted & {name, "*"} else self.of(annotation, depth)
            fields[name] = keys, schema, all(map(is_required, [member.value, *calls]))
        needed = [keys for keys, _, required in fields.values() if required]
        either = [{"anyOf": [{"required": [key]} for key in keys]} for keys in needed if keys[1:]]
        return {
            "type": "object",
            "properties": {key: schema for keys, schema, _ in fields.values() for key in keys},
            "required": [keys[0] for keys in needed if not keys[1:]],
        } | ({"allOf": either} if either else {})

    def wire_name(self, name: str, calls: list[ast.AST | None], scope: Scope) -> str:
        for keyword in ("validation_alias", "alias"):
            for call in calls:
                if isinstance(call, ast.Call) and (alias := argument(call, None, keyword)):
                    return self._names.text(alias, scope)
        return name


def _arguments(node: ast.Subscript) -> list[ast.expr]:
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


def _members(node: ast.AST) -> list[ast.AST]:
    assert isinstance(node, ast.ClassDef)
    return [*node.keywords, *node.body]


def _is_setting(member: ast.AST) -> bool:
    if isinstance(member, ast.AnnAssign):
        return last_name(member.target) == "model_config"
    return isinstance(member, ast.Assign | ast.ClassDef | ast.keyword)


def _runs_first(decorator: ast.Call) -> bool:
    mode = argument(decorator, None, "mode", "pre")
    return mode is not None and getattr(mode, "value", None) not in ("after", False)


def _union(schemas: list[Json]) -> Json:
    flat = [each for schema in schemas for each in schema.get("anyOf", [schema])]
    return {"anyOf": flat} if all(flat) and 0 < len(flat) <= 20 else {}


def _constants(nodes: list[ast.expr]) -> Json:
    kinds = {type(each.value).__name__ if isinstance(each, ast.Constant) else "" for each in nodes}
    kind = _TYPES.get(kinds.pop()) if len(kinds) == 1 else None
    return {"type": kind} if kind else {}
