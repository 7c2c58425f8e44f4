"""Express, and the frameworks that look like it: Hono, Fastify and Koa's router."""

import re
from collections.abc import Iterator

from browserbridge_mcp.features.audit.source.code import Span
from browserbridge_mcp.features.audit.source.constants import Constants
from browserbridge_mcp.features.audit.source.paths import UNKNOWN, route_template
from browserbridge_mcp.features.audit.source.routes.table import (
    MAX_ROUTES,
    METHODS,
    Mount,
    Route,
    Router,
    RouteTable,
    Target,
)
from browserbridge_mcp.features.audit.source.scripts import Script

_HINTS = ("express", "Hono", "astify", "koa", "app.", "App.", "outer.", "server.")
_CREATION = re.compile(
    r"(?<![\w$])(?!exports\b)([\w$]++)(?:: ?[\w.<>]{1,60}+)? ?= ?"
    r"(?:(?:module\.)?exports(?:\.[\w$]++)? ?= ?){0,2}(?:await |new )?"
    r"(?:[\w$]++\.|require\(\"++\)\.?)?"
    r"(express|Router|(?:OpenAPI)?Hono|[fF]astify|Koa|KoaRouter|(?<=\)))(?:<[^()]{0,200}+)?\("
)
_FRAMEWORK = re.compile(r"""["'](?:express|@?hono|@?fastify|@?koa)\b""")
_USUAL_NAME = re.compile(r"app|server|fastify|instance|router|\w+(?:App|Router)")
_METHOD = r"\s*+\.(get|post|put|patch|delete|head|options|all|use|route|register|basePath)"
_METHOD += r"(?:<[^()]{0,500}+)?\("
_FIRST_CALL = re.compile(rf"(?<![\w$])([\w$]++)(?={_METHOD})")
_NEXT_CALL = re.compile(_METHOD)
_FUNCTION = re.compile(r"(?:async\b|function\b|(?:\([^()]{0,300}+\)[^=()]{0,60}+|\w++ ?)=>)")
_MODULE = re.compile(r"""(?:await )?(?:require|import)\(["']([^"']++)""")
_ENTRY_FILE = re.compile(r"(?:^|/)(?:app|server|main|worker)\.|(?:^|src/)index\.")


def may_route(text: str) -> bool:
    return any(each in text for each in _HINTS)


