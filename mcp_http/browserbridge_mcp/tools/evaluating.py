"""`evaluate`."""

from browserbridge_mcp import runs
from browserbridge_mcp.answers import Result, result_of
from browserbridge_mcp.call import Call
from browserbridge_mcp.tools.arguments import PageArguments
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.page_messages import Evaluate, MaxTokens
from browserbridge_shared.steps import Value


class EvaluateArguments(PageArguments):
    expression: Value
    max_tokens: MaxTokens | None = None


async def evaluate(call: Call, arguments: EvaluateArguments) -> Result:
    if not call.bridge.settings.allow_evaluate:
        raise BridgeError(
            ErrorCode.PERMISSION_DENIED,
            "evaluate is off. Use observe and act, or ask the operator to set "
            "BROWSERBRIDGE_ALLOW_EVALUATE=true on the MCP server.",
        )
    browser = await call.browser(arguments.browser_instance_id)
    return result_of(await runs.perform(browser, Evaluate.model_validate(arguments.to_wire())))
