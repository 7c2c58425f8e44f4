"""`run_flow`."""

import asyncio

from browserbridge_mcp import runs
from browserbridge_mcp.answers import Result, success
from browserbridge_mcp.call import Call
from browserbridge_mcp.flows.folder import MOST_LISTED, flow_names, named_flow
from browserbridge_mcp.flows.running import FlowArguments, diagnosed, prepare_flow
from browserbridge_mcp.flows.secrets import steps_with_secrets
from browserbridge_mcp.tools.arguments import ActionArguments, parse_arguments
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
    answer = await runs.perform(browser, batch)
    body = (await diagnosed(browser, answer)).body
    body["data"] = {"flow": arguments.name, "steps": len(flow.steps), **body.get("data", {})}
    if answer.error and answer.error.step in range(len(flow.steps)):
        body["error"]["line"] = flow.steps[answer.error.step or 0].line
    return Result(body)
