"""FastAPI and Flask: routes are decorators of a router, and routers include one another."""

import ast
import re

from browserbridge_mcp.features.audit.source.paths import UNKNOWN, route_template
from browserbridge_mcp.features.audit.source.routes.fastapi_operations import Operations
from browserbridge_mcp.features.audit.source.routes.python_names import (
    Function,
    Names,
    Scope,
    Value,
    argument,
    last_name,
    statements,
)
from browserbridge_mcp.features.audit.source.routes.table import (
    METHODS,
    Mount,
    Route,
    Router,
    RouteTable,
)

MAY_ROUTE = re.compile(
    r"@[\w.]{1,80}\.(?:get|post|put|patch|delete|route|api_route)\("
    r"|FastAPI\(|Flask\(|\.(?:include_router|register_blueprint|add_url_rule|add_api_route"
    r"|add_resource|mount)\("
)
_APPS = ("FastAPI", "Flask", "Quart")
_FASTAPI = ("FastAPI", "APIRouter")
_ROUTERS = (*_APPS, "APIRouter", "Blueprint")
_MOUNTS = ("include_router", "register_blueprint", "mount")


class PythonRouters:
    def __init__(self, names: Names, table: RouteTable) -> None:
        self._names, self._table = names, table
        self._operations = Operations(names, table)
        self._kinds: dict[Router, str] = {}

    def read(self, scope: Scope) -> None:
        for statement in statements(scope.node.body):
            match statement:
                case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                    for each in statement.decorator_list:
                        if isinstance(each, ast.Call):
                            self._decorator(each, scope, Value(statement, scope))
                    self.read(Scope(scope.file, statement, scope))
                case ast.Expr(ast.Call(ast.Attribute(owner, name)) as call):
                    if name in _MOUNTS:
                        self._mount(call, owner, scope)
                    elif name in ("add_api_route", "add_url_rule", "add_resource"):
                        self._added(call, owner, scope)
                    else:
                        self._handed_on(call, scope)
                case ast.Expr(ast.Call() as call):
                    self._handed_on(call, scope)

    def _handed_on(self, call: ast.Call, scope: Scope) -> None:
        """After `add_routes(app)`, that function's parameter is the app."""
        for index, given in enumerate(call.args):
            router = self._router(given, scope) if isinstance(given, ast.Name) else None
            if router is None or router not in self._kinds:
                continue
            callee = self._names.resolve(call.func, scope)
            if isinstance(callee, Value) and isinstance(callee.node, Function):
                for parameter in callee.node.args.args[index : index + 1]:
                    self._table.mount((callee.scope.file, parameter.arg), Mount(router, ""))

    def _decorator(self, call: ast.Call, scope: Scope, handler: Value) -> None:
        name = last_name(call)
        if isinstance(call.func, ast.Attribute) and (
            name in ("route", "api_route") or (name.islower() and name.upper() in METHODS)
        ):
            self._route(call, call.func.value, argument(call, 0, "path", "rule"), scope, handler)

    def _added(self, call: ast.Call, owner: ast.expr, scope: Scope) -> None:
        path = argument(call, 0, "path", "rule")
        view = argument(call, 1 + (last_name(call) == "add_url_rule"), "view_func")
        view = view or argument(call, None, "endpoint")
        if last_name(call) == "add_resource":
            path, view = view, path
        if isinstance(view, ast.Call) and isinstance(view.func, ast.Attribute):
            view = view.func.value
        handler = self._names.resolve(view, scope)
        self._route(
            call, owner, path, scope, handler if isinstance(handler, Value) else Value(call, scope)
        )

    def _route(
        self, call: ast.Call, owner: ast.expr, path: ast.expr | None, scope: Scope, handler: Value
    ) -> None:
        router, written = self._router(owner, scope), self._names.text(path, scope)
        kind = self._kinds.get(router)
        # `@mock.patch("a.b")` has the same form.
        if not kind and written and not written.startswith("/"):
            return
        template, node = route_template(written), handler.node
        route = Route(
            router, self._methods(call, scope), template, handler.scope.file, handler.line
        )
        route.name = getattr(node, "name", "")
        if isinstance(node, ast.ClassDef):
            for each in node.body:
                if isinstance(each, Function) and each.name.upper() in METHODS:
                    methods = (each.name.upper(),)
                    self._table.add(Route(router, methods, template, route.file, each.lineno))
            self._table.is_incomplete = True
            return
        if kind in _FASTAPI and isinstance(node, Function):
            route.operation, route.security = self._operations.describe(handler, call, scope)
        self._table.add(route)

    def _methods(self, call: ast.Call, scope: Scope) -> tuple[str, ...]:
        if last_name(call).upper() in METHODS:
            return (last_name(call).upper(),)
        return self._names.methods(argument(call, None, "methods"), scope)

    def _mount(self, call: ast.Call, owner: ast.expr, scope: Scope) -> None:
        is_app = last_name(call) == "mount"
        child = self._router(argument(call, int(is_app), "router", "blueprint", "app"), scope)
        if child not in self._kinds:
            # Static files are no routes.
            self._table.is_incomplete |= not is_app or "Static" not in ast.dump(call)
            return
        prefix = argument(call, 0 if is_app else None, "prefix", "url_prefix", "path")
        mount = Mount(
            self._router(owner, scope),
            route_template(self._names.text(prefix, scope)) if prefix else "",
            self._operations.security_of(call, scope),
            replaces_prefix=bool(prefix) and last_name(call) == "register_blueprint",
        )
        self._table.mount(child, mount)

    def _router(self, node: ast.expr | None, scope: Scope) -> Router:
        value = self._names.result(node, scope)
        if not isinstance(value, Value) or not isinstance(value.node, ast.Call):
            return scope.file, last_name(node)
        router, call = value.identity, value.node
        if router not in self._kinds and (kind := self._kind(call.func, value.scope)):
            self._kinds[router] = kind
            if kind in _APPS:
                self._table.apps.add(router)
            if prefix := argument(call, None, "prefix", "url_prefix", "root_path"):
                text = self._names.text(prefix, value.scope)
                if text != UNKNOWN or kind not in _APPS:
                    self._table.own_prefixes[router] = route_template(text)
            self._table.own_security[router] = self._operations.security_of(call, value.scope)
        return router

    def _kind(self, constructor: ast.expr, scope: Scope) -> str | None:
        value = self._names.resolve(constructor, scope)
        if isinstance(value, Value) and isinstance(value.node, ast.ClassDef):
            names = [self._names.external(each, value.scope) for each in value.node.bases]
        else:
            names = [self._names.external(constructor, scope)]
        return next((each for each in names if each in _ROUTERS), None)
