"""`query_facts`."""

from pydantic import Field

from browserbridge_mcp.answers import Result
from browserbridge_mcp.call import Call
from browserbridge_mcp.tools.arguments import PageArguments
from browserbridge_shared.steps import Phrase, Value


class QueryFactsArguments(PageArguments):
    query: Phrase | None = None
    rules: Value | None = None
    within_ms: int | None = Field(default=None, ge=1)
    wait_ms: int | None = Field(default=None, ge=0, le=40_000)
    limit: int = Field(default=50, ge=1, le=1000)


async def query_facts(call: Call, arguments: QueryFactsArguments) -> Result:
    raise NotImplementedError
