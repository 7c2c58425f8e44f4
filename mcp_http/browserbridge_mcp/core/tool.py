"""The definition of a tool. `tools/table.py` lists the tools themselves."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast, get_type_hints

from browserbridge_mcp.core.arguments import Arguments, portable_schema
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.results import Result
from browserbridge_shared import results
from browserbridge_shared.page_messages import Agent
from browserbridge_shared.settings import ToolProfile

Handler = Callable[[Call, Any], Awaitable[Result]]


@dataclass(frozen=True)
class Tool:
    """A tool is named after its handler, and takes the model of the handler's `arguments`."""

    handler: Handler
    description: str = ""
    # How the client library reads its `data`.
    returns: type[results.Data] = results.Data
    read_only: bool = False
    # The smallest profile that has it.
    profile: ToolProfile = "default"
    needs_model: bool = False
    # It can act, but is also offered to a token that only reads, and enforces that scope itself.
    for_readers: bool = False
    # Arguments and choices that it takes, but that its schema leaves out to save tokens.
    unlisted: frozenset[str] = frozenset()

    @property
    def name(self) -> str:
        return self.handler.__name__

    @cached_property
    def arguments(self) -> type[Arguments]:
        return cast(type[Arguments], get_type_hints(self.handler)["arguments"])

    @cached_property
    def input_schema(self) -> dict[str, Any]:
        return portable_schema(self.arguments, self.unlisted)

    def is_for(self, agent: Agent) -> bool:
        return self.read_only or self.for_readers or agent.scope == "act"
