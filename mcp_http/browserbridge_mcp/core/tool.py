"""The definition of a tool. `tools/table.py` lists the tools themselves."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from browserbridge_mcp.core.arguments import Arguments
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.json_schema import portable_schema
from browserbridge_mcp.core.results import Result
from browserbridge_shared import results
from browserbridge_shared.page_messages import Agent
from browserbridge_shared.settings import ToolProfile


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[Arguments]
    run: Callable[[Call, Any], Awaitable[Result]]
    # How the client library reads its `data`.
    returns: type[results.Data]
    read_only: bool = False
    # The smallest profile that has it.
    profile: ToolProfile = "default"
    needs_model: bool = False
    # It can act, but has a use for a token that only reads, and holds such a token to that.
    for_readers: bool = False

    def is_for(self, agent: Agent) -> bool:
        return self.read_only or self.for_readers or agent.scope == "act"

    @cached_property
    def input_schema(self) -> dict[str, Any]:
        return portable_schema(self.arguments)
