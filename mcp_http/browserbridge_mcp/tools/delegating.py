"""`run_task`, `respond` and `extract`."""

from typing import Any, Literal

from pydantic import Field

from browserbridge_mcp.answers import Result
from browserbridge_mcp.call import Call
from browserbridge_mcp.tools.arguments import Arguments, PageArguments
from browserbridge_shared.steps import Value
from browserbridge_shared.wire import Identifier


class RunTaskArguments(PageArguments):
    task: Value
    mode: Literal["ask", "act"] = "ask"
    max_steps: int = Field(default=25, ge=1, le=200)
    wait: bool = True


class RespondArguments(Arguments):
    run_id: Identifier
    answer: Value


class ExtractArguments(PageArguments):
    instruction: Value
    schema_: dict[str, Any] = Field(alias="schema")


async def run_task(call: Call, arguments: RunTaskArguments) -> Result:
    raise NotImplementedError


async def respond(call: Call, arguments: RespondArguments) -> Result:
    raise NotImplementedError


async def extract(call: Call, arguments: ExtractArguments) -> Result:
    raise NotImplementedError
