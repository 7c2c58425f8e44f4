"""A step as an agent writes it, checked against the rule of its action."""

import base64
from collections.abc import Collection
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, model_validator

from browserbridge_mcp.core.arguments import Arguments, Text
from browserbridge_mcp.core.file_names import check_file_name
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.json_text import dump_json, parse_json
from browserbridge_shared.steps import (
    ANY_STEP_TAKES,
    NARROWING_FIELDS,
    OPENS_A_PAGE,
    STEP_RULES,
    TARGET_FORMS,
    Step,
    StepRule,
    is_web_url,
    target_fields_of,
)
from browserbridge_shared.wire import Identifier, Name

_TARGET_HELP = "a target is exactly one of: ref, label, text, role (with name), or x and y"


def decode_base64(text: str) -> bytes:
    """Takes it wrapped in lines or unpadded, as command-line tools and models write it."""
    compact = "".join(text.split()).rstrip("=")
    try:
        return base64.b64decode(compact + "=" * (-len(compact) % 4), validate=True)
    except ValueError:
        raise ValueError("base64 is not valid base64 (leave out any data: prefix)") from None


def _as_object(given: object) -> object:
    try:
        text = given if isinstance(given, str) else dump_json(given)
        if len(text) > limits.VALUE_CHARS:
            raise ValueError(f"may have at most {limits.VALUE_CHARS} characters as JSON")
        value = parse_json(text)
    except BridgeError as error:
        raise ValueError(f"must be an object or its JSON text. {error.body.message[:-1]}") from None
    if not isinstance(value, dict):
        raise ValueError("must be an object or its JSON text")
    return value


# Listed as a text, since some models' APIs refuse an object whose fields are not named.
ToolArguments = Annotated[
    dict[str, Any], BeforeValidator(_as_object), WithJsonSchema({"type": "string"})
]


class FileArgument(Arguments):
    id: Identifier | None = None
    name: Annotated[str, AfterValidator(check_file_name)] | None = None
    mime_type: Name | None = None
    base64: str | None = None

    @model_validator(mode="after")
    def _is_one_form(self) -> Self:
        if self.model_fields_set == {"id"}:
            return self
        if self.id is not None or self.name is None or self.base64 is None:
            raise ValueError("a file is {name, mimeType, base64}, or {id} alone")
        decode_base64(self.base64)
        return self


class StepArgument(Arguments, Step):
    model_config = Arguments.model_config

    # Only a flow has secrets and checkpoints.
    checkpoint: ClassVar[None] = None  # type: ignore[misc]
    secret_origin: ClassVar[None] = None  # type: ignore[misc]

    value: Text | None = None
    values: list[Text] | None = Field(default=None, max_length=1000)
    fields: list[Annotated[list[Text], Field(min_length=2)]] | None = Field(
        default=None, min_length=1, max_length=limits.STEPS
    )
    files: list[FileArgument] | None = Field(  # type: ignore[assignment]
        default=None, min_length=1, max_length=20
    )
    arguments: ToolArguments | None = None

    @model_validator(mode="after")
    def _follows_its_rule(self) -> Self:
        given = set(self.model_dump(by_alias=True, exclude_none=True)) - set(ANY_STEP_TAKES)
        target, narrowing = given & target_fields_of(self.action), given & set(NARROWING_FIELDS)
        if target and target not in map(set, TARGET_FORMS):
            raise ValueError(f"has {' and '.join(sorted(target))}, but {_TARGET_HELP}")
        given = (given - target - narrowing) | ({"target"} if target else set())

        rule = STEP_RULES[self.action]
        if not any(set(form) <= given <= {*form, *rule.takes} for form in rule.needs):
            has = ", ".join(sorted(given)) or "nothing"
            lacks_target = not target and any("target" in form for form in rule.needs)
            hint = f" ({_TARGET_HELP})" if lacks_target else ""
            takes = f", and may have {', '.join(rule.takes)}" if rule.takes else ""
            needs = describe_needs(rule)
            raise ValueError(f"{self.action} needs {needs}{takes}, but has {has}{hint}")
        if narrowing and not (target or self.fields):
            raise ValueError("within, nth and optional go with a target, and this step has none")
        self._check_values(has_target=bool(target))
        return self

    def _check_values(self, has_target: bool) -> None:
        is_navigation = self.action in OPENS_A_PAGE
        if is_navigation and not is_web_url(self.url or ""):
            raise ValueError("url must start with http:// or https://")
        is_check = self.action in ("wait", "expect")
        if is_check and not has_target and (self.state is not None or self.value is not None):
            raise ValueError("state and value describe a target, and this step has none")
        own_format = {"fill": "markdown", "read": "csv"}.get(self.action)
        if self.format not in (None, own_format):
            raise ValueError(f"the only format of {self.action} is {own_format}")
        if self.action == "read" and not self.all and (self.next or self.format):
            raise ValueError("next and format go with all: true")
        if self.all and self.reveal:
            raise ValueError("all and reveal do not go together")
        if self.mobile and self.width is None:
            raise ValueError("mobile goes with width and height")
        if self.action == "handoff" and not (self.reason or "").strip():
            raise ValueError("reason is empty")
        if any(not entry[0].strip() for entry in self.fields or []):
            raise ValueError("each of fields is [label, value], and a label is empty")


def describe_needs(rule: StepRule) -> str:
    return ", or ".join(" + ".join(fields) or "nothing" for fields in rule.needs)


def describe_steps(unlisted: Collection[str] = ()) -> str:
    """The lines of `act`'s description. Actions that are used in the same way share one."""
    actions_by_usage: dict[str, list[str]] = {}
    for action, rule in STEP_RULES.items():
        if action in unlisted:
            continue
        forms = [
            ", or ".join(map("+".join, rule.needs)),
            *(f"{one} optional" for one in rule.takes),
        ]
        if usage := rule.usage or "; ".join(filter(None, forms)).replace("target", "T"):
            actions_by_usage.setdefault(usage, []).append(action)
    return "\n".join(f"{', '.join(names)}: {usage}" for usage, names in actions_by_usage.items())
