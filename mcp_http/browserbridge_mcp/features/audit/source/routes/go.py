"""Go: net/http, chi, gin, echo, fiber, gorilla/mux, and groups nested as Gitea nests them.

A router here is a group's closure, a variable, or a function that is handed a router or makes one.
"""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Callable

from browserbridge_mcp.features.audit.source.code import Code, Span
from browserbridge_mcp.features.audit.source.paths import UNKNOWN, route_template
from browserbridge_mcp.features.audit.source.routes.table import (
    METHODS,
    Mount,
    Route,
    Router,
    RouteTable,
    Target,
)

_MAX_CALLS = 200_000
_VERBS = "|".join([*METHODS, *(each.title() for each in METHODS)])
_NAMES = f"{_VERBS}|Any|Handle|HandleFunc|Methods?|Combo|Group|Route|Mount|PathPrefix"
MAY_ROUTE = re.compile(rf'\.(?:{_NAMES})\("(?:[A-Z, ]{{3,40}}+"?,? ?"?)?/|NewRouter\(|gin\.[ND]')
_CALL = re.compile(rf"(?<![\w.])(?:(\w++) :?= )?(?:([\w.]+)\.({_NAMES})|([\w.]++))\(")
_CHAINED = re.compile(rf"\.\s*+({_VERBS}|Methods)\(")
_FUNCTION = re.compile(r"^(?:func (?:\([^()]*+\) )?|\t(?=\w++ := func\())(\w++)", re.M)
_IMPORT = re.compile(r'^(?:import |\t)(\w++ )?"([^"\n]++)"$', re.M)
_MAKES_ROUTER = re.compile(
    r"\b(?:New(?:Router|ServeMux|Mux)|(?:gin|echo|fiber)\.(?:New|Default))\("
)
_METHOD_NAME = re.compile(rf'(?:\bMethod|[",] ?)({_VERBS})\b')


class Go:
    def __init__(self, table: RouteTable) -> None:
        self._table = table
        # The functions that declare routes, by their name.
        self._functions: dict[str, set[Router]] = {}
        # A package's import path or folder, a function's name, and where the call stands.
        self._calls: list[tuple[str, str, Mount]] = []
        # Each new router, and the function that makes it.
        self._made: dict[Router, Router] = {}

    def read(self, file: str, text: str) -> None:
        source = _File(file, text, self._table.check_time)
        for match in _CALL.finditer(source.masked):
            self._table.check_time()
            variable, receiver, name, function = match.groups()
            opener = match.end() - 1
            if function:
                self._function_call(source, function, opener)
                continue
            arguments = source.items(opener)
            router = source.router(opener, receiver)
            if not arguments:
                continue
            if name in ("Group", "Route", "PathPrefix"):
                self._group(source, router, variable, opener, arguments)
            elif name == "Mount" or "Strip" in source.source(arguments[-1])[:12]:
                self._mount(source, Mount(router, source.path(arguments[0])), arguments[-1])
            else:
                self._route(source, router, receiver, name, opener, arguments)
        for match in _MAKES_ROUTER.finditer(source.masked):
            function = source.function(match.start())
            self._made[source.new_router(match.start())] = function
            self._declare(function)

    def _declare(self, function: Router) -> None:
        self._functions.setdefault(function[1], set()).add(function)

    def _group(
        self, source: "_File", parent: Router, variable: str, opener: int, arguments: list[Span]
    ) -> None:
        is_closure = [source.masked.startswith("func(", start) for start, _ in arguments]
        mount = Mount(parent, "" if is_closure[0] else source.path(arguments[0]))
        group = (source.file, str(opener))
        self._table.mount(group, mount)
        self._declare(source.function(opener))
        if variable:
            source.variables[source.function(opener), variable] = group
        else:
            source.groups[opener] = group
            if len(arguments) > 1 and not any(is_closure):
                self._mount(source, mount, arguments[1])

    def _mount(self, source: "_File", mount: Mount, child: Span) -> None:
        """The child is a function, a call of one, or a variable that holds a new router."""
        text = source.masked[child[0] : min(child[1], child[0] + 200)]
        if "Strip" in text[:12]:
            text = text.rpartition(", ")[2]
        name = re.split(r"[^\w.]", re.sub(r"\w++(?:\{\}|\([^()]*+\))\.", "_.", text))[0]
        if name in text and (made := source.lookup(name, child[0])):
            if _MAKES_ROUTER.search(source.source(made)):
                self._table.mount(source.new_router(made[0]), mount)
                return
            name = source.source(made).partition("(")[0]
        self._calls.append((*source.qualified(name), mount))
        source.mounted.add(name)

    def _function_call(self, source: "_File", name: str, opener: int) -> None:
        is_declaration = source.masked.endswith(("func ", ") "), 0, opener - len(name))
        if is_declaration or name in source.mounted or len(self._calls) > _MAX_CALLS:
            return
        arguments = [source.source(each) for each in source.items(opener)[:4]]
        function = source.function(opener)
        given = next((each for each in arguments if (function, each) in source.variables), "")
        mount = Mount(source.router(opener, given), "")
        for each in arguments:
            if inline := re.fullmatch(r'(\w++)\.Group\("([^"]*+)"\)', each):
                mount = Mount(source.router(opener, inline[1]), route_template(inline[2]))
        # A call whose result is kept does not add to this router.
        if source.masked[opener - len(name) - 1] == "\t":
            self._calls.append((*source.qualified(name), mount))

    def _route(
        self,
        source: "_File",
        router: Router,
        receiver: str,
        name: str,
        opener: int,
        arguments: list[Span],
    ) -> None:
        methods: tuple[str, ...] = (name.upper(),) if name.upper() in METHODS else ()
        if name in ("Method", "Methods", "Handle") and len(arguments) > 2:
            methods, arguments = source.methods(arguments[0]), arguments[1:]
        path = source.path(arguments[0])
        if path.partition(" ")[0] in METHODS:
            method, _, path = path.partition(" ")
            methods = (method,)
        is_path = path.startswith("/") or not path
        if not is_path or (len(arguments) < 2 and name != "Combo"):
            self._table.is_incomplete |= UNKNOWN in path and name.startswith("Handle")
            return
        handlers = [] if name == "Combo" else [(methods, opener, arguments[-1])]
        position = source.closer(opener) + 1
        while chained := _CHAINED.match(source.masked, position):
            inner = chained.end() - 1
            position = source.closer(inner) + 1
            if chained[1] == "Methods":
                handlers = [(source.methods((inner, position)), opener, arguments[-1])]
            elif name == "Combo":
                last = source.items(inner)[-1:]
                handlers += [((chained[1].upper(),), inner, each) for each in last]
        if receiver == "http":
            router = ("", "http")
            self._table.apps.add(router)
        # For net/http, a trailing slash takes in everything below it.
        if name.startswith("Handle") and path.endswith("/") and not methods:
            path += "{*rest}"
        self._declare(source.function(opener))
        for methods, at, handler in handlers:
            line, target = source.line(at), source.target(handler)
            self._table.add(Route(router, methods, path, source.file, line, target))

    def finish(self) -> None:
        # Any of these may be the one that is mounted under a prefix.
        doubtful: set[Router] = set()
        for package, name, mount in self._calls:
            self._table.check_time()
            functions = self._functions.get(name, set())
            found = [each for each in functions if f"/{package}".endswith(f"/{each[0]}")]
            # A method's receiver does not name its package.
            found = found or list(functions if not package else ())
            if found and (package or len(found) == 1):
                self._table.mount(max(found, key=lambda each: len(each[0])), mount)
            elif mount.prefix:
                self._table.is_incomplete = True
                doubtful |= functions
        for router, function in self._made.items():
            if function not in doubtful:
                self._table.apps.add(function)
            if router not in self._table.mounts:
                self._table.mount(router, Mount(function, ""))


