"""The `act` tool."""

from browserbridge_mcp.core import runs
from browserbridge_mcp.core.batch import ActArguments, prepare_batch
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.results import Result, result_of


async def act(call: Call, arguments: ActArguments) -> Result:
    return result_of(await runs.perform(*await prepare_batch(call, arguments)))
