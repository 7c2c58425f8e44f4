"""Prints the wire contract as JSON, for generate.js to turn into TypeScript."""

import json
from types import ModuleType
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema

from browserbridge_shared import (
    errors,
    evidence,
    facts,
    limits,
    page_messages,
    sealed_messages,
    steps,
    survey,
    trail,
    wire,
)
from browserbridge_shared.model import WireModel


class WireSchema(GenerateJsonSchema):
    """Models as they travel: an absent value is left out, never null, and `type` is always set."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        result = super().model_schema(schema)
        for field in result["properties"].values():
            if "$ref" in field:
                # With a description beside it, a reference would become a second interface.
                field.pop("description", None)
        if "type" in result["properties"]:
            result["required"] = sorted({"type", *result.get("required", [])})
        return result


def models_in(module: ModuleType) -> list[type[WireModel]]:
    return [
        value
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, WireModel)
        and value.__module__ == module.__name__
    ]


def schemas_of(models: list[type[WireModel]]) -> JsonSchemaValue:
    _, schema = models_json_schema(
        [(model, "validation") for model in models], schema_generator=WireSchema
    )
    return schema["$defs"]


def interfaces_of(models: list[type[WireModel]]) -> JsonSchemaValue:
    """A model that has a base among them extends it, and lists only its own fields."""
    schemas, whole = schemas_of(models), schemas_of(models)
    for model in models:
        bases = [base.__name__ for base in model.__bases__ if base in models]
        if bases:
            inherited = [field for base in bases for field in whole[base]["properties"].items()]
            schema = schemas[model.__name__]
            schema["extends"] = [{"$ref": f"#/$defs/{base}"} for base in bases]
            schema["properties"] = dict(
                f for f in schema["properties"].items() if f not in inherited
            )
    return schemas


def type_of(request: type[WireModel]) -> str:
    return request.model_fields["type"].default


def contract() -> dict[str, Any]:
    answers = page_messages.ANSWER_TYPES
    modules = [errors, evidence, facts, page_messages, sealed_messages, steps, survey, trail, wire]
    return {
        "models": interfaces_of([model for module in modules for model in models_in(module)]),
        "requestModels": schemas_of(list(answers)),
        "requestNames": {type_of(request): request.__name__ for request in answers},
        "errorCodes": list(errors.ErrorCode),
        "constants": {
            "PROTOCOL": wire.PROTOCOL,
            "CLOSE_REPLACED": wire.CLOSE_REPLACED,
            "CLOSE_REVOKED": wire.CLOSE_REVOKED,
            "FEATURE_KEEPALIVE_ACK": wire.FEATURE_KEEPALIVE_ACK,
            "SEALING_LABEL": sealed_messages.SEALING_LABEL,
            "ANSWER_LABEL": sealed_messages.ANSWER_LABEL,
            "PAIRING_PREFIX": sealed_messages.PAIRING_PREFIX,
            "PURE_READS": sealed_messages.PURE_READS,
            "CONSENT_PATH": sealed_messages.CONSENT_PATH,
            "LIMITS": {name: value for name, value in vars(limits).items() if name.isupper()},
            "ANSWER_TYPES": {type_of(request): answer for request, answer in answers.items()},
            "TARGET_FORMS": steps.TARGET_FORMS,
            "NARROWING_FIELDS": steps.NARROWING_FIELDS,
            "ANY_STEP_TAKES": steps.ANY_STEP_TAKES,
            "STEP_RULES": {action: rule.to_wire() for action, rule in steps.STEP_RULES.items()},
        },
    }


if __name__ == "__main__":
    print(json.dumps(contract()))
