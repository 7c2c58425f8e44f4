"""An agent's step history, which `flow draft` uses. On the wire it is called a trail."""

from pydantic import Field

from browserbridge_shared.model import WireModel
from browserbridge_shared.steps import Step


class SecretField(WireModel):
    """Where a value went that was not kept."""

    field: str = Field(description="Its label, if it has one.")
    origin: str


class TrailStep(WireModel):
    step: Step | None = Field(default=None, description="With lasting targets. Absent: left out.")
    secret: SecretField | None = None
    note: str | None = Field(default=None, description="For whoever edits the draft.")
    tab_id: int | None = None
    url: str | None = Field(default=None, description="The page on which the step began.")
    messages: list[str] | None = Field(default=None, description="What the page said to it.")


class Trail(WireModel):
    """The `data` of a `trail_response`, oldest first."""

    steps: list[TrailStep]
