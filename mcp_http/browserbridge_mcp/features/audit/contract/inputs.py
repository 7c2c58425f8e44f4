"""Holds one request's credentials, parameters and body against what its operation expects."""

import re
from fnmatch import fnmatchcase
from urllib.parse import parse_qsl, urlsplit

from openapi_pydantic import Parameter, RequestBody, Schema, SecurityScheme

from browserbridge_mcp.features.audit.contract.credentials import (
    NotSeen,
    credential_faults,
    scheme_fault,
)
from browserbridge_mcp.features.audit.contract.document import Document
from browserbridge_mcp.features.audit.contract.faults import Fault, Kind
from browserbridge_mcp.features.audit.contract.operations import FORM_TYPES, Expectation
from browserbridge_mcp.features.audit.contract.shapes import Comparison
from browserbridge_shared.evidence import SeenRequest
from browserbridge_shared.request_details import RequestDetails, Shape
from browserbridge_shared.secret_words import names_credential

# What the browser puts in place of a segment that may be a secret.
MASK = "…"


class Inputs:
    def __init__(self, document: Document, request: SeenRequest) -> None:
        self._document, self._sent = document, request.details or RequestDetails()
        self._query = dict(parse_qsl(urlsplit(request.url).query))
        self._text, self._json = Comparison(document, is_text=True), Comparison(document)
        self._unseen: set[str] = set()

    @property
    def unseen(self) -> list[str]:
        """The parts that the operation asks for, and that the browser did not show."""
        is_partial = self._text.is_partial or self._json.is_partial
        return sorted(self._unseen | ({"some fields"} if is_partial else set()))

    def faults(self, expected: Expectation, path_values: dict[str, str]) -> list[Fault]:
        found = self.path_faults(expected, path_values)
        try:
            found += credential_faults(expected.security, self._sent)
        except NotSeen:
            self._unseen.add("the credentials")
        for parameter in expected.parameters:
            if parameter.param_in.value == "query":
                found += self._of_query(parameter)
            elif parameter.param_in.value != "path" and parameter.required:
                found += self._of_header_or_cookie(parameter)
        return found + (self._of_body(expected.body) if expected.body else [])

    @property
    def has_unjudged_body(self) -> bool:
        """It has fields, and the contract names none to hold them against."""
        body = self._sent.body
        return bool(body and body.fields) and not (self._json.knew_fields or self._text.knew_fields)

    def path_faults(self, expected: Expectation, values: dict[str, str]) -> list[Fault]:
        found = []
        for one in expected.parameters:
            text = values.get(one.name, MASK)
            if one.param_in.value == "path" and MASK not in text:
                faults = self._text.faults(_shape_of(text), one.param_schema, one.name)
                found += _unset(one.name, text, not faults) or faults
        return found

    def _of_query(self, parameter: Parameter) -> list[Fault]:
        query, name = self._sent.query, parameter.name
        if query is None:
            self._unseen.add("the query")
            return []
        if name in query.fields:
            faults = self._text.faults(query.fields[name], parameter.param_schema, name)
            return (faults and _unset(name, self._query.get(name, ""), False)) or faults
        if not parameter.required or self._text.has(query, name):
            return []
        # The fields of an object are sent under their own names.
        is_spread = bool(self._document.part(Schema, parameter.param_schema or {}).properties)
        kind: Kind = "missing_auth" if names_credential(name) else "missing_field"
        return [Fault(kind, f"The query parameter {name} is required.", name, is_spread)]

    def _of_header_or_cookie(self, parameter: Parameter) -> list[Fault]:
        place, name = parameter.param_in.value, parameter.name
        as_key = SecurityScheme.model_validate({"type": "apiKey", "in": place, "name": name})
        try:
            fault = scheme_fault(as_key, self._sent)
        except NotSeen:
            self._unseen.add(f"the {place}s")
            return []
        if fault is None or place == "cookie" or names_credential(name):
            return [fault] if fault else []
        return [Fault("missing_field", fault.problem, name)]

    def _of_body(self, body: RequestBody) -> list[Fault]:
        sent, types = self._sent, list(body.content)
        if sent.has_body is False:
            problem = f"Needs a body in {' or '.join(types)}, but has none."
            return [Fault("missing_field", problem, "body")] if body.required else []
        accepted = next((one for one in types if _is_type(sent.content_type or "", one)), None)
        if accepted is None and sent.content_type and types:
            problem = f"The body must be {' or '.join(types)}, but is {sent.content_type}."
            return [Fault("wrong_type", problem, "content-type")]
        schema = body.content[accepted or types[0]].media_type_schema if types else None
        is_form = sent.content_type in FORM_TYPES
        if sent.invalid_json:
            return [Fault("wrong_type", "The body is not the JSON that its type says.", "body")]
        if sent.body is not None:
            return (self._text if is_form else self._json).faults(sent.body, schema, "")
        if is_form or "json" in (sent.content_type or "json"):
            self._unseen.add("the body")
        return []


def _unset(name: str, text: str, fits_type: bool) -> list[Fault]:
    """JavaScript writes these for a variable that has no value. "null" may be meant as text."""
    if text not in ("undefined", "NaN", "[object Object]") and (text != "null" or fits_type):
        return []
    return [Fault("wrong_type", f"{name} is {text}, as from a variable that is not set.", name)]


def _is_type(sent: str, accepted: str) -> bool:
    """Servers take either kind of form, and any kind of JSON, whichever their document names."""
    accepted = accepted.partition(";")[0].strip().lower()
    is_form = sent in FORM_TYPES and accepted in FORM_TYPES
    is_json = sent.endswith("json") and accepted.endswith("json")
    return is_form or is_json or fnmatchcase(sent, accepted)


def _shape_of(text: str) -> Shape:
    if re.fullmatch(r"-?\d+", text):
        return Shape(type="string", parses_as="integer")
    if re.fullmatch(r"-?\d*\.\d+", text):
        return Shape(type="string", parses_as="number")
    return Shape(type="string", parses_as="boolean" if text in ("true", "false") else None)
