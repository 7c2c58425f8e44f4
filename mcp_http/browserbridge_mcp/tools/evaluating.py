"""`evaluate`."""

from browserbridge_mcp.answers import Result
from browserbridge_mcp.call import Call
from browserbridge_mcp.tools.arguments import PageArguments
from browserbridge_shared.page_messages import MaxTokens
from browserbridge_shared.steps import Value


class EvaluateArguments(PageArguments):
    expression: Value
    max_tokens: MaxTokens | None = None


async def evaluate(call: Call, arguments: EvaluateArguments) -> Result:
    raise NotImplementedError