class Express:
    def __init__(self, table: RouteTable, constants: Constants) -> None:
        self._table, self._constants = table, constants
        self._routers: dict[str, set[str]] = {}
        # Both wait for the constants and the routers of all files.
        self._routes: list[Route] = []
        self._mounts: list[tuple[Router, Mount]] = []

    def read(self, script: Script) -> set[int]:
        """Returns the calls that belong to the server, by their bracket."""
        is_server = bool(_FRAMEWORK.search(script.text))
        created: set[str] = set()
        claimed: set[int] = set()
        for match in _CREATION.finditer(script.masked) if is_server else ():
            if not match[2] and not _FRAMEWORK.search(script.source(match.span())):
                continue
            router, opener = (script.file, match[1]), match.end() - 1
            created.add(match[1])
            # Hono has one class for apps and for their parts.
            is_part = "Hono" in match[2] and not _ENTRY_FILE.search(script.file)
            if "Router" not in match[2] and not is_part:
                self._table.apps.add(router)
            for options in script.items(opener)[:1]:
                if prefix := script.member(options, "prefix"):
                    self._table.own_prefixes[router] = self._path(script.texts(prefix)[0], "")
            claimed.update(self._chain(script, router, script.closer(opener) + 1, True))
        for match in _FIRST_CALL.finditer(script.masked):
            name = match[1]
            if name in created or _USUAL_NAME.fullmatch(name):
                # A front end may have a `router` or an axios `instance` that sends requests.
                is_known = is_server or name not in ("router", "instance", "server")
                claimed.update(self._chain(script, (script.file, name), match.end(), is_known))
        return claimed

    def _chain(
        self, script: Script, router: Router, position: int, is_known: bool
    ) -> Iterator[int]:
        shared: list[str] = []
        while call := _NEXT_CALL.match(script.masked, position):
            name, opener = call[1], call.end() - 1
            position, arguments = script.closer(opener) + 1, script.items(opener)
            if not arguments or not (is_known or _FUNCTION.match(script.masked, arguments[-1][0])):
                return
            self._routers.setdefault(script.file, set()).add(router[1])
            yield opener
            if name == "basePath":
                self._table.own_prefixes[router] = self._path(script.texts(arguments[0])[0], "")
            elif name == "route" and (url := script.member(arguments[0], "url", "path")):
                method = script.source(script.member(arguments[0], "method") or (0, 0)).upper()
                methods = tuple(each for each in METHODS if each in method)
                handler = script.member(arguments[0], "handler") or url
                self._add(script, router, methods, script.texts(url), opener, handler)
            elif name == "route" and len(arguments) == 1:
                shared = _paths(script, arguments[0])
            elif name in ("use", "route", "register"):
                self._mount(script, router, name, arguments)
            # With one argument, `app.get` reads a setting.
            elif shared or len(arguments) > 1:
                methods = () if name == "all" else (name.upper(),)
                written = shared or _paths(script, arguments[0])
                self._add(script, router, methods, written, opener, arguments[-1])

    def _add(
        self,
        script: Script,
        router: Router,
        methods: tuple[str, ...],
        written: list[str],
        opener: int,
        handler: Span,
    ) -> None:
        target = None
        # The name may be wrapped, as in `catchErrors(users.list)`.
        if name := re.fullmatch(r"(?:\w++\()?([\w$.]++)\)?", script.source(handler)):
            parts = name[1].split(".")
            module, original = script.imports.get(parts[0], ("", parts[0]))
            if file := script.module_file(module) if module else script.file:
                target = Target(file, parts[-1] if len(parts) > 1 else original)
        for path in written:
            # `/:id?` serves the path without the segment too.
            for each in {path, re.sub(r"/:\w++\?$", "", path)}:
                route = Route(router, methods, each, script.file, script.line(opener), target)
                # The table refuses the first one past its limit.
                if len(self._routes) <= MAX_ROUTES:
                    self._routes.append(route)

    def _mount(self, script: Script, parent: Router, name: str, arguments: list[Span]) -> None:
        prefixes = [""]
        if name == "register":
            options = script.member(arguments[-1], "prefix")
            prefixes, arguments = script.texts(options) if options else [""], arguments[:1]
        elif len(arguments) > 1 and _is_path(script, arguments[0]):
            prefixes, arguments = _paths(script, arguments[0]), arguments[1:]
        for span in arguments:
            source = script.source(span)
            local = re.split(r"[^\w$]", source)[0]
            required = _MODULE.match(source)
            module, original = (
                (required[1], "") if required else script.imports.get(local, ("", ""))
            )
            file = script.module_file(module) if module else script.file
            if name == "register" and (_FUNCTION.match(source) or "autoload" in module):
                # The routes of an inline plugin cannot be told from those of its parent.
                self._table.is_incomplete = True
                self._table.apps.discard(parent)
            elif "static(" not in source:
                child = (file or "", original if module else local)
                self._mounts += [(child, Mount(parent, each)) for each in prefixes]

    def finish(self) -> None:
        inner = {child for child, mount in self._mounts if child[0] == mount.parent[0]}
        unresolved = {mount for _, mount in self._mounts if mount.prefix}
        for (file, name), mount in self._mounts:
            self._table.check_time()
            names = self._routers.get(file, set())
            if name not in names and file != mount.parent[0]:
                # Whatever a module exports is its one router that it does not mount itself.
                outermost = [each for each in names if (file, each) not in inner]
                name = outermost[0] if len(outermost) == 1 else name
            if name in names:
                prefix = self._path(mount.prefix, mount.parent[0])
                self._table.mount((file, name), Mount(mount.parent, prefix))
                unresolved.discard(mount)
        # What is mounted there may answer requests, though it is no router that was read.
        self._table.is_incomplete |= bool(unresolved)
        for route in self._routes:
            route.path = self._path(route.path, route.file)
            self._table.add(route)

    def _path(self, written: str, file: str) -> str:
        text = self._constants.expand(written, file)[0]
        return route_template(text).replace("{}", UNKNOWN)


def _paths(script: Script, span: Span) -> list[str]:
    spans = script.items(span[0]) if script.masked[span[0]] == "[" else [span]
    return [text for each in spans for text in script.texts(each)[-1:]]


def _is_path(script: Script, span: Span) -> bool:
    """The first argument of `use` is a path, or else middleware."""
    source = script.source(span)
    if re.match(r"""\[?["'`]""", source):
        return True
    is_named_so = re.search(r"prefix|path|base|url|root", source, re.I)
    return "(" not in source and bool(is_named_so or "/" in script.texts(span)[0])
