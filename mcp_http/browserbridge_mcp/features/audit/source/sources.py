"""Scans a repository: hands each file to its readers, and joins what they found."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from browserbridge_mcp.features.audit.source import openapi, request_sites
from browserbridge_mcp.features.audit.source.code import Code
from browserbridge_mcp.features.audit.source.constants import Constants, path_definitions
from browserbridge_mcp.features.audit.source.handlers import HandlerIndex
from browserbridge_mcp.features.audit.source.paths import PARAMETER, Place
from browserbridge_mcp.features.audit.source.repository import (
    SCRIPTS,
    TEMPLATES,
    LimitReached,
    Repository,
)
from browserbridge_mcp.features.audit.source.request_sites import Site
from browserbridge_mcp.features.audit.source.routes import (
    annotations,
    django,
    express,
    file_routes,
    go,
    python_routers,
    rails,
)
from browserbridge_mcp.features.audit.source.routes.python_names import Names
from browserbridge_mcp.features.audit.source.routes.table import (
    MAX_ROUTES,
    Endpoint,
    Json,
    RouteTable,
)
from browserbridge_mcp.features.audit.source.scripts import Script
from browserbridge_mcp.features.audit.source.site_ranking import SiteIndex
from browserbridge_shared.request_details import CallSite

MAX_SECONDS = 15.0
MAX_SITES = 100_000
_LIKELY = re.compile(r"api|[rR]out|url|[cC]lient|[cC]ontroller|(?:main|app|server|settings)\.")


def scan(root: Path, ignore: Sequence[str] = (), seconds: float = MAX_SECONDS) -> "Sources":
    """Blocks for up to about `seconds`. `ignore` holds patterns as in `.gitignore`."""
    return Sources(Repository(root), ignore, seconds)


class Sources:
    def __init__(self, repository: Repository, ignore: Sequence[str], seconds: float) -> None:
        self._repository = repository
        self._cuts: list[str] = []
        self._deadline = time.monotonic() + seconds
        self._endpoints: list[Endpoint] = []
        with self._phase("listing its files", seconds * 0.65):
            repository.list_files(ignore)
        reader = _Reader(repository)
        self._table, self._sites = reader.table, reader.index
        with self._phase("reading its files", seconds * 0.2):
            # If time runs out, the files that matter most have been read.
            for file in sorted(repository.files, key=lambda each: not _LIKELY.search(each)):
                reader.read(file)
        with self._phase("following its routers", seconds * 0.15):
            reader.finish()
        with self._phase("resolving its routes", seconds * 0.1):
            for each in islice(reader.table.endpoints(), MAX_ROUTES):
                self._endpoints.append(each)
                if each.route.name:
                    path = PARAMETER.sub("{}", each.path)
                    reader.constants.add(f"route {each.route.name}", each.route.file, [path])
        with self._phase("resolving its request sites", 0):
            for site in reader.sites:
                repository.check_time()
                self._sites.add(site, reader.constants)
        self._handlers = HandlerIndex(repository, self._endpoints)
        self.gaps = self._cuts + repository.gaps()

    @contextmanager
    def _phase(self, activity: str, spare_seconds: float) -> Iterator[None]:
        """A phase that meets a limit ends early, and leaves time for the later ones."""
        self._repository.deadline = self._deadline - spare_seconds
        try:
            yield
        except LimitReached as limit:
            self._cuts.append(f"The scan of the repository stopped {activity}, as {limit}.")

    def request_site(
        self, method: str, path: str, stack: Sequence[CallSite] = (), field: str | None = None
    ) -> Place | None:
        """The call that names this request. `field` decides between equal ones."""
        return self._sites.find(method.upper(), path, stack, field)

    def handler(self, method: str, path: str) -> Place | None:
        """If the path has no route for this method, the handler of another method."""
        return self._handlers.find(method.upper(), path)

    def as_openapi(self) -> Json:
        skipped = self._repository.skipped_files()
        suffixes = tuple({Path(each.route.file).suffix for each in self._endpoints})
        is_incomplete = (
            self._table.is_incomplete
            or bool(self._cuts)
            or len(self._endpoints) in (0, MAX_ROUTES)
            or any(each.endswith((*suffixes, "/")) for each in skipped)
        )
        return openapi.document(self._endpoints, self._table, is_incomplete)


class _Reader:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.table = RouteTable(repository.check_time)
        self.constants, self.index = Constants(), SiteIndex(repository)
        self.sites: list[Site] = []
        self._names = Names(repository)
        self._python = python_routers.PythonRouters(self._names, self.table)
        self._express = express.Express(self.table, self.constants)
        self._django, self._go = django.Django(self._names, self.table), go.Go(self.table)

    def read(self, file: str) -> None:
        self._repository.check_time()
        text = self._repository.read(file)
        try:
            if file.endswith((*SCRIPTS, *TEMPLATES)):
                self._script(file, text)
            elif file.endswith(".py"):
                self._module(file, text)
            elif file.endswith(".go") and go.MAY_ROUTE.search(text):
                self._go.read(file, text)
            elif rails.ROUTES_FILE.search(file):
                rails.Rails(file, self.table).read(text)
            if file.endswith((".java", ".kt", ".ts")) and annotations.MAY_ROUTE.search(text):
                annotations.read(file, Code(text, self._repository.check_time), self.table)
        except RecursionError:
            self._repository.skip(file, "it is nested too deeply")

    def finish(self) -> None:
        self._express.finish()
        self._go.finish()

    def _module(self, file: str, text: str) -> None:
        if python_routers.MAY_ROUTE.search(text) and (scope := self._names.scope(file)):
            self._python.read(scope)
        if django.MAY_ROUTE.search(text) and (scope := self._names.scope(file)):
            self._django.read(scope)

    def _script(self, file: str, text: str) -> None:
        file_routes.read(file, text, self.table)
        may_route = file.endswith(SCRIPTS) and express.may_route(text)
        if not may_route and not request_sites.may_request(text):
            return
        script = Script(file, text, self._repository)
        routes = self._express.read(script) if may_route else set()
        strings = request_sites.path_strings(script)
        for name, position, values in path_definitions(script, strings):
            values = [script.with_shared_names(each) for each in values]
            self.constants.add(name, file, values)
            self.index.add_base(name, values)
            if not routes:
                line = script.line(position)
                self._add(Site(file, line, line, values, (), "mention"))
        for site in request_sites.calls(script, strings, routes):
            self._add(site)
        for site in request_sites.attributes(script):
            self._add(site)

    def _add(self, site: Site) -> None:
        self._repository.check_time()
        if len(self.sites) == MAX_SITES:
            raise LimitReached(f"it has over {MAX_SITES:,} request sites")
        self.sites.append(site)
