"""Follows a name in Python code to what it stands for, across modules. Nothing is run."""

import ast
import posixpath
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

from browserbridge_mcp.features.audit.source.paths import MAX_LENGTH, UNKNOWN
from browserbridge_mcp.features.audit.source.repository import Repository, nearness

# A syntax tree takes some 50 times the memory of its text, and far more at worst.
_MAX_FILE_BYTES = 400 * 1024
_MAX_CACHED_BYTES = 1024 * 1024
_MAX_DEPTH = 16
_MAX_NAMESAKES = 100
_FILENAME = "<audited>"
# The parser warns of things such as a bad escape, which are the project's own business.
warnings.filterwarnings("ignore", module=_FILENAME)

Function = ast.FunctionDef | ast.AsyncFunctionDef


def statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Those of one scope, with the ones in its `if`, `try`, `with` and `for` blocks."""
    for statement in body:
        yield statement
        if not isinstance(statement, Function | ast.ClassDef):
            for block in ("body", "orelse", "finalbody"):
                yield from statements(getattr(statement, block, []))


def argument(call: ast.Call, position: int | None, *names: str) -> ast.expr | None:
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((each.value for each in call.keywords if each.arg in names), None)


def last_name(node: ast.AST | None) -> str:
    """Such as `get` for `app.get`, or for a call of it."""
    node = node.func if isinstance(node, ast.Call) else node
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


class Scope:
    def __init__(
        self, file: str, node: ast.Module | ast.ClassDef | Function, parent: "Scope | None" = None
    ) -> None:
        self.file, self.node, self.parent = file, node, parent
        # An import is a module and a name in it. A parameter or a loop's variable is None.
        self.names: dict[str, ast.AST | tuple[str, str] | None] = {}
        self.star_imports: list[str] = []
        if isinstance(node, Function):
            self.names = {each.arg: None for each in (*node.args.args, *node.args.kwonlyargs)}
        unconditional = set(node.body)
        for statement in statements(node.body):
            self._bind(statement, statement in unconditional)

    def _bind(self, statement: ast.stmt, is_certain: bool) -> None:
        def define(name: str, value: ast.AST | None) -> None:
            # Which of two branches runs is not known.
            self.names[name] = value if is_certain or name not in self.names else None

        match statement:
            case ast.Assign(targets=[ast.Name(name), *_]) | ast.AnnAssign(target=ast.Name(name)):
                define(name, statement.value)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                define(statement.name, statement)
            case ast.For(target=ast.Name(name)):
                self.names[name] = None
            case ast.Import():
                for each in statement.names:
                    name = each.name if each.asname else each.name.partition(".")[0]
                    self.names[each.asname or name] = (name, "")
            case ast.ImportFrom():
                module = "." * statement.level + (statement.module or "")
                for each in statement.names:
                    if each.name == "*":
                        self.star_imports.append(module)
                    self.names[each.asname or each.name] = (module, each.name)


@dataclass(frozen=True, slots=True)
class Value:
    """An expression or a definition, with the scope that its names belong to."""

    node: ast.AST
    scope: Scope

    @property
    def line(self) -> int:
        return getattr(self.node, "lineno", 1)

    @property
    def identity(self) -> tuple[str, str]:
        return self.scope.file, f"{self.line}:{getattr(self.node, 'col_offset', 0)}"


class Names:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self._scopes: dict[str, tuple[Scope | None, int]] = {}
        self._cached_bytes = 0
        # The files that an absolute import may mean, by the path that it spells.
        self._modules: dict[str, list[str]] = {}
        for file in repository.files:
            if file.endswith(".py"):
                parts = file.removesuffix(".py").removesuffix("/__init__").split("/")
                for start in range(len(parts)):
                    # It starts at the root, or at a folder that is no package itself.
                    if (
                        "/".join([*parts[:start], "__init__.py"]) not in repository.files
                        or not start
                    ):
                        self._modules.setdefault("/".join(parts[start:]), []).append(file)

    def scope(self, file: str) -> Scope | None:
        if file in self._scopes:
            self._scopes[file] = self._scopes.pop(file)
            return self._scopes[file][0]
        text = self.repository.read(file, _MAX_FILE_BYTES)
        try:
            scope = Scope(file, ast.parse(text, _FILENAME))
        except (SyntaxError, RecursionError, MemoryError):
            self.repository.skip(file, "this version of Python cannot parse it")
            scope = None
        self._scopes[file] = scope, len(text)
        self._cached_bytes += len(text)
        while self._cached_bytes > _MAX_CACHED_BYTES:
            self._cached_bytes -= self._scopes.pop(next(iter(self._scopes)))[1]
        return scope

    def module_file(self, module: str, importer: str) -> str | None:
        name = module.lstrip(".")
        path = name.replace(".", "/")
        if name != module:
            path = posixpath.normpath(f"{importer}{'/..' * (len(module) - len(name))}/{path}")
            files = [f"{path}.py", posixpath.normpath(f"{path}/__init__.py")]
            return next((each for each in files if each in self.repository.files), None)
        files = self._modules.get(path, [])[:_MAX_NAMESAKES]
        return max(files, key=lambda each: nearness(each, importer), default=None)

    def resolve(self, node: ast.AST | None, scope: Scope, depth: int = 0) -> Value | str | None:
        """A dotted name is something from outside the project, or a module of it."""
        self.repository.check_time()
        if node is None or depth > _MAX_DEPTH:
            return None
        if isinstance(node, ast.Name):
            return self._name(node.id, scope, depth + 1)
        if isinstance(node, ast.Attribute):
            owner = self.resolve(node.value, scope, depth + 1)
            return self.attribute(owner, node.attr, scope.file, depth + 1)
        return Value(node, scope)

    def result(self, node: ast.AST | None, scope: Scope, depth: int = 0) -> Value | str | None:
        """As `resolve`, and on through a call of the project's own factory function."""
        value = self.resolve(node, scope, depth)
        if isinstance(value, Value) and isinstance(value.node, ast.Call):
            callee = self.resolve(value.node.func, value.scope, depth + 1)
            if isinstance(callee, Value) and isinstance(callee.node, Function):
                inner = Scope(callee.scope.file, callee.node, callee.scope)
                returns = [e for e in statements(callee.node.body) if isinstance(e, ast.Return)]
                if len(returns) == 1:
                    return self.result(returns[0].value, inner, depth + 4)
        return value

    def attribute(
        self, owner: Value | str | None, name: str, importer: str, depth: int = 0
    ) -> Value | str | None:
        if depth > _MAX_DEPTH or owner is None:
            return None
        if isinstance(owner, str):
            return self._member(owner, name, importer, depth)
        if isinstance(owner.node, ast.Call):
            made = self.result(owner.node, owner.scope, depth + 1)
            if isinstance(made, Value) and isinstance(made.node, ast.Call):
                kind = self.resolve(made.node.func, made.scope, depth + 1)
                if isinstance(kind, Value):
                    return self.attribute(kind, name, importer, depth + 1)
        elif isinstance(owner.node, ast.ClassDef):
            inner = Scope(owner.scope.file, owner.node, owner.scope)
            if name in inner.names:
                return self._name(name, inner, depth + 1)
            for base in owner.node.bases:
                parent = self.resolve(base, owner.scope, depth + 1)
                if isinstance(parent, Value) and (
                    found := self.attribute(parent, name, importer, depth + 2)
                ):
                    return found
        return None

    def _name(self, name: str, scope: Scope, depth: int) -> Value | str | None:
        while name not in scope.names and scope.parent:
            scope = scope.parent
        if name not in scope.names:
            for module in scope.star_imports:
                found = self._member(module, name, scope.file, depth + 4)
                if isinstance(found, Value):
                    return found
            return name
        bound = scope.names[name]
        if not isinstance(bound, tuple):
            return self.resolve(bound, scope, depth)
        module, member = bound
        return self._member(module, member, scope.file, depth + 1) if member else module

    def _member(self, module: str, name: str, importer: str, depth: int) -> Value | str | None:
        if depth > _MAX_DEPTH:
            return None
        dotted = module + name if module.endswith(".") else f"{module}.{name}"
        file, submodule = self.module_file(module, importer), self.module_file(dotted, importer)
        scope = self.scope(file) if file and not (submodule and file == importer) else None
        if scope and (name in scope.names or (scope.star_imports and not submodule)):
            return self._name(name, scope, depth + 1)
        if submodule and dotted.startswith("."):
            # The same module, as any importer would name it.
            return submodule.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        return dotted

    def external(self, node: ast.AST | None, scope: Scope) -> str:
        """The last part of the name of something that the project does not define."""
        value = self.resolve(node, scope)
        return value.rpartition(".")[2] if isinstance(value, str) else ""

    def text(self, node: ast.AST | None, scope: Scope, depth: int = 0) -> str:
        """The value of a string expression, with `UNKNOWN` for each part that is computed."""
        value = self.resolve(node, scope)
        if not isinstance(value, Value) or depth > 6:
            return UNKNOWN
        parts: list[ast.expr]
        match value.node:
            case ast.Constant(str(text)):
                return text[:MAX_LENGTH]
            case ast.JoinedStr(values):
                parts = values
            case ast.FormattedValue(inner):
                parts = [inner]
            case ast.BinOp(left, ast.Add(), right):
                parts = [left, right]
            case ast.Call() if last_name(value.node) == "Field":
                parts = [argument(value.node, 0, "default") or ast.Constant(None)]
            case _:
                return UNKNOWN
        return "".join(self.text(each, value.scope, depth + 1) for each in parts)[:MAX_LENGTH]

    def methods(self, listed: ast.AST | None, scope: Scope) -> tuple[str, ...]:
        """GET if no list is given, and none if the list is computed."""
        if listed is None:
            return ("GET",)
        texts = [self.text(each.node, each.scope) for each in self.elements(listed, scope)]
        return () if UNKNOWN in texts else tuple(each.upper() for each in texts)

    def elements(self, node: ast.AST | None, scope: Scope) -> list[Value]:
        value = self.resolve(node, scope)
        if isinstance(value, Value) and isinstance(value.node, ast.List | ast.Tuple | ast.Set):
            return [Value(each, value.scope) for each in value.node.elts]
        return []
