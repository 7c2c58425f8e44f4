"""What an audit learns of a page's actions, and of what its sandboxed tab kept from happening."""
# Pydantic copies each default.
# ruff: noqa: RUF012

from typing import Literal

from pydantic import Field

from browserbridge_shared.evidence import Event, Evidence
from browserbridge_shared.model import WireModel

Hazard = Literal[
    "writes", "may write", "leaves the page", "other site", "other app", "new tab", "download",
    "upload", "secret fields",
]  # fmt: skip


class Sandbox(WireModel):
    """A tab that opens no tab, download or app, and that keeps its page unless told otherwise.

    A batch's `open_tab` makes one, and its `reload` loads the first address again. If that batch is
    a dry run, so is the tab's whole life, and the page's storage and cookies are only a copy.
    A `select` step with no values takes any option of a list, or any day of a calendar.
    """

    source_tab_id: int | None = Field(
        default=None, description="Gives its sessionStorage, and its unmasked address."
    )
    allow_navigation: bool = Field(default=False, description="Within the page's origin.")


class SampleField(WireModel):
    ref: str
    name: str
    value: str | None = Field(default=None, description="Made up to fit. Absent: any choice.")
    spare: bool = Field(default=False, description="Only for a form that does not go without.")


class PageAction(WireModel):
    """One control, which stands for all that are alike."""

    key: str = Field(description="The same after a reload.")
    ref: str
    how: Literal["click", "submit", "enter", "choose"] = Field(
        description="`enter` fills in `value` and presses Enter. `choose` sets it, or any choice."
    )
    role: str
    name: str
    value: str | None = None
    href: str | None = Field(default=None, description="Of a link to another page.")
    hazards: list[Hazard] = []
    fields: list[SampleField] = Field(default=[], description="Those that are empty, or refused.")
    submits: bool = Field(default=False, description="It sends a `<form>`.")
    refused: bool = Field(default=False, description="It is disabled, or a field is marked wrong.")
    region: str = Field(default="", description="A part of the page, or `links` for the ways on.")
    alike: int = Field(default=0, description="How many others it stands for.")
    covered: bool = Field(default=False, description="A modal dialog is in its way.")


class Stopped(Event):
    """In storage or cookies, an `addition` is new, and the next two hit what was there before."""

    kind: Literal[
        "page", "new tab", "download", "other app", "addition", "change", "removal", "message"
    ]
    what: str = Field(description="An address, or the name of a browser's API.")


class Survey(WireModel):
    """The `data` of a `survey_response`. A sandbox tells each event once."""

    tab_id: int
    url: str
    document: str = Field(description="Changes with each load. Empty for an error page.")
    actions: list[PageAction] = []
    asks_for_password: bool = False
    limits: list[str] = Field(default=[], description="What was not seen, in words.")
    evidence: Evidence | None = Field(default=None, description="Only of a sandbox.")
    stopped: list[Stopped] = []
