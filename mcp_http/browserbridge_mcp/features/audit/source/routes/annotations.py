"""Spring and NestJS, where a controller and its methods are annotated with their paths."""

import re

from browserbridge_mcp.features.audit.source.code import Code
from browserbridge_mcp.features.audit.source.paths import UNKNOWN, join, route_template
from browserbridge_mcp.features.audit.source.routes.table import METHODS, Route, RouteTable

MAY_ROUTE = re.compile(r"@(?:Rest)?Controller\b")
_ANNOTATION = re.compile(
    r"@(Controller|Request|Get|Post|Put|Patch|Delete|All)(?:Mapping)?\b|(?<![.\w])class\s"
)
_PATH = re.compile(
    r"""(?:^\(|\b(?:value|path) ?[=:])[\s{\[]*+"""
    r"""(?:["']([^"']*+)|[A-Z_.a-z]++[,)+ ](?!=))"""
)


def read(file: str, code: Code, table: RouteTable) -> None:
    """Configuration may put a prefix before all routes, so none counts as resolved."""
    prefix, waiting = "", ""
    for match in _ANNOTATION.finditer(code.masked):
        if not match[1]:
            prefix, waiting = waiting or prefix, ""
            continue
        has_arguments = code.masked.startswith("(", match.end())
        end = code.closer(match.end()) + 1 if has_arguments else match.end()
        arguments = code.source((match.end(), end))
        written = _PATH.search(arguments)
        path = "" if not written else UNKNOWN if written[1] is None else route_template(written[1])
        if code.opener(match.start()) < 0:
            waiting, prefix = path or waiting, ""
            continue
        listed = re.findall(r"RequestMethod\.(\w++)", arguments) or [match[1].upper()]
        methods = tuple(each for each in listed if each in METHODS)
        table.add(Route((file, ""), methods, join(prefix, path), file, code.line(match.start())))
