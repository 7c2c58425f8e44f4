"""`act`, and the tools for work that outlives its call."""

from pydantic import Field

from browserbridge_mcp import runs
from browserbridge_mcp.answers import Result, picture_of, result_of
from browserbridge_mcp.call import Browser, Call
from browserbridge_mcp.files.names import media_type
from browserbridge_mcp.files.transfer import Upload
from browserbridge_mcp.files.uploads import is_download
from browserbridge_mcp.link import AnswerLost
from browserbridge_mcp.tools.arguments import ActionArguments, BrowserArguments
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
    browser = await call.browser(arguments.browser_instance_id, [arguments.run_id])
    answer = await browser.ask(GetRun(run_id=arguments.run_id))
    is_screenshot = answer.ok and "base64" in (answer.data or {})
    return picture_of(answer) if is_screenshot else result_of(answer)


async def abort_run(call: Call, arguments: AbortRunArguments) -> Result:
    browser = await call.browser(arguments.browser_instance_id, [arguments.run_id])
    try:
        return result_of(await browser.send(AbortRun(run_id=arguments.run_id)))
    except AnswerLost:
        raise BridgeError(
            ErrorCode.OUTCOME_UNKNOWN,
            "The abort was sent, but its answer was lost. get_run tells whether the run stopped.",
            run_id=arguments.run_id,
        ) from None
