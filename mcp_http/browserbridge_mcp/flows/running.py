"""Makes one batch of a flow's steps."""

from pydantic import Field

from browserbridge_mcp.browser import Browser
from browserbridge_mcp.call import Call
from browserbridge_mcp.flows.hiding import remember_secret
from browserbridge_mcp.flows.secrets import LONGEST_SECRET
from browserbridge_mcp.tools.acting import ActArguments, prepare_batch
from browserbridge_mcp.tools.step_arguments import StepArgument
from browserbridge_shared import limits
from browserbridge_shared.page_messages import PerformAction
from browserbridge_shared.steps import SECRET_RESTRICTION, Phrase, Step

# An agent can look again and retry. A flow cannot, so it waits as long as a `wait` does.
PATIENCE_MS = 10_000


class SecretStepArgument(StepArgument):
    bound_to: Phrase | None = Field(default=None, alias="secretOrigin", exclude=True)


class FlowArguments(ActArguments):
    steps: list[SecretStepArgument] = Field(  # type: ignore[assignment]
        min_length=1, max_length=limits.STEPS
    )


async def prepare_flow(call: Call, arguments: FlowArguments) -> tuple[Browser, PerformAction]:
    browser, batch = await prepare_batch(call, arguments)
    for index, given in enumerate(arguments.steps):
        if given.bound_to:
            remember_secret((given.value or "")[:LONGEST_SECRET])
            bound = given.to_wire() | {"secretOrigin": given.bound_to}
            batch.steps[index] = Step.model_validate(bound)
            batch.requires = [SECRET_RESTRICTION]
        if given.timeout_ms is None:
            batch.steps[index].timeout_ms = PATIENCE_MS
    return browser, batch
