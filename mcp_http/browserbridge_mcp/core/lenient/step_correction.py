"""Guesses at the step that was meant, and gives it the fields that its action needs."""

from typing import Any

from browserbridge_mcp.core.lenient.guesses import nearest
from browserbridge_mcp.core.lenient.placeholders import YOUR_VALUE, Placeholder, one_of
from browserbridge_mcp.core.lenient.schema import Json
from browserbridge_mcp.core.lenient.spelling import PAIR_NAMES
from browserbridge_mcp.core.lenient.step_spelling import action_of, fields_of
from browserbridge_shared.steps import (
    ANY_STEP_TAKES,
    NARROWING_FIELDS,
    OPENS_A_PAGE,
    STEP_RULES,
    TARGET_FIELDS,
    Action,
    is_web_url,
    target_fields_of,
)

# Of several targets, the most exact one is kept.
_TARGETS = (("ref",), ("role", "name"), ("label",), ("text",), ("name",), ("role",), ("x", "y"))
# Where an action takes what was given under a name that it does not take.
_MOVES = {"value": ("checked", "key", "url", "reason", "direction"), "values": ("value",)}
_STATES = {"true": True, "1": True, "false": False, "0": False}


def as_batch(given: Json, schema: Json) -> Json:
    """The arguments of `act`, for a step whose fields stand beside those of the batch."""
    batch = {name: given[name] for name in given if name in schema["properties"]}
    return {"steps": [{name: given[name] for name in given if name not in batch}], **batch}


def with_action(step: Json) -> Json:
    """Finds the action, also in `{"click": "Save"}` and `{"type": "click"}`."""
    actions = list(STEP_RULES)
    if "action" not in step:
        for name, value in step.items():
            others = {key: step[key] for key in step if key != name}
            if name in ("type", "kind", "op", "command") and nearest(value, actions):
                return with_action({"action": value, **others})
            if name in actions:
                return {"action": name, **_operand(name, value), **others}
        return step
    if step["action"] in ("fill", "click") and "checked" in step and not step.get("value"):
        return {key: step[key] for key in step if key != "value"} | {"action": "check"}
    if step["action"] == "click" and step.get("button") == "right":
        return {key: step[key] for key in step if key != "button"} | {"action": "right_click"}
    if step["action"] == "uncheck":
        return step | {"action": "check", "checked": False}
    return step | {"action": nearest(step["action"], actions) or step["action"]}


def _operand(action: str, value: Any) -> Json:
    if isinstance(value, dict):
        return value
    if action == "call_tool":
        return {"name": value}
    return {"url" if action in OPENS_A_PAGE else "key" if action == "press" else "text": value}


def following_its_rule(given: Json, schema: Json) -> Json:
    action = action_of(given)
    if action is None:
        return given | {"action": one_of("action", schema["properties"]["action"])}
    step = _moved(dict(given), action)
    takes = fields_of(action)
    target = next((form for form in _TARGETS if form[-1] in step and form[0] in step), ())
    if not target and step.keys() & {"x", "y"}:
        target = ("x", "y")
    named = {name: step.get(name, Placeholder(f"<{name}>")) for name in target if name in takes}
    if action == "call_tool":
        named = {}
    elif target == ("name",) and named:
        named = {"label" if action in ("fill", "check", "select") else "text": step["name"]}

    rule = STEP_RULES[action]
    has = {*step.keys() - target_fields_of(action), *(["target"] if named else [])}
    form = max(rule.needs, key=lambda one: (len(has.intersection(one)), -len(one)))
    allowed = {*form, *rule.takes, *ANY_STEP_TAKES}
    if "target" not in allowed:
        named = {}
    elif "target" in form and not named:
        named = {"label" if "value" in form else "text": Placeholder("<its words on the page>")}
    if named or "fields" in form:
        allowed.update(NARROWING_FIELDS)
    missing = [name for name in form if name not in has and name != "target"]
    step = {"action": action, **named, **{name: step[name] for name in step if name in allowed}}
    step |= {name: one_of(name, schema["properties"][name]) for name in missing}
    return _with_fitting_values(step, action, has_target=bool(named))


def _moved(step: Json, action: Action) -> Json:
    takes = fields_of(action)
    # Other browser tools call what is typed `text`.
    is_typed = action == "type" or (action == "fill" and step.keys() & TARGET_FIELDS != {"text"})
    if is_typed and "text" in step and not step.get("value"):
        step["value"] = step.pop("text")
    if "text" in step and "text" not in takes:
        step.setdefault("value", step.pop("text"))
    if action in ("wait", "expect") and "checked" in step:
        step.setdefault("value", step.pop("checked"))
    if action == "press" and isinstance(held := step.get("modifiers"), list) and "key" in step:
        step["key"] = "+".join(map(str, [*held, step["key"]]))
    for old, new_names in _MOVES.items():
        new = next((name for name in new_names if name in takes), None)
        if new and old in step and old not in takes:
            value = step.pop(old)
            value = value[0] if isinstance(value, list) and len(value) == 1 else value
            if new == "checked":
                value = _STATES.get(str(value).lower(), Placeholder("<true|false>"))
            # `checked` and an empty `value` may be there only by default.
            if new == "checked" or not step.get(new):
                step[new] = value
    if isinstance(step.get("fields"), list):
        step["fields"] = _as_pairs(step["fields"])
    return step


def _as_pairs(rows: list[Any]) -> list[Any]:
    """Each item has been made a list by now, so `["Name", "Ada"]` is two rows of one text."""
    rows = [row if isinstance(row, list) else [row] for row in rows]
    if len(rows) == 2 and all(len(row) == 1 and not isinstance(row[0], dict) for row in rows):
        rows = [rows[0] + rows[1]]
    pairs: list[list[Any]] = []
    for row in rows:
        if len(row) == 1 and isinstance(entry := row[0], dict):
            label = next((entry[name] for name in PAIR_NAMES if name in entry), None)
            pairs += [[label, entry.get("value")]] if label else list(map(list, entry.items()))
        elif len(row) < 2:
            # It may be a label or a value, and a value is not shown.
            pairs.append([None, None])
        else:
            pairs.append(row)
    return [
        [
            label if str(label or "").strip() else Placeholder("<label>"),
            *(YOUR_VALUE if value is None else value for value in values),
        ]
        for label, *values in pairs
    ]


def _with_fitting_values(step: Json, action: Action, has_target: bool) -> Json:
    """Mends what `StepArgument` checks beyond the rule."""
    url = step.get("url")
    if action in OPENS_A_PAGE and isinstance(url, str) and not isinstance(url, Placeholder):
        host = url.partition("/")[0]
        if "." in host and ":" not in host and " " not in host:
            step["url"] = f"https://{url}"
        elif not is_web_url(url):
            step["url"] = Placeholder("<https://…>")
    unfit = set()
    if action in ("wait", "expect") and not has_target:
        unfit |= {"state", "value"}
    if step.get("format") != {"fill": "markdown", "read": "csv"}.get(action):
        unfit.add("format")
    if action == "read" and (step.get("next") or ("format" in step and "format" not in unfit)):
        step["all"] = True
    if "width" not in step:
        unfit.add("mobile")
    if step.get("all"):
        unfit.add("reveal")
    if "reason" in step and not str(step["reason"]).strip():
        step["reason"] = Placeholder("<reason>")
    return {name: step[name] for name in step if name not in unfit}
