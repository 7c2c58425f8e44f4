"""Makes one batch of a flow's steps."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from browserbridge_mcp.core.batch import ActArguments, prepare_batch
from browserbridge_mcp.core.browser import Browser
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.step_arguments import StepArgument
from browserbridge_mcp.features.flows.secrets import MAX_SECRET_CHARS
from browserbridge_mcp.features.flows.spec_steps import SpecSteps
from browserbridge_mcp.features.redaction.known_secrets import remember_secret
from browserbridge_shared import limits
from browserbridge_shared.page_messages import PerformAction
from browserbridge_shared.steps import CHECKPOINT_RESTRICTION, SECRET_RESTRICTION, Phrase, Step
from browserbridge_shared.ttl_cache import TtlCache

# An agent can look again and retry. A flow cannot, so it waits as long as a `wait` does.
STEP_TIMEOUT_MS = 10_000

_UNFINISHED_SECONDS = 24 * 3600
_MAX_UNFINISHED = 1000


@dataclass(frozen=True)
class FlowRun:
    """What the server must know of a running flow to report its result."""

    name: str
    # The line of each step in the flow's file.
    lines: list[int]
    known_messages: list[str]
    spec_steps: SpecSteps


class UnfinishedFlows(TtlCache[tuple[str, str | None], FlowRun]):
    """The flows that outlasted their call, by agent and run id. `get_run` looks them up."""

    def __init__(self) -> None:
        super().__init__(_UNFINISHED_SECONDS, _MAX_UNFINISHED)


class FlowStepArgument(StepArgument):
    bound_to: Phrase | None = Field(default=None, alias="secretOrigin", exclude=True)
    is_checkpoint: Annotated[bool | None, Field(alias="checkpoint", exclude=True)] = None


class FlowArguments(ActArguments):
    # A flow's file has been checked line by line, and means what it says.
    is_lenient = False

    steps: list[FlowStepArgument] = Field(  # type: ignore[assignment]
        min_length=1, max_length=limits.STEPS
    )


async def prepare_flow(call: Call, arguments: FlowArguments) -> tuple[Browser, PerformAction]:
    browser, batch = await prepare_batch(call, arguments)
    for index, given in enumerate(arguments.steps):
        if given.bound_to:
            remember_secret((given.value or "")[:MAX_SECRET_CHARS])
            bound = given.to_wire() | {"secretOrigin": given.bound_to}
            batch.steps[index] = Step.model_validate(bound)
        if given.is_checkpoint:
            batch.steps[index] = Step(action="wait", checkpoint=True)
        elif given.timeout_ms is None:
            batch.steps[index].timeout_ms = STEP_TIMEOUT_MS
    # The next flow may run in the same tab.
    batch.resets_viewport = any(step.action == "viewport" for step in batch.steps) or None
    if any(step.bound_to for step in arguments.steps):
        batch.requires.append(SECRET_RESTRICTION)
    if any(step.is_checkpoint for step in arguments.steps):
        batch.requires.append(CHECKPOINT_RESTRICTION)
    return browser, batch
