"""The other spellings of a step, and which of its empty values mean something.

With OpenAI's Responses API, a model fills every field of a step with "", 0, [] or false. The rule
of the action says which of those it cannot take. Some that it can take would be harmful as padding:
`nth: 0` picks the first of several matches, and `promptText: ""` accepts a dialog. So these count
only in a step that shows no padding.
"""

import re
from typing import Any

from browserbridge_mcp.core.lenient.schema import Json
from browserbridge_shared.steps import (
    ANY_STEP_TAKES,
    NARROWING_FIELDS,
    STEP_RULES,
    TARGET_FIELDS,
    UNLISTED_IN_LEAN,
    Action,
)

_DECORATED_REF = re.compile(r"@(e[0-9]+)|\[(?:ref=)?(e[0-9]+)\]|ref=(e[0-9]+)")
# Each is a ref or a text.
_REF_OR_TEXT = ("within", "to", "next")
_NAMED_TARGETS = {"ref", "label", "text", "role", "name"}
_TEXT_FIELD_ROLES = ("textbox", "searchbox", "combobox", "spinbutton")
_OTHER_AXIS = {"x": "y", "y": "x", "toX": "toY", "toY": "toX"}


def bare_ref(text: Any) -> Any:
    """`e3` for `[e3]` or `@e3`, as other browser tools write it."""
    found = _DECORATED_REF.fullmatch(text) if isinstance(text, str) else None
    return found[found.lastindex or 0] if found else text


def action_of(step: Json) -> Action | None:
    return next((action for action in STEP_RULES if action == step.get("action")), None)


def fields_of(action: Action) -> set[str]:
    """Every field that the action takes in any of its forms."""
    rule = STEP_RULES[action]
    fields = {*ANY_STEP_TAKES, *rule.takes, *(field for form in rule.needs for field in form)}
    if "target" in fields:
        return {*fields, *TARGET_FIELDS, *NARROWING_FIELDS} - {"target"}
    return fields


def strict_step(given: Json, empty: Json, schema: Json) -> Json:
    """`given` has the fields with a value, and `empty` the others."""
    action = action_of(given)
    if action is None:
        # Kept for the corrected call, which may find the action.
        return given | {name: empty[name] for name in ("value", "checked") if name in empty}
    step = {name: bare_ref(one) if name in _REF_OR_TEXT else one for name, one in given.items()}
    if "fields" in step:
        step["fields"] = [row and [bare_ref(row[0]), *row[1:]] for row in step["fields"]]
    if schema["properties"].keys() - UNLISTED_IN_LEAN <= {*given, *empty}:
        _drop_forced_choices(step, action, schema)
    if action != "call_tool" and step.get("arguments") in ({}, "{}"):
        del step["arguments"]
    if isinstance(step.get("locale"), str):
        step["locale"] = step["locale"].replace("_", "-")
    if action == "read" and step.get("format") == "markdown":
        del step["format"]
    step |= {name: empty[name] for name in _meant(step, empty, action)}
    if action == "check":
        step.setdefault("checked", True)
    if action == "select" and "value" in step and step.get("values") in (None, [step["value"]]):
        value = step.pop("value")
        step["values"] = value if isinstance(value, list) else [value]
    return step


def _drop_forced_choices(step: Json, action: Action, schema: Json) -> None:
    """A model that must fill every field has no empty value for a field with fixed choices."""
    fields = schema["properties"]
    forced = [name for name in step.keys() - fields_of(action) if "enum" in fields.get(name, {})]
    if forced and (step.get("state") == "visible" or step.keys().isdisjoint(TARGET_FIELDS)):
        forced.append("state")
    # Or such a model could never send a bare `viewport`.
    if forced and step.keys().isdisjoint({"width", "locale"}):
        forced.append("colorScheme")
    for name in forced:
        step.pop(name, None)


def _meant(step: Json, empty: Json, action: Action) -> set[str]:
    """The names of the empty values that have a meaning in this step."""
    takes = fields_of(action)
    zeros = {name for name in empty if empty[name] == 0 and empty[name] is not False}
    texts = {name for name in empty if empty[name] == ""}
    has_name = not step.keys().isdisjoint(_NAMED_TARGETS)

    # Those that the step cannot do without.
    meant = {name for name in zeros if _OTHER_AXIS.get(name) in step}
    if action == "check" and empty.get("checked") is False:
        meant.add("checked")
    if action in ("fill", "type") and "value" in texts and "fields" not in step:
        meant.add("value")
    if action == "select" and step.keys().isdisjoint({"value", "values"}):
        if empty.get("values") == []:
            meant.add("values")
        elif "value" in texts:
            meant.add("value")

    # Those that could be padding.
    numbers = {"timeoutMs"}
    if not has_name and "fields" not in step:
        numbers |= {"x", "y"}
    if "to" not in step:
        numbers |= {"toX", "toY"}
    if has_name or "fields" in step:
        numbers.add("nth")
    doubtful = {*(numbers & takes & zeros), "promptText"}
    if action in ("wait", "expect") and not step.keys().isdisjoint(TARGET_FIELDS):
        doubtful.add("value")
        if "value" in texts and _may_expect_an_empty_field(step):
            meant.add("value")
    # It stays to be refused, or `expect` would hold for a box that is checked.
    doubtful.add("checked")
    # To spell out `optional: false` is no sign of padding.
    plain = {name for name in takes & empty.keys() if name not in zeros | texts}
    if empty.keys() <= meant | doubtful | plain:
        meant |= doubtful & empty.keys()
    if step.get("dialog") != "accept" and len(empty) > 1:
        meant.discard("promptText")
    return meant


def _may_expect_an_empty_field(step: Json) -> bool:
    """In doubt the check stays, since it is better to fail than to hold for a wrong reason."""
    names_a_field = "label" in step or "ref" in step or step.get("role") in _TEXT_FIELD_ROLES
    return names_a_field and "state" not in step
