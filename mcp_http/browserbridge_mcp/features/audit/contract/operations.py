"""What one operation expects, in the terms of OpenAPI 3 also if the document is Swagger 2."""

from dataclasses import dataclass

from openapi_pydantic import Operation, Parameter, RequestBody, SecurityScheme

from browserbridge_mcp.core.results import Json, as_object
from browserbridge_mcp.features.audit.contract.document import Document
from browserbridge_mcp.features.audit.contract.faults import Unreadable

FORM_TYPES = ("application/x-www-form-urlencoded", "multipart/form-data")


@dataclass(frozen=True)
class Expectation:
    parameters: list[Parameter]
    body: RequestBody | None
    # A request needs all the schemes of any one entry.
    security: list[list[SecurityScheme]]


def expectation_of(document: Document, path_item: Json, method: str) -> Expectation:
    given = as_object(path_item.get(method.lower()))
    listed = [*as_list(path_item.get("parameters")), *as_list(given.get("parameters"))]
    parameters = [document.follow(one) for one in listed]
    body = given.get("requestBody")
    if document.is_swagger:
        types = as_list(given.get("consumes", document.content.get("consumes")))
        body = _swagger_body(parameters, types)
        parameters = [
            one
            | {"schema": _swagger_schema(one), "explode": one.get("collectionFormat") == "multi"}
            for one in parameters
            if one.get("in") not in ("body", "formData")
        ]
    # The operation's own replace those of its path.
    checked = (document.part(Parameter, one) for one in parameters)
    by_place = {(one.param_in, one.name): one for one in checked}
    security = {"security": given.get("security", document.content.get("security"))}
    alternatives = document.part(Operation, security).security or []
    return Expectation(
        list(by_place.values()),
        document.part(RequestBody, body) if body else None,
        [[_scheme(document, name) for name in names] for names in alternatives],
    )


def as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def _scheme(document: Document, name: str) -> SecurityScheme:
    schemes = as_object(document.content.get("components")).get("securitySchemes")
    found = as_object(schemes or document.content.get("securityDefinitions")).get(name)
    if found is None:
        raise Unreadable(f"it does not define the security scheme {name}")
    found = document.follow(found)
    basic = {"type": "http", "scheme": "basic"} if found.get("type") == "basic" else {}
    return document.part(SecurityScheme, found | basic | {"flows": None})


def _swagger_body(parameters: list[Json], types: list[object]) -> Json | None:
    for one in parameters:
        if one.get("in") == "body":
            content = {str(kind): {"schema": one.get("schema")} for kind in types or ["*/*"]}
            return {"required": one.get("required", False), "content": content}
    fields = {str(one.get("name")): one for one in parameters if one.get("in") == "formData"}
    if not fields:
        return None
    required = [name for name, one in fields.items() if one.get("required")]
    properties = {name: _swagger_schema(one) for name, one in fields.items()}
    schema = {"type": "object", "properties": properties, "required": required}
    content = {kind: {"schema": schema} for kind in FORM_TYPES}
    return {"required": bool(required), "content": content}


def _swagger_schema(parameter: Json) -> Json:
    if parameter.get("type") == "file":
        return {}
    return {key: parameter[key] for key in ("type", "items") if key in parameter}
