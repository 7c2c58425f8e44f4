"""What the extension saw in a tab while an agent worked there. It is redacted before it leaves."""
# Pydantic copies each default.
# ruff: noqa: RUF012

from typing import Literal

from pydantic import Field

from browserbridge_shared.model import WireModel
from browserbridge_shared.request_details import RequestDetails


class Event(WireModel):
    at: int = Field(description="Epoch ms on the browser's clock.")


class SeenAction(Event):
    action: str
    target: str = Field(default="", description="As the step named it. Never a value.")
    outcome: str = Field(description="`ok`, `no_effect` or an error code.")
    duration_ms: int = 0
    reason: str | None = Field(default=None, description="What kept input from the target.")
    left_page_at: int | None = Field(
        default=None, description="If a new document came: what is earlier is not that one's doing."
    )


class SeenRequest(Event):
    id: int
    method: str
    url: str
    resource: str = Field(description="Such as `document`, `fetch`, `script` or `image`.")
    page_at: int | None = Field(default=None, description="When its document was first seen.")
    status: int | None = None
    error: str | None = Field(default=None, description="Why it, or its body, did not arrive.")
    duration_ms: int | None = Field(default=None, description="Absent while it is under way.")
    sent: str | None = Field(default=None, description="The shape of the JSON, with no value.")
    operation: str | None = Field(default=None, description="Of GraphQL or JSON-RPC.")
    body_id: int | None = Field(default=None, description="The first request with this body.")
    received: str | None = None
    snippet: str | None = Field(default=None, description="The start of a failed body.")
    request_id: str | None = Field(default=None, description="From a header like X-Request-Id.")
    redirected_to: str | None = None
    rows: int | None = Field(default=None, description="0: the answer is only an empty list.")
    wants_json: bool | None = Field(default=None, description="By the request's headers.")
    incidental: bool | None = Field(default=None, description="An image, analytics or the like.")
    withheld: bool | None = Field(default=None, description="Not granted: only its origin shows.")
    grantable: bool | None = Field(default=None, description="Withheld, but nobody has denied it.")
    beside_others: bool | None = Field(
        default=None, description="The person or another agent may have made the same call."
    )
    closed_at: int | None = Field(default=None, description="Of a WebSocket, by either side.")
    held: bool | None = Field(default=None, description="A dry run kept it from leaving.")
    details: RequestDetails | None = Field(default=None, description="Only when asked for.")


class SeenConsole(Event):
    """Messages that are alike. `at` is the last of them."""

    level: Literal["debug", "log", "warning", "error", "exception"]
    text: str
    file: str = ""
    line: int = 0
    count: int = 1


class SeenToast(Event):
    text: str


class SeenDialog(Event):
    kind: str
    message: str
    answer: str = ""


class SeenDownload(Event):
    name: str
    state: str


class SeenNavigation(Event):
    url: str


class Coverage(WireModel):
    """What `limits` says in words, for a server that must know whether a fact can be missing."""

    stopped_until: int = Field(default=0, description="The end of the last gap in the recording.")
    dropped_until: dict[str, int] = Field(
        default={},
        description="The time of the last event that was dropped, by the name of its list, or by "
        "`failures:STATUS`, `requests:RESOURCE` or `console:LEVEL`. `any` is for every kind.",
    )
    has_debugger: bool = False
    has_bodies: bool = False


class Evidence(WireModel):
    since: int | None = Field(default=None, description="When the watch began. Absent: no watch.")
    dropped: int = Field(default=0, description="Events that the buffer had no room for.")
    limits: list[str] = Field(default=[], description="What the watch could not see, in words.")
    coverage: Coverage | None = None
    actions: list[SeenAction] = []
    requests: list[SeenRequest] = []
    console: list[SeenConsole] = []
    toasts: list[SeenToast] = []
    messages: list[SeenToast] = Field(default=[], description="Other text that answered a step.")
    pending: list[str] = Field(default=[], description="The steps' work that is not over.")
    dialogs: list[SeenDialog] = []
    downloads: list[SeenDownload] = []
    navigations: list[SeenNavigation] = []


class Diagnosed(WireModel):
    """The `data` of a `diagnosis`. The last two fields stay on the MCP server."""

    tab_id: int
    url: str
    verdict: str = Field(description="`healthy`, `not_observed`, or `kind: one line`.")
    evidence: list[str]
    next: str
    cause: SeenRequest | None = Field(default=None, description="To look up in the backend's logs.")
    tokens: int = Field(default=0, description="What the result costs without these two.")
