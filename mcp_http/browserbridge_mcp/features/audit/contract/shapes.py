"""Holds the shape of a value against a schema: its required fields, and its types."""

from dataclasses import dataclass, replace

from openapi_pydantic import Schema

from browserbridge_mcp.features.audit.contract.document import Document
from browserbridge_mcp.features.audit.contract.faults import Fault, Unreadable
from browserbridge_shared.request_details import Shape

# Schemas that refer to each other can branch without end.
_MAX_COMPARISONS = 20_000
_MAX_HINTS = 3


@dataclass
class Comparison:
    document: Document
    # A query, a path or a form, where every value is text.
    is_text: bool = False
    # Set if a field was not listed, and may have been there.
    is_partial: bool = False
    knew_fields: bool = False
    _left: int = _MAX_COMPARISONS

    def faults(self, shape: Shape, given: object, field: str) -> list[Fault]:
        self._left -= 1
        if self._left < 0:
            raise Unreadable("its schemas have too many alternatives")
        if given is None or isinstance(given, bool):
            return []
        if shape.type == "unknown":
            self.is_partial = True
            return []
        schema = self.document.part(Schema, given)
        extras = {**(getattr(given, "model_extra", None) or {}), **(schema.model_extra or {})}
        if shape.type == "null" and (extras.get("nullable") or extras.get("x-nullable")):
            return []
        if (types := _types_of(schema)) and not self._has_type(shape, types):
            return [self._wrong_type(shape, types, field)]
        found = [fault for one in schema.allOf or [] for fault in self.faults(shape, one, field)]
        for branches in filter(None, (schema.anyOf, schema.oneOf)):
            found += self._of_nearest(shape, list(branches), field)
        if shape.type == "object":
            found += self._of_fields(shape, schema, field)
        elif not schema.prefixItems:
            found += [
                fault
                for item in shape.items
                for fault in self.faults(item, schema.items, f"{field}[]")
            ]
        return list(dict.fromkeys(found))

    def _has_type(self, shape: Shape, types: list[str]) -> bool:
        kinds: set[str] = {shape.type, "number" if shape.type == "integer" else shape.type}
        if self.is_text:
            number = "number" if shape.parses_as == "integer" else None
            # A list or an object may be spelt in one text, and a file is a string to OpenAPI.
            kinds |= {"array", "object", "string", *filter(None, (shape.parses_as, number))}
        return not kinds.isdisjoint(types)

    def _wrong_type(self, shape: Shape, types: list[str], field: str) -> Fault:
        # A checkbox sends "on", an empty box sends "", and a form may repeat a name.
        is_form_habit = shape.empty or shape.type == "array" or "boolean" in types
        # Swagger 2 has no way to allow null.
        is_unsayable = shape.type == "null" and self.document.is_swagger
        given = "other text" if self.is_text and shape.type == "string" else shape.type
        problem = f"{field or 'The body'} must be {' or '.join(types)}, but is {given}."
        return Fault("wrong_type", problem, field, is_unsayable or (self.is_text and is_form_habit))

    def _of_nearest(self, shape: Shape, branches: list[object], field: str) -> list[Fault]:
        """Values are not known, so `oneOf` can only be taken as `anyOf`."""
        attempts = [self.faults(shape, branch, field) for branch in branches]
        of_this_type = [
            faults
            for faults in attempts
            if not any(one.kind == "wrong_type" and one.field == field for one in faults)
        ]
        if of_this_type:
            return min(of_this_type, key=len)
        types = [kind for one in branches for kind in _types_of(self.document.part(Schema, one))]
        return (
            [self._wrong_type(shape, list(dict.fromkeys(types)), field)] if types else attempts[0]
        )

    def _of_fields(self, shape: Shape, schema: Schema, field: str) -> list[Fault]:
        properties, prefix = schema.properties or {}, f"{field}." if field else ""
        self.knew_fields |= bool(properties or schema.required or schema.additionalProperties)
        absent = [
            name
            for name in schema.required or []
            if not self.has(shape, name)
            and not (name in properties and self.document.part(Schema, properties[name]).readOnly)
        ]
        found = [
            Fault("missing_field", f"{prefix}{name} is required.", prefix + name) for name in absent
        ]
        unknown = [name for name in shape.fields if name not in properties]
        if found and unknown and properties:
            hint = f" It sends {', '.join(unknown[:_MAX_HINTS])}, which the schema lacks."
            found[-1] = replace(found[-1], problem=found[-1].problem + hint)
        others = None if schema.patternProperties else schema.additionalProperties
        for name, value in shape.fields.items():
            found += self.faults(value, properties.get(name, others), prefix + name)
        return found

    def has(self, shape: Shape, name: str) -> bool:
        """Also true if that cannot be known. A form may spell it `tags[]` or `user.name`."""
        parts = (f"{name}[", f"{name}.") if self.is_text else ()
        if any(given == name or given.startswith(parts) for given in shape.fields):
            return True
        self.is_partial |= shape.partial
        return shape.partial


def _types_of(schema: Schema) -> list[str]:
    listed = schema.type if isinstance(schema.type, list) else [schema.type]
    return [kind.value for kind in listed if kind]
