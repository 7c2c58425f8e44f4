"""The steps of `act` that carry out an action."""

from browserbridge_shared.steps import Step
from browserbridge_shared.survey import PageAction, SampleField

_PROMPT_ANSWER = "100"


def steps_for(
    action: PageAction, fields: list[SampleField], is_dry: bool, timeout_ms: int
) -> list[Step]:
    """The last step is the action itself. Each before it fills in one field."""
    steps = [_setting(field.ref, field.value) for field in fields]
    if action.value is not None or action.how == "choose":
        steps.append(_setting(action.ref, action.value))
    if action.how == "enter":
        steps.append(Step(action="press", ref=action.ref, key="Enter"))
    elif action.how != "choose":
        steps.append(Step(action="submit" if action.how == "submit" else "click", ref=action.ref))
    for step in steps:
        step.timeout_ms = timeout_ms
        # Only a write that is held may go without the consent that the page asks for.
        step.dialog = "accept" if is_dry else "dismiss"
        step.prompt_text = _PROMPT_ANSWER if is_dry else None
    return steps


def _setting(ref: str, value: str | None) -> Step:
    if value is None:
        return Step(action="select", ref=ref, values=[])
    return Step(action="fill", ref=ref, value=value)
