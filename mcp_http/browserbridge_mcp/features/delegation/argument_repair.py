"""Brings a model's tool call into the form in which a task checks, reports and remembers it."""

from browserbridge_mcp.core.lenient.schema import schema_of
from browserbridge_mcp.core.lenient.spelling import strict_spelling
from browserbridge_mcp.core.lenient.step_correction import as_batch
from browserbridge_mcp.core.results import Json
from browserbridge_mcp.core.tool import Tool
from browserbridge_shared.steps import STEP_RULES


def repair_call(name: str, arguments: Json, offered: dict[str, Tool]) -> tuple[str, Json]:
    """Beyond what any caller may send, it takes a lone step, as small models keep writing one."""
    if "act" in offered and name in STEP_RULES:
        name, arguments = "act", {"action": name, **arguments}
    if name not in offered:
        return name, arguments
    schema = schema_of(offered[name].arguments)
    if name == "act" and "action" in arguments and "steps" not in arguments:
        arguments = as_batch(arguments, schema)
    return name, strict_spelling(arguments, schema)
