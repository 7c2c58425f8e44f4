"""The base of every tool's arguments: their validation, error messages and JSON Schema."""

from functools import cache, partial
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from browserbridge_mcp.core.lenient.correction import describe_correction
from browserbridge_mcp.core.lenient.placeholders import REFUSED
from browserbridge_mcp.core.lenient.schema import schema_of
from browserbridge_mcp.core.lenient.spelling import strict_spelling
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.model import WireModel
from browserbridge_shared.steps import Value
from browserbridge_shared.wire import Identifier

_PROBLEMS_SHOWN = 3
_NAMES_SHOWN = 5
_COPIED_PLACEHOLDER = "is a placeholder: put your own value in its place"
# Bounds and patterns are left out to save tokens. Breaking one gets an error that names it.
_SCHEMA_KEYWORDS = ("type", "enum", "required")
# Taken from the models that know it from Playwright, and not worth its tokens to the others.
_UNLISTED_CHOICES = frozenset({"ControlOrMeta"})


def _as_text(value: object) -> object:
    """Models often write a value as a JSON number or boolean."""
    if value in REFUSED:
        raise ValueError(_COPIED_PLACEHOLDER)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return str(value).removesuffix(".0")
    return value


Text = Annotated[Value, BeforeValidator(_as_text)]


class Arguments(WireModel):
    """Unlike on the wire, an unknown field is refused: a misspelt one would change the meaning."""

    model_config = ConfigDict(extra="forbid", validate_by_name=False, allow_inf_nan=False)

    # Whether `parse_arguments` takes the other spellings that clients and models use.
    is_lenient: ClassVar[bool] = True

    @model_validator(mode="before")
    @classmethod
    def _check_names(cls, given: Any) -> Any:
        # A text that could be parsed has been, by now.
        if isinstance(given, str) and given.lstrip().startswith(("[", "{")):
            raise ValueError("must be an object, and is a text that is not valid JSON")
        if not isinstance(given, dict):
            raise ValueError("must be an object")
        fields = takes_number(cls)
        if unknown := [str(name)[:40] for name in given if name not in fields]:
            raise ValueError(
                f"unknown field {', '.join(unknown[:_NAMES_SHOWN])} (known: {', '.join(fields)})"
            )
        for name, value in given.items():
            # Pydantic would read `true` as tab 1.
            if fields[name] and isinstance(value, bool):
                raise ValueError(f"{name} must be a number")
            if value in REFUSED:
                raise ValueError(f"{name} {_COPIED_PLACEHOLDER}")
        # Some clients send null for every optional argument.
        return {name: value for name, value in given.items() if value is not None}


@cache
def takes_number(model: type[Arguments]) -> dict[str, bool]:
    """Whether each field, by its name on the wire, takes a number."""
    return {
        field.alias or name: field.annotation in (int, int | None, float | None)
        for name, field in model.model_fields.items()
    }


class BrowserArguments(Arguments):
    browser_instance_id: Identifier | None = None


class PageArguments(BrowserArguments):
    tab_id: int | None = Field(default=None, ge=0, lt=2**31)


class ActionArguments(PageArguments):
    idempotency_key: Identifier | None = None


Parsed = TypeVar("Parsed", bound=Arguments)


def parse_arguments(model: type[Parsed], given: object) -> Parsed:
    """Takes any spelling that has one meaning. Otherwise the error shows the corrected call."""
    if model.is_lenient:
        given = strict_spelling(given, schema_of(model))
    try:
        return model.model_validate(given)
    except ValidationError as error:
        problems = error.errors(include_url=False, include_input=False)[:_PROBLEMS_SHOWN]
    message = f"{'; '.join(map(_explain, problems))}. Nothing was sent."
    if model.is_lenient:
        message += f" {correction_of(model, given)}"
    place = problems[0]["loc"]
    step = place[1] if len(place) > 1 and place[0] == "steps" else None
    raise BridgeError(ErrorCode.INVALID_TOOL_INPUT, message, step=step)


def correction_of(model: type[Arguments], given: object) -> str:
    """The sentence of an error that shows the call as it should be."""
    return describe_correction(given, schema_of(model), partial(_problems, model))


def _problems(model: type[Arguments], given: object) -> list[ErrorDetails]:
    try:
        model.model_validate(given)
    except ValidationError as error:
        return error.errors(include_url=False, include_input=False)
    return []


def _explain(problem: ErrorDetails) -> str:
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])
    reason = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "string_pattern_mismatch":
        reason = "must be a ref such as e12, from an earlier look at the page"
        if problem["loc"][-1] == "locale":
            reason = "must be a language tag such as de-DE"
    return f"{place.removeprefix('.')}: {reason}" if place else reason


def portable_schema(
    model: type[Arguments], unlisted: frozenset[str] = frozenset()
) -> dict[str, Any]:
    """The JSON Schema, in the small subset that every model's API takes.

    `unlisted` names fields and choices to leave out. They are accepted all the same.
    """
    return _simplify(schema_of(model), unlisted | _UNLISTED_CHOICES)


def _simplify(node: dict[str, Any], unlisted: frozenset[str]) -> dict[str, Any]:
    simple = {keyword: node[keyword] for keyword in _SCHEMA_KEYWORDS if keyword in node}
    if "enum" in node:
        simple["enum"] = [choice for choice in node["enum"] if choice not in unlisted]
    if "items" in node:
        simple["items"] = _simplify(node["items"], unlisted)
    if "properties" in node:
        simple["properties"] = {
            name: _simplify(one, unlisted)
            for name, one in node["properties"].items()
            if name not in unlisted
        }
    return simple
