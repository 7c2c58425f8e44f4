"""`act`, and the tools for work that outlives its call."""

from pydantic import Field

from browserbridge_mcp import runs
from browserbridge_mcp.answers import Result, picture_of, result_of, success
from browserbridge_mcp.call import Browser, Call
from browserbridge_mcp.delegation.records import ID_PREFIX
from browserbridge_mcp.delegation.report import UNFINISHED
from browserbridge_mcp.files.names import media_type
from browserbridge_mcp.files.transfer import Upload
from browserbridge_mcp.files.uploads import is_download
from browserbridge_mcp.link import AnswerLost
from browserbridge_mcp.tools.arguments import ActionArguments, BrowserArguments
from browserbridge_mcp.tools.server_data import for_agent
from browserbridge_mcp.tools.step_arguments import FileArgument, StepArgument, decode_base64
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.page_messages import AbortRun, GetRun, MaxTokens, PerformAction
from browserbridge_shared.steps import Step
from browserbridge_shared.wire import Identifier


class ActArguments(ActionArguments):
    steps: list[StepArgument] = Field(min_length=1, max_length=limits.STEPS)
    max_tokens: MaxTokens | None = None


class GetRunArguments(BrowserArguments):
    run_id: Identifier | None = None
    wait: bool = True


class AbortRunArguments(BrowserArguments):
    run_id: Identifier


async def act(call: Call, arguments: ActArguments) -> Result:
    return result_of(await runs.perform(*await prepare_batch(call, arguments)))


async def prepare_batch(call: Call, arguments: ActArguments) -> tuple[Browser, PerformAction]:
    """Chooses the browser, and sends it the files that the steps name."""
    uploads: dict[str, Upload] = {}
    steps: list[Step] = [*arguments.steps]
    for index, step in enumerate(arguments.steps):
        if step.files:
            try:
                files = [{"id": await _stage(call, file, uploads)} for file in step.files]
            except BridgeError as error:
                error.body.step = index
                error.body.message += " No step ran."
                raise
            steps[index] = Step.model_validate({**step.model_dump(), "files": files})

    file_ids = [file.id for step in steps for file in step.files or []]
    browser = await call.browser(arguments.browser_instance_id, file_ids)
    for upload in uploads.values():
        await upload.send_to(browser)
    batch = PerformAction(
        steps=steps,
        tab_id=arguments.tab_id,
        idempotency_key=arguments.idempotency_key,
        max_tokens=arguments.max_tokens,
    )
    return browser, batch


async def _stage(call: Call, file: FileArgument, uploads: dict[str, Upload]) -> str:
    """Adds the file to `uploads` unless the browser has it, and returns its id on the wire."""
    if file.id is None:
        name = file.name or ""
        content = decode_base64(file.base64 or "")
        upload = Upload.from_bytes(name, media_type(file.mime_type, name), content)
    elif is_download(file.id):
        return file.id
    else:
        upload = Upload.from_store(await call.bridge.files.find(call.agent, file.id))
    uploads[upload.wire_id] = upload
    return upload.wire_id


async def get_run(call: Call, arguments: GetRunArguments) -> Result:
    if arguments.run_id is None:
        return await _list_runs(call, arguments)
    if arguments.run_id.startswith(ID_PREFIX):
        seconds = call.seconds_left() if arguments.wait else 0
        return (await call.bridge.tasks.wait(call.agent, arguments.run_id, seconds)).result()
    return await _get_browser_run(call, arguments)


async def _list_runs(call: Call, arguments: GetRunArguments) -> Result:
    has_model = call.bridge.settings.model_url
    tasks = await call.bridge.tasks.records.listing(call.agent) if has_model else []
    if not tasks:
        return await _get_browser_run(call, arguments)
    try:
        listing = (await _get_browser_run(call, arguments)).body
    except BridgeError as error:
        listing = error.to_result()
    rows = [{"runId": t.id, "state": t.state, "steps": len(t.report.steps)} for t in tasks]
    if listing["ok"]:
        return success({"runs": [*listing["data"].get("runs", []), *rows]})
    return success({"runs": rows, "browserError": listing["error"]["code"]})


async def _get_browser_run(call: Call, arguments: GetRunArguments) -> Result:
    browser = await call.browser(arguments.browser_instance_id, [arguments.run_id])
    request = GetRun(run_id=arguments.run_id)
    answer = for_agent(await (browser.ask(request) if arguments.wait else browser.send(request)))
    is_screenshot = answer.ok and "base64" in (answer.data or {})
    return picture_of(answer) if is_screenshot else result_of(answer)


async def abort_run(call: Call, arguments: AbortRunArguments) -> Result:
    if arguments.run_id.startswith(ID_PREFIX):
        task = await call.bridge.tasks.abort(call.agent, arguments.run_id, call.seconds_left())
        is_in_doubt = (task.report.error or {}).get("code") == ErrorCode.OUTCOME_UNKNOWN
        if task.state in UNFINISHED or is_in_doubt:
            return task.result()
        return success({"runId": task.id, "state": task.state, "steps": len(task.report.steps)})
    browser = await call.browser(arguments.browser_instance_id, [arguments.run_id])
    try:
        return result_of(await browser.send(AbortRun(run_id=arguments.run_id)))
    except AnswerLost:
        raise BridgeError(
            ErrorCode.OUTCOME_UNKNOWN,
            "The abort was sent, but its answer was lost. get_run tells whether the run stopped.",
            run_id=arguments.run_id,
        ) from None
