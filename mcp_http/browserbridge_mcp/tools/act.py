"""The `act` tool."""

from browserbridge_mcp.core.batch import ActArguments, prepare_batch
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.results import Result, result_of


async def act(call: Call, arguments: ActArguments) -> Result:
    browser, batch = await prepare_batch(call, arguments)
    return result_of(await browser.perform(batch))
