"""`act`, and `evaluate`, which runs a script in the page if the operator allows it."""

from browserbridge_mcp.core.arguments import PageArguments
from browserbridge_mcp.core.batch import ActArguments, prepare_batch
from browserbridge_mcp.core.browser import choose_browser
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.results import Result, result_of
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.page_messages import Evaluate, MaxTokens
from browserbridge_shared.steps import Value


async def act(call: Call, arguments: ActArguments) -> Result:
    browser, batch = await prepare_batch(call, arguments)
    return result_of(await browser.perform(batch))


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
    browser = await choose_browser(call, arguments.browser_instance_id)
    return result_of(await browser.perform(Evaluate.model_validate(arguments.to_wire())))
