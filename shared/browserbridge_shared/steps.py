"""The steps of `act`, and what each action needs.

To add an action, name it in `Action` and give it a rule in `STEP_RULES`. Validation, the tool's
description, the client library and the extension's types all follow from those two.
"""

import re
from typing import Annotated, Any, Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from browserbridge_shared import limits
from browserbridge_shared.model import WireModel

Action = Literal[
    "navigate", "open_tab", "back", "forward", "reload", "close_tab", "focus_tab", "undo",
    "click", "double_click", "right_click", "hover", "submit", "highlight",
    "fill", "type", "read", "check", "select", "press", "scroll", "drag", "upload",
    "wait", "expect", "handoff", "viewport", "call_tool",
]  # fmt: skip

# The browser takes `ControlOrMeta` as Meta on macOS, and as Control elsewhere.
Modifier = Literal["Alt", "Control", "Meta", "Shift", "ControlOrMeta"]

OPENS_A_PAGE = ("navigate", "open_tab")

Ref = Annotated[str, Field(pattern=r"^e[0-9]{1,15}$")]
Phrase = Annotated[str, Field(min_length=1, max_length=2000)]
Value = Annotated[str, Field(max_length=limits.VALUE_CHARS)]
Pixels = Annotated[int, Field(ge=100, le=4000)]
Locale = Annotated[str, Field(pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8}){0,6}$")]

# In the `requires` of a batch that has a step with a `secretOrigin`.
SECRET_RESTRICTION = "step.secretOrigin"
# And of one with a `checkpoint`, which an older extension would pass.
CHECKPOINT_RESTRICTION = "step.checkpoint"


def is_web_url(url: str) -> bool:
    return re.match(r"https?://[^\s/]", url, re.IGNORECASE) is not None


class FileRef(WireModel):
    """A file that the browser holds: sent ahead with `put_file_part`, or downloaded there."""

    id: Phrase


class Step(WireModel):
    action: Action

    # The target: ref, label, text, role with or without name, or x and y.
    ref: Ref | None = None
    label: Phrase | None = None
    text: Phrase | None = None
    role: Phrase | None = None
    name: Phrase | None = None
    x: float | None = None
    y: float | None = None
    within: Phrase | None = None
    nth: int | None = Field(default=None, ge=0)
    optional: bool | None = None

    url: Annotated[str, Field(min_length=1, max_length=limits.VALUE_CHARS)] | None = None
    value: Value | None = None
    fields: list[Annotated[list[Value], Field(min_length=2)]] | None = Field(
        default=None,
        min_length=1,
        max_length=limits.STEPS,
        description="Each is a label or ref, then its value; a multiple select takes several.",
    )
    replace: Annotated[str, Field(min_length=1, max_length=limits.VALUE_CHARS)] | None = None
    format: Literal["markdown", "csv"] | None = None
    reveal: bool | None = None
    all: bool | None = None
    next: Phrase | None = None
    checked: bool | None = None
    values: list[Value] | None = Field(default=None, max_length=1000)
    key: Phrase | None = None
    modifiers: list[Modifier] | None = Field(default=None, max_length=4)
    repeat: int | None = Field(default=None, ge=1, le=limits.REPEATS)
    direction: Literal["up", "down", "left", "right", "top", "bottom"] | None = None
    to: Phrase | None = None
    position: Literal["before", "after", "inside"] | None = None
    to_x: float | None = None
    to_y: float | None = None
    files: list[FileRef] | None = Field(default=None, min_length=1, max_length=20)
    state: Literal["visible", "hidden", "enabled"] | None = None
    reason: Phrase | None = None
    timeout_ms: int | None = Field(default=None, ge=0, le=limits.WAIT_MS)

    width: Pixels | None = None
    height: Pixels | None = None
    mobile: bool | None = None
    color_scheme: Literal["light", "dark"] | None = None
    locale: Locale | None = None
    arguments: dict[str, Any] | None = None

    # The safe one is first, for a model that has to choose one in every step.
    dialog: Literal["dismiss", "accept"] | None = None
    prompt_text: Value | None = None

    secret_origin: Phrase | None = Field(
        default=None, description="`value` is a flow's secret, for a frame of this origin alone."
    )
    checkpoint: bool | None = Field(
        default=None, description="This `wait` lasts until a `get_run` brings a verdict."
    )


