"""Payloads between an MCP server and an extension. The relay forwards them unread."""

from typing import Annotated, Any, Literal

from pydantic import Field

from browserbridge_shared import limits
from browserbridge_shared.errors import ErrorBody
from browserbridge_shared.model import WireModel
from browserbridge_shared.steps import Phrase, Ref, Step, Value
from browserbridge_shared.survey import Sandbox
from browserbridge_shared.wire import Identifier, Name

MaxTokens = Annotated[int, Field(ge=limits.MIN_TOKENS, le=limits.RESULT_TOKENS)]
AnswerMs = Annotated[int, Field(ge=1, description="Say `still_running` this soon, for progress.")]
MaxBytes = Annotated[int, Field(ge=1, description="Of the result as JSON. A cursor has the rest.")]
ObserveMode = Literal["outline", "controls", "text", "delta", "storage", "react"]
Topic = Literal["why_failed", "health", "network", "blocking", "changes"]

MAX_DOCUMENT_URLS = 60
MAX_URL_CHARS = 2000

# In the `requires` of a batch with `dryRun`, which an older extension would run for real.
DRY_RUN_RESTRICTION = "dryRun"
SANDBOX_RESTRICTION = "sandbox"
# In that of an `observe` with `regex`, which an older extension would answer with the whole page.
REGEX_RESTRICTION = "regex"


class Agent(WireModel):
    """Who asks. `scope` and `origins` can only narrow what the person granted."""

    id: Identifier
    name: Name = ""
    scope: Literal["read", "act"] = "act"
    origins: list[str] | None = None
    conversation: Identifier | None = Field(
        default=None, description="Whose current tab applies. Absent: callers cannot be told apart."
    )
    parent_conversation: Name | None = Field(
        default=None,
        description="A task starts in the current tab of this one, its caller's. "
        "Empty: in that of the callers that cannot be told apart.",
    )


class BrowserRequest(WireModel):
    agent: Agent | None = Field(default=None, description="Absent: the agent `anonymous`.")
    requires: list[str] = Field(default=[], description="Restrictions that must be understood.")
    timeout_ms: int = Field(default=5000, ge=1, description="For the answer, and for one step.")
    deadline: int | None = Field(
        default=None, description="Epoch ms on the browser's clock. A later arrival is refused."
    )
    new_run_id: Identifier | None = Field(
        default=None, description="The id of the run, should this request become one."
    )


class PageRequest(BrowserRequest):
    tab_id: int | None = Field(default=None, ge=0, lt=2**31)


class GetPageContext(PageRequest):
    type: Literal["get_page_context"] = "get_page_context"


class GetPageContent(PageRequest):
    type: Literal["get_page_content"] = "get_page_content"
    index: int = 1


class PerformAction(PageRequest):
    """A batch that outlasts `timeoutMs` is answered `still_running`, and `get_run` waits on."""

    type: Literal["perform_action"] = "perform_action"
    steps: list[Step] = Field(min_length=1, max_length=limits.STEPS)
    idempotency_key: Identifier | None = None
    dry_run: bool | None = Field(default=None, description="No write may leave the browser.")
    sandbox: Sandbox | None = None
    resets_viewport: bool | None = Field(
        default=None, description="What a `viewport` step has set ends with the batch."
    )
    answer_ms: AnswerMs | None = None
    query: Phrase | None = None
    max_tokens: MaxTokens | None = None
    max_bytes: MaxBytes | None = None


class ObserveOptions(WireModel):
    mode: ObserveMode | None = None
    query: Phrase | None = None
    regex: Phrase | None = None
    role: Phrase | None = None
    ref: Ref | None = None
    file: Identifier | None = None
    charset: Name | None = None
    cursor: Identifier | None = None
    max_tokens: MaxTokens | None = None


class Observe(ObserveOptions, PageRequest):
    type: Literal["observe"] = "observe"
    max_bytes: MaxBytes | None = None


class ScreenshotOptions(WireModel):
    ref: Ref | None = None
    full_page: bool = False
    grid: bool = False
    marks: bool = False
    keep: bool = False


class Screenshot(ScreenshotOptions, PageRequest):
    type: Literal["screenshot"] = "screenshot"


class Diagnose(PageRequest):
    type: Literal["diagnose"] = "diagnose"
    topic: Topic | None = None
    query: Phrase | None = None
    max_tokens: MaxTokens | None = Field(default=None, description="Less, to leave room for logs.")


