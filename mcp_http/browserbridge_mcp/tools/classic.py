"""The classic tools: one reading of the page, and six actions that are one-step batches."""

from typing import Any, Literal

from pydantic import Field

from browserbridge_mcp.core.arguments import ActionArguments, PageArguments, Text
from browserbridge_mcp.core.browser import choose_browser
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.results import Result, result_of, success
from browserbridge_mcp.core.splitting import size_of
from browserbridge_mcp.relay.answers import data_as
from browserbridge_shared.errors import ErrorCode
from browserbridge_shared.page_messages import (
    GetPageContent,
    GetPageContext,
    PageContent,
    PageContext,
    PerformAction,
)
from browserbridge_shared.steps import Ref, Step

_ENVELOPE_BYTES = 200


class ReadPageArguments(PageArguments):
    include_content: bool = True
    max_content_chunks: int = Field(default=1, ge=0, le=5)


class ClickArguments(ActionArguments):
    id: Ref
    # A ref is unique across kinds, so this is taken and not needed.
    kind: Literal["link", "action"] | None = None


class ControlArguments(ActionArguments):
    control_id: Ref
    form_id: Ref | None = None


class FillInputArguments(ControlArguments):
    text: Text


class SetCheckedArguments(ControlArguments):
    checked: bool


class SelectOptionsArguments(ControlArguments):
    values: list[Text] = Field(max_length=1000)


class FillEditableArguments(ActionArguments):
    id: Ref
    text: Text


class SubmitFormArguments(ActionArguments):
    form_id: Ref


async def read_current_page(call: Call, arguments: ReadPageArguments) -> Result:
    browser = await choose_browser(call, arguments.browser_instance_id)
    context = await browser.ask(GetPageContext(tab_id=arguments.tab_id))
    # The person may switch tabs between the chunks.
    context_tab_id = data_as(PageContext, context).tab_id
    tab_id = arguments.tab_id if context_tab_id is None else context_tab_id

    chunks: list[dict[str, Any]] = []
    has_more = arguments.include_content
    wanted = arguments.max_content_chunks if arguments.include_content else 0
    for index in range(1, wanted + 1):
        answer = await browser.ask(GetPageContent(tab_id=tab_id, index=index))
        if answer.error and answer.error.code == ErrorCode.INVALID_INDEX:
            has_more = False
            break
        chunk = data_as(PageContent, answer)
        entry = {"index": index, "content": chunk.content}
        size = size_of([context.data, *chunks, entry]) + _ENVELOPE_BYTES
        if chunks and call.max_bytes and size > call.max_bytes:
            break
        chunks.append(entry)
        has_more = chunk.truncated
        if not has_more:
            break
    return success(
        {
            "untrusted": True,
            "context": context.data,
            "content": chunks,
            "contentTruncated": has_more,
            "nextContentIndex": len(chunks) + 1 if has_more else None,
        }
    )


async def click_element(call: Call, arguments: ClickArguments) -> Result:
    return await _perform(call, arguments, Step(action="click", ref=arguments.id))


async def fill_input(call: Call, arguments: FillInputArguments) -> Result:
    step = Step(action="fill", value=arguments.text, **_target(arguments))
    return await _perform(call, arguments, step)


async def set_checked(call: Call, arguments: SetCheckedArguments) -> Result:
    step = Step(action="check", checked=arguments.checked, **_target(arguments))
    return await _perform(call, arguments, step)


async def select_options(call: Call, arguments: SelectOptionsArguments) -> Result:
    step = Step(action="select", values=arguments.values, **_target(arguments))
    return await _perform(call, arguments, step)


async def fill_editable(call: Call, arguments: FillEditableArguments) -> Result:
    step = Step(action="fill", ref=arguments.id, value=arguments.text)
    return await _perform(call, arguments, step)


async def submit_form(call: Call, arguments: SubmitFormArguments) -> Result:
    return await _perform(call, arguments, Step(action="submit", ref=arguments.form_id))


def _target(arguments: ControlArguments) -> dict[str, Any]:
    return {"ref": arguments.control_id, "within": arguments.form_id}


async def _perform(call: Call, arguments: ActionArguments, step: Step) -> Result:
    browser = await choose_browser(call, arguments.browser_instance_id)
    batch = PerformAction(
        steps=[step], tab_id=arguments.tab_id, idempotency_key=arguments.idempotency_key
    )
    return result_of(await browser.perform(batch))
