"""The `run_flow` tool, which runs a flow from the operator's folder."""

import asyncio

from browserbridge_mcp.core.arguments import ActionArguments, parse_arguments
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.results import Result, success
from browserbridge_mcp.features.flows.batch import FlowArguments, FlowRun, prepare_flow
from browserbridge_mcp.features.flows.folder import MOST_LISTED, flow_names, named_flow
from browserbridge_mcp.features.flows.secrets import steps_with_secrets
from browserbridge_mcp.tools.flow_results import flow_result
from browserbridge_shared.steps import Phrase


class RunFlowArguments(ActionArguments):
    name: Phrase | None = None


async def run_flow(call: Call, arguments: RunFlowArguments) -> Result:
    folder = call.bridge.settings.flows_dir
    if arguments.name is None:
        names = await asyncio.to_thread(flow_names, folder)
        omitted = {"omitted": len(names) - MOST_LISTED} if len(names) > MOST_LISTED else {}
        return success({"flows": names[:MOST_LISTED], **omitted})

    flow = await asyncio.to_thread(named_flow, folder, arguments.name)
    given = arguments.to_wire() | {"steps": await asyncio.to_thread(steps_with_secrets, flow)}
    del given["name"]
    browser, batch = await prepare_flow(call, parse_arguments(FlowArguments, given))
    run = FlowRun(arguments.name, [one.line for one in flow.steps])
    return await flow_result(browser, await browser.perform(batch), run)
