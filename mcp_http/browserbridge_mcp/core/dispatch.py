"""Runs a tool by name. Whatever happens, the outcome is a result."""

import asyncio
import logging
import traceback

from browserbridge_mcp.core.arguments import correction_of, parse_arguments
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.lenient.guesses import nearest
from browserbridge_mcp.core.results import Result, as_object
from browserbridge_mcp.core.tool import Tool
from browserbridge_mcp.core.tracing import recorded
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.steps import STEP_RULES

# Each wait has its own deadline, but those of a frozen database and a lost link can add up.
HARD_TIMEOUT_SECONDS = limits.CALL_SECONDS - 0.5
READ_ONLY_TOKEN = "Your token can only read. Ask its owner for one with the scope `act`."

_log = logging.getLogger(__name__)


async def call_tool(tools: dict[str, Tool], call: Call, name: str, arguments: object) -> Result:
    with recorded(call, name if name in tools else "unknown"):
        result = await _run(tools, call, name, arguments)
        call.outcome = result.code
        return result


async def _run(tools: dict[str, Tool], call: Call, name: str, arguments: object) -> Result:
    try:
        if name not in tools:
            offered = {tool.name: tool for tool in tools.values() if tool.is_for(call.agent)}
            message = f"There is no such tool. The tools are: {', '.join(offered)}."
            message += describe_meant_tool(offered, name, arguments)
            raise BridgeError(ErrorCode.INVALID_TOOL_INPUT, message)
        tool = tools[name]
        if not tool.is_for(call.agent):
            raise BridgeError(ErrorCode.PERMISSION_DENIED, READ_ONLY_TOKEN)
        async with asyncio.timeout(HARD_TIMEOUT_SECONDS):
            return await tool.handler(call, parse_arguments(tool.arguments, arguments))
    except TimeoutError:
        return Result(_timed_out(tools[name], call).to_result())
    except BridgeError as error:
        return Result(error.to_result())
    except Exception as error:
        # The exception's own text may quote the page, so only its kind and place are logged.
        stack = "".join(traceback.format_tb(error.__traceback__))
        _log.error("%s failed with %s:\n%s", name, type(error).__name__, stack)
        message = "The MCP server failed; see its log. Look at the page before repeating an action."
        return Result(BridgeError(ErrorCode.INTERNAL_ERROR, message).to_result())


def describe_meant_tool(offered: dict[str, Tool], name: str, arguments: object) -> str:
    """The corrected call for a misspelt tool, or for an action that was called as a tool."""
    given = as_object(arguments)
    meant = nearest(name, [*(STEP_RULES if "act" in offered else []), *offered])
    if meant is None:
        return ""
    if meant not in offered:
        meant, given = "act", {"action": meant, **given}
    return f" Use {meant}. {correction_of(offered[meant].arguments, given)}"


def _timed_out(tool: Tool, call: Call) -> BridgeError:
    if tool.read_only:
        return BridgeError(ErrorCode.TIMEOUT, "The call ran out of time. Try again shortly.")
    return BridgeError(
        ErrorCode.OUTCOME_UNKNOWN,
        "The call ran out of time, and its action may have run. Repeat it only under the same "
        "idempotencyKey; without one, call get_run, or observe the page.",
        run_id=call.run_id,
    )