class GetFacts(PageRequest):
    type: Literal["get_facts"] = "get_facts"
    controls: bool = Field(default=True, description="False spares a reading of the page.")
    components: bool | None = Field(default=None, description="Adds React's. Needs `controls`.")
    details: bool | None = Field(default=None, description="Adds the `details` of each request.")
    assets: bool | None = Field(default=None, description="Adds the images and such that loaded.")
    after: int | None = Field(default=None, ge=0, description="Only requests with a higher `id`.")
    rested: bool | None = Field(default=None, description="Lets a new page get its data first.")


class GetApiDocument(PageRequest):
    """The first of `urls` that has an OpenAPI document. No other response leaves the browser."""

    type: Literal["get_api_document"] = "get_api_document"
    urls: list[Annotated[str, Field(max_length=MAX_URL_CHARS)]] = Field(
        max_length=MAX_DOCUMENT_URLS
    )


class SurveyPage(PageRequest):
    type: Literal["survey_page"] = "survey_page"
    sandboxed: bool = Field(default=False, description="The tab must be the agent's sandbox.")


class CloseSandbox(PageRequest):
    type: Literal["close_sandbox"] = "close_sandbox"


class Evaluate(PageRequest):
    type: Literal["evaluate"] = "evaluate"
    expression: Value
    max_tokens: MaxTokens | None = None


class GetTrail(BrowserRequest):
    type: Literal["get_trail"] = "get_trail"


class ListTabs(BrowserRequest):
    type: Literal["list_tabs"] = "list_tabs"


class Verdict(WireModel):
    """Ends the checkpoint at `step`. With a `code`, that step fails."""

    step: int = Field(ge=0)
    code: Literal["spec_violated", "spec_not_checked"] | None = None
    message: Value | None = None


class GetRun(BrowserRequest):
    """Waits up to `timeoutMs`, then answers as the run's own call would. No id: lists the runs."""

    type: Literal["get_run"] = "get_run"
    run_id: Identifier | None = None
    answer_ms: AnswerMs | None = None
    verdict: Verdict | None = None


class AbortRun(BrowserRequest):
    type: Literal["abort_run"] = "abort_run"
    run_id: Identifier
    cancelled: bool | None = Field(
        default=None,
        description="Its call was cancelled. This holds also for a run that is yet to start, and "
        "is answered at once.",
    )


class PutFilePart(BrowserRequest):
    """Each part follows the answer to the one before, which says how much the browser has."""

    type: Literal["put_file_part"] = "put_file_part"
    file_id: Identifier
    name: Annotated[str, Field(min_length=1, max_length=255)]
    mime_type: Name
    size: int = Field(ge=0, le=limits.FILE_BYTES)
    offset: int = Field(ge=0)
    base64: str


class GetFilePart(BrowserRequest):
    type: Literal["get_file_part"] = "get_file_part"
    file_id: Identifier
    offset: int = Field(default=0, ge=0)


ANSWER_TYPES: dict[type[BrowserRequest], str] = {
    GetPageContext: "page_context_response",
    GetPageContent: "page_content_response",
    PerformAction: "action_result",
    Observe: "observe_response",
    Screenshot: "screenshot_response",
    Diagnose: "diagnosis",
    GetFacts: "facts_response",
    GetApiDocument: "api_document_response",
    SurveyPage: "survey_response",
    CloseSandbox: "sandbox_closed",
    Evaluate: "evaluate_response",
    GetTrail: "trail_response",
    ListTabs: "tab_list",
    GetRun: "run_response",
    AbortRun: "run_response",
    PutFilePart: "file_part_ack",
    GetFilePart: "file_part",
}


class Answer(WireModel):
    """A failed batch has both `error` and `data`."""

    type: str
    ok: bool
    data: dict[str, Any] | None = None
    error: ErrorBody | None = None
    now: int | None = Field(default=None, description="The browser's clock, in epoch ms.")
    late: bool | None = Field(default=None, description="Refused unrun: its deadline had passed.")


# The `data` of the answers that the MCP server reads. It passes the others on as they are.


class PageContext(WireModel):
    url: str
    title: str
    tab_id: int | None = None


class PageContent(WireModel):
    index: int
    content: str
    truncated: bool = Field(default=False, description="Another chunk follows.")


class ScreenshotImage(WireModel):
    """Other fields, such as `scale`, go to the agent beside the image."""

    mime_type: Literal["image/png", "image/jpeg"]
    base64: str


class ApiDocument(WireModel):
    url: str | None = None
    file_id: Identifier | None = Field(default=None, description="It has the document as JSON.")
    missing: list[str] = Field(description="Why each address before that one had none.")


class FilePartAck(WireModel):
    received: int = 0


class FilePart(WireModel):
    name: str
    mime_type: str
    size: int
    base64: str
