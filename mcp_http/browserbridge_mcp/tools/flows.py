"""`run_flow`, and the result of any flow: the line of a failure, and why it failed."""

import asyncio
import logging
from typing import Any

from browserbridge_mcp.core.arguments import ActionArguments, parse_arguments
from browserbridge_mcp.core.browser import Browser
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.results import Result, result_of, success
from browserbridge_mcp.features.flows.batch import (
    FlowArguments,
    FlowRun,
    UnfinishedFlows,
    prepare_flow,
)
from browserbridge_mcp.features.flows.caution import cautions, known_messages
from browserbridge_mcp.features.flows.folder import MAX_LISTED, flow_names, named_flow
from browserbridge_mcp.features.flows.secrets import steps_with_secrets
from browserbridge_mcp.features.flows.spec_steps import SpecSteps
from browserbridge_mcp.features.redaction.known_secrets import hide_flow_secrets
from browserbridge_mcp.features.specs.check import check
from browserbridge_mcp.features.specs.spec import unchecked
from browserbridge_mcp.features.workspace.workspace import named_workspace
from browserbridge_mcp.relay.answers import UNFINISHED_CODES, unfinished_run
from browserbridge_mcp.tools.diagnose import DiagnoseArguments, diagnose
from browserbridge_shared.errors import BridgeError, Checkpoint, ErrorCode
from browserbridge_shared.page_messages import Answer, Verdict
from browserbridge_shared.results import Effects
from browserbridge_shared.steps import Phrase

_DIAGNOSIS_SECONDS = 15
# With less time than this, a check is left to the next `get_run`.
_CHECK_SECONDS = 20
_MAX_LISTED_SPECS = 20
# The page is not the cause, and a diagnosis could ask the person a second time.
_NOT_DIAGNOSED = (
    *UNFINISHED_CODES,
    ErrorCode.APPROVAL_DENIED,
    ErrorCode.PERMISSION_DENIED,
    ErrorCode.STOPPED_BY_USER,
    ErrorCode.ABORTED,
    # These explain themselves.
    ErrorCode.SPEC_VIOLATED,
    ErrorCode.SPEC_NOT_CHECKED,
)

_log = logging.getLogger(__name__)


class RunFlowArguments(ActionArguments):
    name: Phrase | None = None


async def run_flow(call: Call, arguments: RunFlowArguments) -> Result:
    folder = call.bridge.settings.flows_dir
    workspace = await asyncio.to_thread(named_workspace, call.bridge.settings)
    if arguments.name is None:
        names = await asyncio.to_thread(flow_names, folder, workspace)
        omitted = {"omitted": len(names) - MAX_LISTED} if len(names) > MAX_LISTED else {}
        return success({"flows": names[:MAX_LISTED], **omitted})

    flow = await asyncio.to_thread(named_flow, folder, workspace, arguments.name)
    spec_steps = await asyncio.to_thread(SpecSteps.of, flow, workspace)
    steps = await asyncio.to_thread(steps_with_secrets, flow, for_agent=True)
    given = arguments.to_wire() | {"steps": steps}
    del given["name"]
    browser, batch = await prepare_flow(call, parse_arguments(FlowArguments, given))
    lines = [one.line for one in flow.steps]
    run = FlowRun(arguments.name, lines, known_messages(flow), spec_steps)
    return await flow_result(browser, await browser.perform(batch), run)


async def past_checkpoints(browser: Browser, answer: Answer, steps: SpecSteps) -> Answer:
    """Checks the specs wherever the batch waits for that, while the call has time."""
    call = browser.call
    while (error := answer.error) and error.checkpoint and error.run_id:
        if call.seconds_left() < _CHECK_SECONDS:
            error.checkpoint = None
            break
        # A cancel must end the flow, and not only the reading of its facts.
        on_cancel = call.on_cancel
        try:
            verdict = await _verdict(browser, error.step or 0, error.checkpoint, steps)
        finally:
            call.on_cancel = on_cancel
        answer = await browser.resume(error.run_id, verdict)
    return answer


async def _verdict(browser: Browser, step: int, place: Checkpoint, steps: SpecSteps) -> Verdict:
    if (specs := steps.specs.get(step)) is None:
        message = "This server did not start the flow, or has restarted, so it lacks its specs."
        return Verdict(step=step, code="spec_not_checked", message=message)
    try:
        report = await check(browser, place.tab_id, specs, place.started_at)
    except BridgeError as error:
        report = unchecked(specs.specs, f"{error.body.code}: {error.body.message}")
    return steps.verdict(step, report)


async def flow_result(browser: Browser, answer: Answer, flow: FlowRun) -> Result:
    answer = await past_checkpoints(browser, answer, flow.spec_steps)
    if run_id := unfinished_run(answer):
        browser.call.bridge.service(UnfinishedFlows).put((browser.call.agent.id, run_id), flow)
    body = (await diagnosed(browser, answer)).body
    body["data"] = {"flow": flow.name, "steps": len(flow.lines), **body.get("data", {})}
    if answer.error and answer.error.step in range(len(flow.lines)):
        body["error"]["line"] = flow.lines[answer.error.step or 0]
    effects = Effects.model_validate(body["data"].get("effects", {}))
    if answer.ok and (doubts := cautions(flow.known_messages, effects)):
        body["data"]["caution"] = f"The checks held, but {'; '.join(doubts)}."
    if answer.ok and not body["data"].get("repeated") and (names := flow.spec_steps.left_out):
        body["data"]["specsNotChecked"] = names[:_MAX_LISTED_SPECS]
    return Result(body)


async def diagnosed(browser: Browser, answer: Answer) -> Result:
    """The result of the batch, with `data.diagnosis` if it failed on a page."""
    result, data = result_of(answer), answer.data or {}
    is_on_page = answer.error and answer.error.code not in _NOT_DIAGNOSED and data.get("url")
    if is_on_page and not data.get("repeated"):
        result.body["data"] = data | {"diagnosis": await _diagnosis(browser, data.get("tabId"))}
    return result


async def _diagnosis(browser: Browser, tab_id: object) -> dict[str, Any]:
    """Whatever goes wrong here, the flow's own failure must still be told."""
    call = browser.call
    try:
        given = {"browserInstanceId": browser.id, "tabId": tab_id, "topic": "why_failed"}
        arguments = DiagnoseArguments.model_validate(given)
        async with asyncio.timeout(min(_DIAGNOSIS_SECONDS, call.seconds_left())):
            body = (await diagnose(call, arguments)).body
        if body["ok"]:
            found = body["data"]
            evidence = [hide_flow_secrets(line) for line in found.get("evidence", [])]
            verdict = hide_flow_secrets(found["verdict"])
            return {"verdict": verdict, "evidence": evidence, "next": found.get("next", "")}
        code = body["error"]["code"]
    except BridgeError as error:
        code = error.body.code
    except TimeoutError:
        code = ErrorCode.TIMEOUT
    except Exception as error:
        _log.error("The diagnosis of a flow failed with %s.", type(error).__name__)
        code = ErrorCode.INTERNAL_ERROR
    return {"verdict": "not_observed", "evidence": [f"The diagnosis failed: {code}."]}
