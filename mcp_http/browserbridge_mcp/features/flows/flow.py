"""A flow file, checked: its steps as `act` takes them, and the line of each."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import HttpUrl, ValidationError

from browserbridge_mcp.core.step_arguments import StepArgument
from browserbridge_mcp.features.flows.values import refuse_unknown, step_value, text
from browserbridge_mcp.features.yaml_files.fields import (
    fields_of,
    mapping,
    one_or_more,
    phrase,
    sequence,
)
from browserbridge_mcp.features.yaml_files.reader import FILE_BYTES, LineError, Node, read_document
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.steps import OPENS_A_PAGE, Step

CHECK_SPECS = "check_specs"

_FLOW_FIELDS = ("name", "description", "origin", "messages", "steps")
_STEP_FIELDS = [*(str(field.alias) for field in StepArgument.model_fields.values()), "valueEnv"]
_REF = re.compile(r"e[0-9]+")
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,199}")
_OWN_VARIABLE = re.compile(r"BROWSERBRIDGE_|MCP_HTTP_", re.IGNORECASE)


@dataclass(frozen=True)
class FlowStep:
    line: int
    # With `variable`, its value is empty until the flow runs.
    step: StepArgument
    variable: str | None = None
    # For `check_specs`, whose `step` is a `wait`: the names, or none for all about the page.
    specs: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Flow:
    # What messages call the file.
    source: str
    name: str
    origin: str | None
    steps: list[FlowStep]
    # What the page is known to say on the way.
    messages: list[str]
    is_of_workspace: bool = False


def read_flow(path: Path, source: str | None = None) -> Flow:
    source = source or str(path)
    try:
        with path.open("rb") as file:
            raw = file.read(FILE_BYTES + 1)
    except OSError as error:
        message = f"{source} cannot be read: {error.strerror}."
        raise BridgeError(ErrorCode.FLOW_NOT_FOUND, message) from None
    return parse_flow(raw, source)


def parse_flow(raw: bytes, source: str) -> Flow:
    try:
        return _flow(read_document(raw), source)
    except LineError as error:
        raise invalid_flow(source, error.line, str(error)) from None


def invalid_flow(source: str, line: int, message: str) -> BridgeError:
    return BridgeError(ErrorCode.INVALID_FLOW, f"{source}:{line}: {message}", line=line)


def is_check(step: Step) -> bool:
    """A `wait` with nothing to wait for is a pause, and an optional step may check nothing."""
    if step.optional:
        return False
    subjects = (step.url, step.label, step.text, step.role, step.x)
    return step.action in ("expect", "wait") and any(one is not None for one in subjects)


def _flow(root: Node, source: str) -> Flow:
    if root.value == "":
        raise LineError(1, "The file is empty. A flow is a list of steps.")
    top = {"steps": root} if isinstance(root.value, list) else mapping("A flow", root)
    refuse_unknown(top, _FLOW_FIELDS)
    if "steps" not in top:
        raise LineError(root.line, "A flow needs steps.")
    origin = _origin(top["origin"]) if "origin" in top else None
    nodes = sequence("steps", top["steps"])
    if len(nodes) > limits.STEPS:
        raise LineError(nodes[limits.STEPS].line, f"A flow may have at most {limits.STEPS} steps.")
    steps = [_step(node, origin) for node in nodes]
    if not any(is_check(one.step) or one.specs is not None for one in steps):
        raise LineError(
            (nodes[-1] if nodes else root).line,
            "This flow checks nothing, so it could pass on a broken page. Add a step such as "
            "{action: expect, text: Saved}.",
        )
    name = top["name"].value if "name" in top else ""
    title = name if name and isinstance(name, str) else Path(source).stem
    listed = sequence("messages", top["messages"]) if "messages" in top else []
    return Flow(source, title, origin, steps, [text("A message", node) for node in listed])


def _origin(node: Node) -> str:
    """Validates an origin, and normalizes it as a browser would."""
    written = text("origin", node)
    try:
        url = HttpUrl(written)
    except ValidationError:
        url = None
    if not url or not re.fullmatch(r"https?://[^/@*?#]+/", str(url)):
        raise LineError(node.line, "origin looks like https://app.example, with no path or *.")
    return str(url).removesuffix("/")


def _step(node: Node, origin: str | None) -> FlowStep:
    entries = mapping("A step, such as {action: click, text: Save},", node)
    if "action" in entries and entries["action"].value == CHECK_SPECS:
        return _spec_step(node)
    refuse_unknown(entries, _STEP_FIELDS)
    given = {name: step_value(name, value) for name, value in entries.items()}
    _refuse_refs(given, entries)
    variable = given.pop("valueEnv", None)
    if variable is not None:
        if problem := _variable_problem(variable, given, origin):
            raise LineError(entries["valueEnv"].line, problem)
        given["value"] = ""
    if given.get("action") in OPENS_A_PAGE and given.get("url", "").startswith("/"):
        if origin is None:
            message = "A url that starts with / needs the flow's origin: https://app.example."
            raise LineError(entries["url"].line, message)
        given["url"] = origin + given["url"]
    try:
        return FlowStep(node.line, StepArgument.model_validate(given), variable)
    except ValidationError as error:
        problem_found = error.errors(include_url=False, include_input=False)[0]
    field = str(problem_found["loc"][0]) if problem_found["loc"] else ""
    reason = problem_found["msg"].removeprefix("Value error, ")
    raise LineError(entries.get(field, node).line, f"{field}: {reason}." if field else f"{reason}.")


def _spec_step(node: Node) -> FlowStep:
    listed = fields_of(CHECK_SPECS, node, ("action", "specs")).get("specs")
    names = tuple(phrase("specs", one) for one in one_or_more(listed)) if listed else ()
    if listed and not names:
        raise LineError(listed.line, "specs is empty. Without it, the page's specs are checked.")
    return FlowStep(node.line, StepArgument(action="wait"), specs=names)


def _refuse_refs(given: dict[str, Any], entries: dict[str, Node]) -> None:
    texts = [(name, given.get(name, "")) for name in ("within", "to", "next")]
    texts += [("fields", row[0]) for row in given.get("fields", []) if row]
    refs = ["ref"] if "ref" in given else [name for name, one in texts if _REF.fullmatch(one)]
    if refs:
        raise LineError(
            entries[refs[0]].line,
            "A ref ends with its page. Name the target by label, text, or role and name.",
        )


def _variable_problem(variable: str, given: dict[str, Any], origin: str | None) -> str | None:
    if given.get("action") not in ("fill", "type") or given.keys() & {"value", "fields"}:
        return "valueEnv stands in place of value, in a fill or type step with one target."
    if not _VARIABLE.fullmatch(variable):
        # Not quoted: it may be the secret itself.
        return "valueEnv is the name of a variable, such as SHOP_PASSWORD, with no $."
    if _OWN_VARIABLE.match(variable):
        return "valueEnv cannot name one of BrowserBridge's own variables."
    if origin is None:
        return "A flow with valueEnv needs an origin: the one site that may get the secret."
    return None