class StepRule(WireModel):
    """Fields go by their wire names, and `target` stands for any one way to name a target."""

    level: Literal["read", "act"] = "act"
    needs: list[list[str]] = Field(default=[[]], description="Exactly these, for one entry.")
    takes: list[str] = Field(default=[], description="Allowed beside what it needs.")
    # What the description of `act` says of it, with T for a target. By default, what it needs.
    usage: SkipJsonSchema[str] = Field(default="", exclude=True)


TARGET_FORMS = [["ref"], ["label"], ["text"], ["role"], ["role", "name"], ["x", "y"]]
TARGET_FIELDS = frozenset(field for form in TARGET_FORMS for field in form)
# These go with a target, or with the labels of `fields`.
NARROWING_FIELDS = ["within", "nth", "optional"]
ANY_STEP_TAKES = ["action", "dialog", "promptText", "timeoutMs"]
# The `lean` profile takes these actions and their fields, but has no room to list them.
UNLISTED_IN_LEAN = frozenset(
    {"viewport", "width", "height", "mobile", "colorScheme", "locale", "call_tool", "arguments"}
)

_BARE = StepRule()
_TARGETED = StepRule(needs=[["target"]])
_CLICK = StepRule(needs=[["target"]], takes=["modifiers"], usage="T, modifiers")
_TO_A_URL = StepRule(needs=[["url"]], usage="url; without tabId, navigate uses a tab of your own")
_CONDITIONS = [["target"], ["url"], ["target", "url"]]
_CONDITION_USAGE = "T (with state or value) or part of a url; timeoutMs (alone: pause)"

STEP_RULES: dict[Action, StepRule] = {
    "navigate": _TO_A_URL,
    "open_tab": _TO_A_URL,
    "back": _BARE,
    "forward": _BARE,
    "reload": _BARE,
    "close_tab": _BARE,
    "focus_tab": _BARE,
    "undo": _BARE,
    "click": _CLICK,
    "double_click": _CLICK,
    "right_click": _CLICK,
    "hover": _TARGETED,
    "submit": _TARGETED,
    "highlight": _TARGETED,
    "fill": StepRule(
        needs=[["target", "value"], ["fields"]],
        takes=["format"],
        usage="T+value (replaces), or fields [[label,value],...] for any controls; "
        "ISO dates; a grid cell: label=column, within=row; format markdown for rich text",
    ),
    "type": StepRule(
        needs=[["value"]],
        takes=["target", "replace"],
        usage="T+value (appends); no T: at the cursor; replace swaps a passage",
    ),
    "read": StepRule(
        level="read",
        takes=["target", "reveal", "all", "next", "format"],
        usage="T optional; Markdown in reads; all gets every row of a grid or list, "
        "next (ref or text) pages on, format csv: a file; reveal asks the person for a secret",
    ),
    "check": StepRule(needs=[["target", "checked"]]),
    "select": StepRule(needs=[["target", "values"]], usage="T+values (options, or a passage)"),
    "press": StepRule(
        needs=[["key"]], takes=["target", "repeat"], usage="key (Enter, Control+a), T, repeat"
    ),
    "scroll": StepRule(
        level="read",
        needs=[["target"], ["direction"], ["target", "direction"]],
        takes=["repeat"],
        usage="T (sought), direction or both; repeat",
    ),
    "drag": StepRule(
        needs=[["target", "to"], ["target", "toX", "toY"]],
        takes=["position"],
        usage="T+to (ref or text) with position, or T+toX+toY",
    ),
    "upload": StepRule(
        needs=[["target"]],
        takes=["files"],
        usage="T+files, each {name,mimeType,base64} or {id} from a download or POST /files; "
        "without files the person picks",
    ),
    "handoff": StepRule(needs=[["reason"]], usage="reason; the person takes over, as for a login"),
    "viewport": StepRule(
        needs=[["width", "height"], []],
        takes=["mobile", "colorScheme", "locale"],
        usage="width+height, mobile, colorScheme, locale, for this tab while you work; bare: reset",
    ),
    "call_tool": StepRule(
        needs=[["name"]],
        takes=["arguments"],
        usage="name+arguments (JSON text) of a page's tool that observe lists; answer in reads",
    ),
    "wait": StepRule(
        level="read", needs=[*_CONDITIONS, []], takes=["state", "value"], usage=_CONDITION_USAGE
    ),
    "expect": StepRule(
        level="read", needs=_CONDITIONS, takes=["state", "value"], usage=_CONDITION_USAGE
    ),
}


def target_fields_of(action: Action) -> frozenset[str]:
    """A field that the rule needs by its own name, as the `name` of a tool, is no target."""
    return TARGET_FIELDS.difference(*STEP_RULES[action].needs)
