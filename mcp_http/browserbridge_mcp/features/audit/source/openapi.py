"""The routes of a repository as an OpenAPI document."""

import re

from browserbridge_mcp.features.audit.source.paths import PARAMETER, UNKNOWN
from browserbridge_mcp.features.audit.source.routes.table import METHODS, Endpoint, Json, RouteTable


def document(endpoints: list[Endpoint], table: RouteTable, is_incomplete: bool) -> Json:
    described: Json = {}
    # Of two routes for one path and method, the surer one stays.
    for endpoint in sorted(endpoints, key=lambda each: each.sure != "high"):
        path, parameters = _path(endpoint)
        for method in endpoint.route.methods or METHODS:
            if method in METHODS:
                operations = described.setdefault(path, {})
                operations.setdefault(method.lower(), _operation(endpoint, parameters))
    return {
        "openapi": "3.1.0",
        "info": {"title": "The routes in the repository", "version": "0"},
        "x-incomplete": is_incomplete or any(each.sure != "high" for each in endpoints),
        "paths": described,
        "components": {"schemas": table.schemas, "securitySchemes": table.security_schemes},
    }


def _path(endpoint: Endpoint) -> tuple[str, dict[str, bool]]:
    """The path, and for each of its parameters whether it spans segments."""
    parameters: dict[str, bool] = {}

    def named(match: re.Match[str]) -> str:
        name = re.sub(r"\W", "", match[1]) or ("unknown" if match[0] == UNKNOWN else "rest")
        name = f"{name}{len(parameters)}" if name in parameters else name
        parameters[name] = match[1].startswith("*")
        return f"{{{name}}}"

    return PARAMETER.sub(named, endpoint.path), parameters


def _operation(endpoint: Endpoint, in_path: dict[str, bool]) -> Json:
    operation = dict(endpoint.route.operation or {})
    declared = operation.pop("parameters", [])
    schemas = {each["name"]: each["schema"] for each in declared if each["in"] == "query"}
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": schemas.get(name, {})}
        | ({"x-catch-all": True} if spans_segments else {})
        for name, spans_segments in in_path.items()
    ]
    for each in declared:
        # Under a prefix that was not resolved, a supposed query parameter may be in the path.
        is_doubtful = each["in"] == "query" and (each["name"] in in_path or endpoint.sure != "high")
        if not is_doubtful and not any(_is_same(each, other) for other in parameters):
            parameters.append(each)
    if parameters:
        operation["parameters"] = parameters
    if endpoint.security:
        operation["security"] = [{name: [] for name in endpoint.security}]
    return operation | {"x-sure": endpoint.sure}


def _is_same(one: Json, other: Json) -> bool:
    return (one["name"], one["in"]) == (other["name"], other["in"])
