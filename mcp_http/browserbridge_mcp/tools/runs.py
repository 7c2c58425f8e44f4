"""`get_run` and `abort_run`, for work that outlives its call: a browser's run, or a task."""

from datetime import UTC, datetime

from pydantic import Field

from browserbridge_mcp.core.arguments import BrowserArguments
from browserbridge_mcp.core.browser import choose_browser
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.results import (
    Result,
    result_of,
    screenshot_result,
    success,
    without_server_fields,
)
from browserbridge_mcp.features.delegation.report import UNFINISHED, TaskStatus
from browserbridge_mcp.features.delegation.task_manager import TaskManager
from browserbridge_mcp.features.delegation.task_store import ID_PREFIX
from browserbridge_mcp.features.flows.batch import UnfinishedFlows
from browserbridge_mcp.features.flows.spec_steps import SpecSteps
from browserbridge_mcp.relay.link import AnswerLost
from browserbridge_mcp.tools.flows import flow_result, past_checkpoints
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.page_messages import AbortRun, GetRun
from browserbridge_shared.wire import Identifier


class GetRunArguments(BrowserArguments):
    run_id: Identifier | None = None
    wait: bool = True
    # It only makes each call differ from the last. See `server/waiting.py`.
    poll: int | None = Field(default=None, ge=0, lt=2**31)


class AbortRunArguments(BrowserArguments):
    run_id: Identifier


async def get_run(call: Call, arguments: GetRunArguments) -> Result:
    if arguments.run_id is None:
        return await _list_runs(call, arguments)
    if arguments.run_id.startswith(ID_PREFIX):
        seconds = call.seconds_left() if arguments.wait else 0
        tasks = call.bridge.service(TaskManager)
        return (await tasks.wait(call.agent, arguments.run_id, seconds)).result()
    return await _get_browser_run(call, arguments)


async def _list_runs(call: Call, arguments: GetRunArguments) -> Result:
    has_model = call.bridge.settings.model_url
    tasks = await call.bridge.service(TaskManager).store.listing(call.agent) if has_model else []
    if not tasks:
        return await _get_browser_run(call, arguments)
    try:
        listing = (await _get_browser_run(call, arguments)).body
    except BridgeError as error:
        listing = error.to_result()
    rows = list(map(_row_of, tasks))
    if listing["ok"]:
        return success({"runs": [*listing["data"].get("runs", []), *rows]})
    return success({"runs": rows, "browserError": listing["error"]["code"]})


def _row_of(task: TaskStatus) -> dict[str, object]:
    started_at = datetime.fromtimestamp(task.started_at, UTC).isoformat(timespec="milliseconds")
    return {
        "runId": task.id,
        "state": task.state,
        "startedAt": started_at.replace("+00:00", "Z"),
        "steps": len(task.report.steps),
    }


async def _get_browser_run(call: Call, arguments: GetRunArguments) -> Result:
    browser = await choose_browser(call, arguments.browser_instance_id, [arguments.run_id])
    fetch = browser.ask if arguments.wait else browser.send
    answer = without_server_fields(await fetch(GetRun(run_id=arguments.run_id)))
    if flow := call.bridge.service(UnfinishedFlows).get((call.agent.id, arguments.run_id)):
        return await flow_result(browser, answer, flow)
    answer = await past_checkpoints(browser, answer, SpecSteps())
    is_screenshot = answer.ok and "base64" in (answer.data or {})
    return screenshot_result(answer) if is_screenshot else result_of(answer)


async def abort_run(call: Call, arguments: AbortRunArguments) -> Result:
    if arguments.run_id.startswith(ID_PREFIX):
        tasks = call.bridge.service(TaskManager)
        task = await tasks.abort(call.agent, arguments.run_id, call.seconds_left())
        is_in_doubt = (task.report.error or {}).get("code") == ErrorCode.OUTCOME_UNKNOWN
        if task.state in UNFINISHED or is_in_doubt:
            return task.result()
        return success({"runId": task.id, "state": task.state, "steps": len(task.report.steps)})
    browser = await choose_browser(call, arguments.browser_instance_id, [arguments.run_id])
    try:
        return result_of(await browser.send(AbortRun(run_id=arguments.run_id)))
    except AnswerLost:
        raise BridgeError(
            ErrorCode.OUTCOME_UNKNOWN,
            "The abort was sent, but its answer was lost. get_run tells whether the run stopped.",
            run_id=arguments.run_id,
        ) from None
