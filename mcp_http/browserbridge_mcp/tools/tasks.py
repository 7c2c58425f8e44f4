"""`run_task`, `respond` and `extract`."""

import contextlib
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from browserbridge_mcp.core.arguments import Arguments, PageArguments, Text
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.results import Result, success
from browserbridge_mcp.features.delegation.agent_loop import AgentLoop
from browserbridge_mcp.features.delegation.extraction import Extraction
from browserbridge_mcp.features.delegation.report import UNFINISHED, TaskStatus
from browserbridge_mcp.features.delegation.schemas import check_schema
from browserbridge_mcp.features.delegation.task_manager import TaskManager, Work
from browserbridge_mcp.features.delegation.task_store import ID_PREFIX, no_question
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.steps import Value
from browserbridge_shared.wire import Identifier


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty")
    return text


NonBlank = Annotated[Value, AfterValidator(_not_blank)]


class RunTaskArguments(PageArguments):
    task: NonBlank
    mode: Literal["ask", "act"] = "ask"
    max_steps: int = Field(default=25, ge=1, le=200)
    wait: bool = True


class RespondArguments(Arguments):
    run_id: Identifier
    answer: Text
    wait: bool = True


class ExtractArguments(PageArguments):
    instruction: NonBlank
    schema_: dict[str, Any] = Field(alias="schema")


async def run_task(call: Call, arguments: RunTaskArguments) -> Result:
    if arguments.mode == "act" and call.agent.scope != "act":
        message = "Your token can only read. Use the mode `ask`, or a token with the scope `act`."
        raise BridgeError(ErrorCode.PERMISSION_DENIED, message)
    work = partial(AgentLoop, goal=arguments.task, max_steps=arguments.max_steps)
    task_id = await _start(call, arguments, work, may_act=arguments.mode == "act")
    return (await _wait_for(call, task_id, arguments.wait)).result()


async def respond(call: Call, arguments: RespondArguments) -> Result:
    if not arguments.run_id.startswith(ID_PREFIX):
        raise no_question("This is not the id of a task.")
    await call.bridge.service(TaskManager).respond(call.agent, arguments.run_id, arguments.answer)
    return (await _wait_for(call, arguments.run_id, arguments.wait)).result()


async def extract(call: Call, arguments: ExtractArguments) -> Result:
    check_schema(arguments.schema_)
    work = partial(Extraction, instruction=arguments.instruction, schema=arguments.schema_)
    task_id = await _start(call, arguments, work, may_act=False)
    status = await _wait_for(call, task_id, wait=True)
    if status.state in UNFINISHED:
        return status.result()
    # Nobody was given its id, so what it took from the page need not stay in the store.
    with contextlib.suppress(BridgeError):
        await call.bridge.service(TaskManager).store.forget(task_id)
    if status.report.data:
        return success({**status.report.data, "untrusted": True})
    return Result({"ok": False, "error": status.result().body["error"]})


async def _start(call: Call, arguments: PageArguments, work: Work, may_act: bool) -> str:
    tasks, browser_id = call.bridge.service(TaskManager), await _browser_of(call, arguments)
    agent = call.agent if may_act else call.agent.model_copy(update={"scope": "read"})
    return await tasks.start(agent, browser_id, arguments.tab_id, work)


async def _wait_for(call: Call, task_id: str, wait: bool) -> TaskStatus:
    """The call started the task, so cancelling the call ends the task."""
    tasks = call.bridge.service(TaskManager)
    call.on_cancel = partial(tasks.cancel, call.agent, task_id)
    return await tasks.wait_for_own(call.agent, task_id, call.seconds_left() if wait else 0)


async def _browser_of(call: Call, arguments: PageArguments) -> str:
    """Chooses the browser, and checks that it is online before the model costs anything."""
    directory = call.bridge.directory
    choice = await directory.choose(call.agent, arguments.browser_instance_id, ())
    if choice.alone:
        return await directory.only_browser(call.agent, last=choice.browser_instance_id)
    if not choice.seen_online:
        await directory.require_online(call.agent, choice.browser_instance_id)
    return choice.browser_instance_id
