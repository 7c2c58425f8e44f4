"""`run_task`, `respond` and `extract`."""

import contextlib
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from browserbridge_mcp.agents.identity import Identity
from browserbridge_mcp.answers import Result, success
from browserbridge_mcp.call import Call
from browserbridge_mcp.delegation.extraction import Extraction
from browserbridge_mcp.delegation.loop import Loop
from browserbridge_mcp.delegation.records import ID_PREFIX, no_question
from browserbridge_mcp.delegation.report import UNFINISHED, Standing
from browserbridge_mcp.delegation.schemas import check_schema
from browserbridge_mcp.delegation.task import Task
from browserbridge_mcp.delegation.workplace import Workplace
from browserbridge_mcp.tools.arguments import Arguments, PageArguments, Text
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.steps import Value
from browserbridge_shared.wire import Identifier


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty")
    return text


Wording = Annotated[Value, AfterValidator(_not_blank)]


class RunTaskArguments(PageArguments):
    task: Wording
    mode: Literal["ask", "act"] = "ask"
    max_steps: int = Field(default=25, ge=1, le=200)
    wait: bool = True


class RespondArguments(Arguments):
    run_id: Identifier
    answer: Text
    wait: bool = True


class ExtractArguments(PageArguments):
    instruction: Wording
    schema_: dict[str, Any] = Field(alias="schema")


async def run_task(call: Call, arguments: RunTaskArguments) -> Result:
    if arguments.mode == "act" and call.agent.scope != "act":
        message = "Your token can only read. Use the mode `ask`, or a token with the scope `act`."
        raise BridgeError(ErrorCode.PERMISSION_DENIED, message)
    tasks, browser_id = call.bridge.tasks, await _browser_of(call, arguments)

    async def work(task: Task) -> dict[str, Any]:
        workplace = Workplace(task, tasks.tools, browser_id, arguments.tab_id)
        return await Loop(task, workplace, arguments.task, arguments.max_steps).run()

    agent = call.agent if arguments.mode == "act" else _as_reader(call.agent)
    return await _outcome(call, await tasks.start(agent, work), arguments.wait)


async def respond(call: Call, arguments: RespondArguments) -> Result:
    if not arguments.run_id.startswith(ID_PREFIX):
        raise no_question("This is not the id of a task.")
    await call.bridge.tasks.respond(call.agent, arguments.run_id, arguments.answer)
    return await _outcome(call, arguments.run_id, arguments.wait)


async def extract(call: Call, arguments: ExtractArguments) -> Result:
    check_schema(arguments.schema_)
    tasks, browser_id = call.bridge.tasks, await _browser_of(call, arguments)

    async def work(task: Task) -> dict[str, Any]:
        workplace = Workplace(task, tasks.tools, browser_id, arguments.tab_id)
        return await Extraction(task, workplace, arguments.instruction, arguments.schema_).run()

    task_id = await tasks.start(_as_reader(call.agent), work)
    standing = await _wait_for(call, task_id, call.seconds_left())
    if standing.state in UNFINISHED:
        return standing.result()
    # Nobody was given its id, so what it took from the page need not stay in the store.
    with contextlib.suppress(BridgeError):
        await tasks.records.forget(task_id)
    if standing.report.data:
        return success({**standing.report.data, "untrusted": True})
    return Result({"ok": False, "error": standing.result().body["error"]})


async def _outcome(call: Call, task_id: str, wait: bool) -> Result:
    seconds = call.seconds_left() if wait else 0
    return (await _wait_for(call, task_id, seconds)).result()


async def _wait_for(call: Call, task_id: str, seconds: float) -> Standing:
    """The call has set the task going, so the task ends if the call is cancelled."""
    call.on_cancel = partial(call.bridge.tasks.cancel, call.agent, task_id)
    return await call.bridge.tasks.wait_for_own(call.agent, task_id, seconds)


async def _browser_of(call: Call, arguments: PageArguments) -> str:
    """Chosen as for any call, and seen to be online before the model is paid for."""
    directory = call.bridge.directory
    choice = await directory.choose(call.agent, arguments.browser_instance_id, ())
    if choice.alone:
        return await directory.only_browser(call.agent, last=choice.browser_instance_id)
    if not choice.seen_online:
        await directory.demand_online(call.agent, choice.browser_instance_id)
    return choice.browser_instance_id


def _as_reader(agent: Identity) -> Identity:
    return agent.model_copy(update={"scope": "read"})
