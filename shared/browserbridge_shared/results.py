"""The `data` of each tool's result, as a client reads it.

A result says only what happened and fits a budget, so most fields can be absent.
"""
# Pydantic copies each default.
# ruff: noqa: RUF012

from base64 import b64decode
from typing import Any

from pydantic import ConfigDict

from browserbridge_shared.model import WireModel


class Data(WireModel):
    """A field that a newer server adds is kept, under its name on the wire."""

    model_config = ConfigDict(extra="allow")

    def to_wire(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True, exclude_unset=True)


class Browser(Data):
    browser_instance_id: str
    label: str = ""
    browser_name: str = ""
    profile_name: str = ""
    capabilities: list[str] = []
    connected_at: str = ""
    last_seen_at: str = ""
    encrypted: bool = False


class Browsers(Data):
    browsers: list[Browser]
    cursor: str | None = None
    partial: bool = False


class Tab(Data):
    """`sleeping` means that the browser has frozen or unloaded it."""

    tab_id: int
    url: str = ""
    title: str = ""
    active: bool = False
    sleeping: bool = False


class Tabs(Data):
    tabs: list[Tab]
    hidden: int = 0
    omitted: int = 0


class OpenedTab(Data):
    tab_id: int
    url: str = ""


class Dialog(Data):
    type: str = ""
    message: str = ""
    answer: str = ""


class Download(Data):
    """One from a site that is not granted has only `origin` and `state`."""

    id: str = ""
    name: str = ""
    mime_type: str = ""
    size: int = 0
    state: str = ""
    origin: str = ""


class FailedRequest(Data):
    method: str = ""
    url: str = ""
    status: int | str = ""


class Copied(Data):
    """What the page copied. One that may be a secret has only its `length`."""

    text: str = ""
    length: int = 0


class Skipped(Data):
    """An `optional` step, or one of its `fields`, whose target was absent."""

    step: int
    field: str = ""
    similar: str = ""


class Effects(Data):
    """`pending` is work that a step set off and that is not over: wait, and do not repeat it.

    `finished` is the end of what an earlier result gave as pending. `sent` has the writes that
    left the browser, and `unsent` those that were stopped, each with the cause. `viewport` says
    what a `viewport` step has given the page, or that it was undone.
    """

    messages: list[str] = []
    pending: list[str] = []
    finished: list[str] = []
    sent: list[str] = []
    unsent: list[str] = []
    values_not_kept: list[str] = []
    dragged: list[str] = []
    viewport: list[str] = []
    navigated: bool = False
    opened_tabs: list[OpenedTab] = []
    dialogs: list[Dialog] = []
    downloads: list[Download] = []
    copied: list[Copied] = []
    stopped_navigations: list[str] = []
    toasts: list[str] = []
    failed_requests: list[FailedRequest] = []
    errors: list[str] = []
    no_effect: list[int] = []
    skipped: list[Skipped] = []
    omitted: int = 0


class PageData(Data):
    tab_id: int | None = None
    url: str = ""


class Observation(PageData):
    title: str = ""
    view: str = ""
    charset: str | None = None
    charset_note: str | None = None
    cursor: str | None = None
    effects: Effects = Effects()


class Outcome(PageData):
    """`would_send` has a line for each write of a dry run, and is None for a real run."""

    would_send: list[str] | None = None
    effects: Effects = Effects()
    delta: str = ""
    reads: list[str] = []
    matched: str = ""
    cursor: str | None = None
    synthetic: bool = False
    repeated: bool = False


class Image(Data):
    mime_type: str
    base64: str

    @property
    def content(self) -> bytes:
        return b64decode(self.base64)


class Picture(PageData):
    """`file_id` if it was kept."""

    image: Image
    file_id: str = ""
    width: int = 0
    height: int = 0
    scale: float = 1
    x: float = 0
    y: float = 0
    cut: str = ""
    effects: Effects = Effects()


class Diagnosis(PageData):
    verdict: str
    evidence: list[str] = []
    next: str = ""


class Facts(PageData):
    """`rows` for a query, each by its variables' names. With no query, `predicates`."""

    rows: list[dict[str, Any]] = []
    omitted: int = 0
    predicates: list[str] = []
    examples: list[str] = []
    note: str = ""


class Evaluation(PageData):
    value: Any = None
    truncated: bool = False
    effects: Effects = Effects()


class FlowOutcome(Outcome):
    """`flows` when none was named."""

    flow: str = ""
    steps: int = 0
    diagnosis: Diagnosis | None = None
    flows: list[str] = []
    caution: str = ""
    specs_not_checked: list[str] = []


class TaskOutcome(Data):
    """`omitted` counts the earliest steps, where not all fit."""

    run_id: str = ""
    state: str = ""
    answer: str = ""
    steps: list[str] = []
    omitted: int = 0
    tokens: int = 0


class Extraction(PageData):
    value: Any = None


class Run(Data):
    run_id: str
    state: str = ""
    code: str = ""
    started_at: str = ""
    tab_id: int | None = None
    step: int | None = None
    steps: int | None = None
    actions: str = ""


class RunOutcome(Outcome, Observation, TaskOutcome, Extraction):
    """What the run's own call would have given, or `runs` when none was named.

    With `browser_error`, `runs` has only tasks: the browser could not be asked for its own.
    """

    image: Image | None = None
    file_id: str = ""
    runs: list[Run] = []
    browser_error: str = ""


class Link(Data):
    id: str
    text: str = ""
    href: str = ""


class Control(Data):
    id: str
    label: str = ""
    type: str = ""
    required: bool = False
    disabled: bool = False
    sensitive: bool = False
    checked: bool | None = None
    value: str = ""
    options: list[str] = []


class Form(Data):
    id: str
    label: str = ""
    controls: list[Control] = []


class Editable(Data):
    id: str
    label: str = ""


class PageAction(Data):
    id: str
    role: str = ""
    name: str = ""
    enabled: bool = True


class Structure(Data):
    headings: list[dict[str, Any]] = []
    landmarks: list[dict[str, Any]] = []
    images: list[dict[str, Any]] = []
    links: list[Link] = []
    forms: list[Form] = []
    editables: list[Editable] = []
    actions: list[PageAction] = []


class Context(PageData):
    title: str = ""
    timestamp: str = ""
    selected_text: str | None = None
    preview: str = ""
    metadata: dict[str, Any] = {}
    structure: Structure = Structure()
    omitted: dict[str, int] = {}


class Chunk(Data):
    index: int
    content: str


class PageReading(Data):
    context: Context
    content: list[Chunk] = []
    content_truncated: bool = False
    next_content_index: int | None = None


class StoredFile(Data):
    id: str
    name: str
    mime_type: str
    size: int
