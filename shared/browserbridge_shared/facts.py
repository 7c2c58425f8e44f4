"""What `query_facts` asks about."""
# Pydantic copies each default.
# ruff: noqa: RUF012

from pydantic import Field

from browserbridge_shared.evidence import Evidence
from browserbridge_shared.model import WireModel


class PagePart(WireModel):
    """A control, or a form, row or region that holds some."""

    ref: str
    role: str
    name: str = ""
    states: list[str] = []
    value: str = Field(default="", description="Never that of a secret field.")
    container: str = Field(default="", description="The ref of the nearest one around it.")


class Component(WireModel):
    name: str
    refs: list[str] = Field(default=[], description="The controls in it, at any depth.")


class Components(WireModel):
    shown: list[Component] = []
    is_cut: bool = False


class PageFacts(WireModel):
    """The `data` of a `facts_response`."""

    tab_id: int
    url: str
    evidence: Evidence
    controls: list[PagePart] = []
    containers: list[PagePart] = []
    omitted_controls: int = Field(default=0, description="Those that the frame had no room for.")
    unreadable_frames: int = 0
    ungranted_frames: int = 0
    components: Components | None = Field(default=None, description="If asked for, and React runs.")
