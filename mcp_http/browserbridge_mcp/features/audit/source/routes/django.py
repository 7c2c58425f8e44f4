"""Django's `urlpatterns`, with the routers of Django REST framework."""

import ast
import re

from browserbridge_mcp.features.audit.source.paths import UNKNOWN, route_template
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

MAY_ROUTE = re.compile(r"urlpatterns|ROOT_URLCONF|outer\.register\(")
_GROUP = re.compile(r"\((?:\?P<(\w++)>)?(?:[^()]|\([^()]*+\))*+\)")
_LISTS_METHODS = ("api_view", "require_http_methods")
# The path below a view set's prefix, and its handler for each method.
_VIEW_SET = {
    "/": {"GET": "list", "POST": "create"},
    "/{pk}/": {"GET": "retrieve", "PUT": "update", "PATCH": "partial_update", "DELETE": "destroy"},
}


class Django:
    def __init__(self, names: Names, table: RouteTable) -> None:
        self._names, self._table = names, table

    def read(self, scope: Scope) -> None:
        for statement in statements(scope.node.body):
            match statement:
                case ast.Assign([ast.Name("ROOT_URLCONF")], value):
                    if file := self._names.module_file(self._names.text(value, scope), scope.file):
                        self._table.apps.add((file, "urlpatterns"))
                case (
                    ast.Assign([ast.Name(name)], value)
                    | ast.AugAssign(ast.Name(name), _, value)
                    | ast.AnnAssign(ast.Name(name), _, ast.expr() as value)
                    | ast.Expr(
                        ast.Call(ast.Attribute(ast.Name(name), "append" | "extend"), [value])
                    )
                ) if "patterns" in name or "urls" in name:
                    self._patterns(value, (scope.file, name), scope)
                case ast.Expr(ast.Call(ast.Attribute(owner, "register"), [_, _, *_]) as call):
                    self._view_set(call, owner, scope)

    def _patterns(self, node: ast.expr, router: Router, scope: Scope, prefix: str = "") -> None:
        match node:
            case ast.List(elements) | ast.Tuple(elements):
                for each in elements:
                    self._patterns(each, router, scope, prefix)
            case ast.BinOp(left, _, right):
                self._patterns(ast.List([left, right]), router, scope, prefix)
            case ast.Starred(inner):
                self._patterns(inner, router, scope, prefix)
            case ast.Call(args=[path, view, *_]) if last_name(node) in ("path", "re_path", "url"):
                text = self._names.text(path, scope)
                path_text = route_template(text) if last_name(node) == "path" else _from_regex(text)
                if isinstance(view, ast.Call) and last_name(view) == "include" and view.args:
                    included = view.args[0]
                    if isinstance(included, ast.Tuple) and included.elts:
                        included = included.elts[0]
                    self._patterns(included, router, scope, prefix + path_text)
                elif last_name(view) == "urls":
                    self._patterns(view, router, scope, prefix + path_text)
                else:
                    self._view(node, view, router, prefix + path_text, scope)
            case _ if child := self._included(node, scope):
                self._table.mount(child, Mount(router, prefix))
            case _:
                self._table.is_incomplete |= last_name(node) != "static"

    def _included(self, node: ast.expr, scope: Scope) -> Router | None:
        if isinstance(node, ast.Attribute) and node.attr == "urls":
            owner = self._names.resolve(node.value, scope)
            if isinstance(owner, Value) and last_name(owner.node).endswith("Router"):
                return owner.identity
        value = self._names.resolve(node, scope)
        if isinstance(value, Value) and not isinstance(value.node, ast.Constant):
            names = [name for name, bound in value.scope.names.items() if bound is value.node]
            return (value.scope.file, names[0]) if names else None
        module = value if isinstance(value, str) else self._names.text(node, scope)
        file = self._names.module_file(module, scope.file)
        return (file, "urlpatterns") if file else None

    def _view(self, call: ast.Call, view: ast.expr, router: Router, path: str, at: Scope) -> None:
        # Through `login_required(view)` and `View.as_view()`.
        while isinstance(view, ast.Call):
            if isinstance(view.func, ast.Attribute) and view.func.attr == "as_view":
                view = view.func.value
            else:
                view = next(iter(view.args), view.func)
        value = self._names.resolve(view, at)
        handler = value if isinstance(value, Value) else Value(call, at)
        name = self._names.text(argument(call, None, "name") or ast.Constant(""), at)
        methods: tuple[str, ...] = ()
        if isinstance(handler.node, ast.ClassDef):
            for method in METHODS[:5]:
                if own := self._member(handler, method.lower()):
                    self._add(router, (method,), path, own, name)
            bases = {self._names.external(each, handler.scope) for each in handler.node.bases}
            # Any other base may bring methods of its own.
            if bases <= {"View", "APIView", "LoginRequiredMixin"}:
                return
        elif isinstance(handler.node, Function):
            for each in handler.node.decorator_list:
                if last_name(each) in ("require_POST", "require_GET"):
                    methods = (last_name(each).removeprefix("require_"),)
                elif isinstance(each, ast.Call) and last_name(each) in _LISTS_METHODS:
                    methods = self._names.methods(
                        argument(each, 0, "http_method_names"), handler.scope
                    )
        self._add(router, methods, path, handler, name)

    def _view_set(self, call: ast.Call, owner: ast.expr, scope: Scope) -> None:
        made, views = self._names.resolve(owner, scope), self._names.resolve(call.args[1], scope)
        if not isinstance(made, Value) or not last_name(made.node).endswith("Router"):
            return
        prefix = _from_regex(self._names.text(call.args[0], scope))
        if not isinstance(views, Value) or not isinstance(views.node, ast.ClassDef):
            self._table.is_incomplete = True
            return
        for path, handlers in _VIEW_SET.items():
            for method, name in handlers.items():
                handler = self._member(views, name) or views
                self._add(made.identity, (method,), prefix + path, handler)
        for member in (each for each in views.node.body if isinstance(each, Function)):
            for each in member.decorator_list:
                if isinstance(each, ast.Call) and last_name(each) == "action":
                    is_detail = getattr(argument(each, None, "detail"), "value", False)
                    written = argument(each, None, "url_path") or ast.Constant(member.name)
                    name = _from_regex(self._names.text(written, views.scope))
                    methods = self._names.methods(argument(each, 0, "methods"), views.scope)
                    path = f"{prefix}{'/{pk}/' if is_detail else '/'}{name}/"
                    self._add(made.identity, methods, path, Value(member, views.scope))

    def _member(self, owner: Value, name: str) -> Value | None:
        found = self._names.attribute(owner, name, owner.scope.file)
        return found if isinstance(found, Value) else None

    def _add(
        self, router: Router, methods: tuple[str, ...], path: str, handler: Value, name: str = ""
    ) -> None:
        self._table.add(Route(router, methods, path, handler.scope.file, handler.line, name=name))


def _from_regex(pattern: str) -> str:
    def parameter(group: re.Match[str]) -> str:
        return "{" + "*" * bool(re.search(r"(?<!\\)\.[*+]", group[0])) + (group[1] or "id") + "}"

    text = _GROUP.sub(parameter, pattern.removeprefix("^").removesuffix("$").removesuffix("/?"))
    text = re.sub(r"\\([./-])", r"\1", text)
    # What follows any other syntax is left open.
    return re.sub(r"(?<!\{)(?<!\{\*)\.?[\\\[*+?|(].*", UNKNOWN, text)
