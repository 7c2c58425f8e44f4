"""Routes as their files declare them, and their full paths through the routers' mounts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from browserbridge_mcp.features.audit.source import paths
from browserbridge_mcp.features.audit.source.paths import UNKNOWN, Sure
from browserbridge_mcp.features.audit.source.repository import LimitReached

MAX_ROUTES = 50_000
_MAX_MOUNT_DEPTH = 12
_MAX_PREFIXES = 16
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")

# A file or a package, and a name in it.
Router = tuple[str, str]
Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Target:
    """A handler that is declared apart from its route. It is sought only when asked for."""

    # A file, or a Go package's import path with a slash after it.
    location: str
    name: str


@dataclass(slots=True)
class Route:
    router: Router
    # Empty if the code does not limit them.
    methods: tuple[str, ...]
    path: str
    file: str
    line: int
    target: Target | None = None
    # By which templates refer to it.
    name: str = ""
    # The parts of an OpenAPI operation that the code shows.
    operation: Json | None = None
    security: tuple[str, ...] = ()
    # Rails serves `/items.json` by the route of `/items`.
    takes_format: bool = False


@dataclass(frozen=True, slots=True)
class Mount:
    parent: Router
    prefix: str
    security: tuple[str, ...] = ()
    # Flask's `register_blueprint` replaces the blueprint's own prefix.
    replaces_prefix: bool = False


@dataclass(frozen=True, slots=True)
class Endpoint:
    route: Route
    path: str
    sure: Sure
    security: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _Prefix:
    path: str
    is_rooted: bool
    security: tuple[str, ...]


@dataclass
class RouteTable:
    check_time: Callable[[], None]
    routes: list[Route] = field(default_factory=list)
    mounts: dict[Router, list[Mount]] = field(default_factory=dict)
    # Those that serve from `/`, unless they are mounted.
    apps: set[Router] = field(default_factory=set)
    own_prefixes: dict[Router, str] = field(default_factory=dict)
    own_security: dict[Router, tuple[str, ...]] = field(default_factory=dict)
    schemas: Json = field(default_factory=dict)
    security_schemes: Json = field(default_factory=dict)
    # Some code adds routes that could not be read.
    is_incomplete: bool = False
    _prefixes: dict[Router, list[_Prefix]] = field(default_factory=dict)

    def add(self, route: Route) -> None:
        self.check_time()
        if len(self.routes) == MAX_ROUTES:
            raise LimitReached(f"it has over {MAX_ROUTES:,} routes")
        self.routes.append(route)

    def mount(self, child: Router, mount: Mount) -> None:
        mounts = self.mounts.setdefault(child, [])
        if len(mounts) == _MAX_PREFIXES:
            self.is_incomplete = True
        elif child != mount.parent and mount not in mounts:
            mounts.append(mount)

    def endpoints(self) -> Iterator[Endpoint]:
        for route in self.routes:
            self.check_time()
            for prefix in self._prefixes_of(route.router, 0):
                path = "/" + paths.join(prefix.path, route.path).lstrip("/")
                sure: Sure = "low" if UNKNOWN in path else "high" if prefix.is_rooted else "medium"
                yield Endpoint(route, path, sure, prefix.security + route.security)
                if route.takes_format and not path.endswith(("}", "/")):
                    yield Endpoint(route, path + ".{format}", sure, ())

    def _prefixes_of(self, router: Router, depth: int) -> list[_Prefix]:
        if router in self._prefixes:
            return self._prefixes[router]
        own, security = self.own_prefixes.get(router, ""), self.own_security.get(router, ())
        # This also answers a cycle of mounts.
        self._prefixes[router] = [_Prefix(own, router in self.apps, security)]
        found = [
            _Prefix(
                paths.join(paths.join(outer.path, mount.prefix), own * (not mount.replaces_prefix)),
                outer.is_rooted,
                outer.security + mount.security + security,
            )
            for mount in self.mounts.get(router, [])
            if depth < _MAX_MOUNT_DEPTH
            for outer in self._prefixes_of(mount.parent, depth + 1)
        ]
        self.is_incomplete |= len(found) > _MAX_PREFIXES
        if found:
            self._prefixes[router] = list(dict.fromkeys(found))[:_MAX_PREFIXES]
        return self._prefixes[router]
