"""`run_task`, `respond` and `extract`."""

import contextlib
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from browserbridge_mcp.auth.identity import Identity
from browserbridge_mcp.core.arguments import Arguments, PageArguments, Text
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.results import Result, success
from browserbridge_mcp.features.delegation.agent_loop import AgentLoop
from browserbridge_mcp.features.delegation.browser_session import BrowserSession
from browserbridge_mcp.features.delegation.extraction import Extraction
from browserbridge_mcp.features.delegation.report import UNFINISHED, TaskStatus
from browserbridge_mcp.features.delegation.schemas import check_schema
from browserbridge_mcp.features.delegation.task import Task
from browserbridge_mcp.features.delegation.task_manager import TaskManager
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
    tasks, browser_id = call.bridge.service(TaskManager), await _browser_of(call, arguments)

    async def work(task: Task) -> dict[str, Any]:
        session = BrowserSession(task, tasks.tools, browser_id, arguments.tab_id)
        return await AgentLoop(task, session, arguments.task, arguments.max_steps).run()

    agent = call.agent if arguments.mode == "act" else _as_reader(call.agent)
    return await _outcome(call, await tasks.start(agent, work), arguments.wait)


async def respond(call: Call, arguments: RespondArguments) -> Result:
    if not arguments.run_id.startswith(ID_PREFIX):
        raise no_question("This is not the id of a task.")
    await call.bridge.service(TaskManager).respond(call.agent, arguments.run_id, arguments.answer)
    return await _outcome(call, arguments.run_id, arguments.wait)


async def extract(call: Call, arguments: ExtractArguments) -> Result:
    check_schema(arguments.schema_)
    tasks, browser_id = call.bridge.service(TaskManager), await _browser_of(call, arguments)

    async def work(task: Task) -> dict[str, Any]:
        session = BrowserSession(task, tasks.tools, browser_id, arguments.tab_id)
        return await Extraction(task, session, arguments.instruction, arguments.schema_).run()

    task_id = await tasks.start(_as_reader(call.agent), work)
    status = await _wait_for(call, task_id, call.seconds_left())
    if status.state in UNFINISHED:
        return status.result()
    # Nobody was given its id, so what it took from the page need not stay in the store.
    with contextlib.suppress(BridgeError):
        await tasks.store.forget(task_id)
    if status.report.data:
        return success({**status.report.data, "untrusted": True})
    return Result({"ok": False, "error": status.result().body["error"]})


async def _outcome(call: Call, task_id: str, wait: bool) -> Result:
    seconds = call.seconds_left() if wait else 0
    return (await _wait_for(call, task_id, seconds)).result()


async def _wait_for(call: Call, task_id: str, seconds: float) -> TaskStatus:
    """The call started the task, so cancelling the call ends the task."""
    call.on_cancel = partial(call.bridge.service(TaskManager).cancel, call.agent, task_id)
    return await call.bridge.service(TaskManager).wait_for_own(call.agent, task_id, seconds)


async def _browser_of(call: Call, arguments: PageArguments) -> str:
    """Chooses the browser, and checks that it is online before the model costs anything."""
    directory = call.bridge.directory
    choice = await directory.choose(call.agent, arguments.browser_instance_id, ())
    if choice.alone:
        return await directory.only_browser(call.agent, last=choice.browser_instance_id)
    if not choice.seen_online:
        await directory.require_online(call.agent, choice.browser_instance_id)
    return choice.browser_instance_id


def _as_reader(agent: Identity) -> Identity:
    return agent.model_copy(update={"scope": "read"})
