"""`run_flow`."""

from browserbridge_mcp.answers import Result
from browserbridge_mcp.call import Call
from browserbridge_mcp.tools.arguments import ActionArguments
from browserbridge_shared.steps import Phrase


class RunFlowArguments(ActionArguments):
    name: Phrase | None = None


async def run_flow(call: Call, arguments: RunFlowArguments) -> Result:
    raise NotImplementedError