class _File(Code):
    def __init__(self, file: str, text: str, check_time: Callable[[], None]) -> None:
        super().__init__(text, check_time)
        self.file, self._folder = file, posixpath.dirname(file)
        self.groups: dict[int, Router] = {}
        self.variables: dict[tuple[Router, str], Router] = {}
        self.mounted: set[str] = set()
        self._functions = [(each.start(), each[1]) for each in _FUNCTION.finditer(self.masked)]
        self._imports = {
            (each[1] or posixpath.basename(each[2])).strip(): each[2]
            for each in _IMPORT.finditer(text)
        }

    def function(self, position: int) -> Router:
        """The function, or the named closure in one, that holds a position."""
        index = bisect_right(self._functions, (position,))
        for start, name in reversed(self._functions[max(index - 50, 0) : index]):
            body = self.masked.find("{", start, start + 500)
            if self.masked[start] != "\t" or position < self.closer(body):
                return self._folder, name
        return self._folder, ""

    def router(self, position: int, receiver: str) -> Router:
        function = self.function(position)
        if (function, receiver) in self.variables:
            return self.variables[function, receiver]
        opener = self.opener(position)
        while opener >= 0:
            if opener in self.groups:
                return self.groups[opener]
            opener = self.opener(opener)
        made = self.lookup(receiver, position) if receiver else None
        # A named closure adds to the group that calls it, though it uses the outer variable.
        is_own = made and self.function(made[0]) in (function, (self._folder, ""))
        if made and is_own and _MAKES_ROUTER.search(self.source(made)):
            return self.new_router(made[0])
        return function

    def new_router(self, position: int) -> Router:
        return self.file, f"line {self.line(position)}"

    def path(self, span: Span) -> str:
        text = self.source(span)[1:-1] if self.strings.get(span[0]) == span[1] else None
        if text is None:
            text = re.sub(r"\{(?:\$[^{}]++)?\}", "\n", self.values(span)[0])
        return route_template(text).replace("\n", UNKNOWN)

    def methods(self, span: Span) -> tuple[str, ...]:
        return tuple(each.upper() for each in _METHOD_NAME.findall(self.source(span)))

    def qualified(self, name: str) -> tuple[str, str]:
        owner, _, last = name.rpartition(".")
        return (self._imports.get(owner, "") if owner else self._folder), last

    def target(self, handler: Span) -> Target | None:
        name = re.fullmatch(r"(?:[\w.]++\()*+([\w.]++)\)*+", self.source(handler))
        if not name:
            return None
        package, last = self.qualified(name[1])
        return Target((package or self._folder) + "/", last)
