"""Turns the arguments of `act`, or a flow's steps, into a request for the browser."""

from typing import Self

from pydantic import Field, model_validator

from browserbridge_mcp.core.arguments import ActionArguments
from browserbridge_mcp.core.browser import Browser, choose_browser
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.file_names import media_type
from browserbridge_mcp.core.file_transfer import Upload
from browserbridge_mcp.core.step_arguments import FileArgument, StepArgument, decode_base64
from browserbridge_mcp.store.uploads import is_download
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.page_messages import DRY_RUN_RESTRICTION, MaxTokens, PerformAction
from browserbridge_shared.steps import Phrase, Step


class ActArguments(ActionArguments):
    steps: list[StepArgument] = Field(min_length=1, max_length=limits.STEPS)
    query: Phrase | None = None
    max_tokens: MaxTokens | None = None
    dry_run: bool | None = None

    @model_validator(mode="after")
    def _dry_run_has_no_key(self) -> Self:
        """It would use up the key of the real run, or be answered with that run's outcome."""
        if self.dry_run and self.idempotency_key is not None:
            raise ValueError("dryRun takes no idempotencyKey: keep the key for the real run")
        return self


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
    browser = await choose_browser(call, arguments.browser_instance_id, file_ids)
    for upload in uploads.values():
        await upload.send_to(browser)
    batch = PerformAction(
        steps=steps,
        tab_id=arguments.tab_id,
        idempotency_key=arguments.idempotency_key,
        dry_run=arguments.dry_run or None,
        requires=[DRY_RUN_RESTRICTION] if arguments.dry_run else [],
        query=arguments.query,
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
        stored = await call.bridge.files.find(call.agent, file.id)
        upload = Upload(stored.name, stored.mime_type, stored.size, stored.sha256, stored.read_part)
    uploads[upload.wire_id] = upload
    return upload.wire_id
