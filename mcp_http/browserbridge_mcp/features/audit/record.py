"""All that an audit keeps. It is stored as JSON after each step, so it survives a restart."""
# Pydantic copies each default.
# ruff: noqa: RUF012

from pydantic import Field

from browserbridge_shared.evidence import SeenRequest
from browserbridge_shared.model import WireModel


class PlannedAction(WireModel):
    id: str = Field(description="Such as `a3`.")
    what: str = Field(description="Such as `click button Save`.")
    hazards: list[str] = []
    after: str | None = Field(default=None, description="The action that revealed it.")


class StepRecord(WireModel):
    """What one action set off. The loading of the page is a step too, with the id `load`."""

    action_id: str
    what: str
    url: str = Field(description="Of the page, before the step.")
    outcome: str = Field(description="`ok`, `skipped` or an error code.")
    reason: str | None = Field(default=None, description="Why it was skipped, or failed.")
    requests: list[SeenRequest] = []
    messages: list[str] = []
    errors: list[str] = []


class Audit(WireModel):
    id: str
    browser_id: str
    tab_id: int
    url: str
    plan: list[PlannedAction] = []
    steps: list[StepRecord] = []
    finished: bool = Field(default=False, description="`execute` has nothing left to run.")
    gaps: list[str] = Field(default=[], description="What was not seen or not run, in words.")
