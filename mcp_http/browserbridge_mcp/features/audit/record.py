"""All that an audit keeps. It is stored as JSON after each step, so it survives a restart."""
# Pydantic copies each default.
# ruff: noqa: RUF012

from typing import Literal

from pydantic import Field

from browserbridge_shared.evidence import SeenRequest
from browserbridge_shared.model import WireModel


class PlannedAction(WireModel):
    id: str = Field(description="Such as `a3`.")
    what: str = Field(description="Such as `click button Save`.")
    hazards: list[str] = []
    after: str | None = Field(default=None, description="The action that revealed it.")
    key: str = Field(default="", description="Finds its control again after a reload.")
    view: str = Field(default="", description="The path of the page that showed it, without ids.")
    name: str = Field(default="", description="Of its control.")
    href: str | None = Field(default=None, description="Of a link to another page.")
    alike: int = Field(default=0, description="How many more controls it stands for.")
    region: str = Field(default="", description="The part of its page that it shares turns with.")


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
    stopped: list[str] = Field(default=[], description="Such as `would go to https://…`.")
    after_stop: list[str] = Field(
        default=[], description="Messages and errors that followed what the audit itself stopped."
    )
    allowed: list[Literal["writes", "navigation"]] = []
    wrote: bool = Field(default=False, description="It changed something for real, or may have.")
    unsent: bool = Field(default=False, description="Its form was filled in, and sent no request.")
    pending: str | None = Field(default=None, description="What the page was still at work on.")


class RunningStep(WireModel):
    """A batch that was sent, and whose outcome is not in the record yet."""

    run_id: str
    action_id: str | None = Field(default=None, description="Absent for the way back to a state.")
    url: str
    tab_id: int | None = None
    allowed: list[Literal["writes", "navigation"]] = []


class Audit(WireModel):
    id: str
    browser_id: str
    tab_id: int | None = Field(default=None, description="Absent for the audit of an address.")
    url: str
    given_url: str | None = Field(default=None, description="To load, as `url` may be masked.")
    plan: list[PlannedAction] = []
    steps: list[StepRecord] = []
    finished: bool = Field(default=False, description="`execute` has nothing left to run.")
    skip: list[str] = Field(default=[], description="The names that `discover` was told to skip.")
    asks_for_password: bool = Field(default=False, description="The discovered page did.")
    running: RunningStep | None = None
    gaps: list[str] = Field(default=[], description="What was not seen or not run, in words.")

    @property
    def steps_run(self) -> int:
        return sum(step.outcome != "skipped" for step in self.steps)

    @property
    def requests(self) -> list[SeenRequest]:
        return [request for step in self.steps for request in step.requests]
