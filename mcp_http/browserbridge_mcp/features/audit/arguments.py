"""The arguments of `audit`, for the tool and the command alike."""

from typing import Literal, Self

from pydantic import Field, model_validator

from browserbridge_mcp.core.arguments import PageArguments
from browserbridge_mcp.features.audit.explore import Bounds
from browserbridge_shared.page_messages import MaxTokens
from browserbridge_shared.steps import Phrase, is_web_url
from browserbridge_shared.wire import Identifier


class AuditArguments(Bounds, PageArguments):
    model_config = PageArguments.model_config

    phase: Literal["discover", "execute", "report", "resume"] = "discover"
    audit_id: Identifier | None = None
    url: Phrase | None = None
    openapi: Phrase | None = None
    handle: Identifier | None = None
    format: Literal["json", "har"] = "json"
    offset: int = Field(default=0, ge=0)
    max_tokens: MaxTokens | None = None

    @model_validator(mode="after")
    def _fits_the_phase(self) -> Self:
        if self.url and not is_web_url(self.url):
            raise ValueError("url must start with http:// or https://")
        if self.url and not self.starts_one:
            raise ValueError("url starts a new audit, with discover or execute and no auditId")
        if self.phase == "resume" and not self.handle:
            raise ValueError(
                "resume needs the handle of a finding, and execute goes on with a plan"
            )
        if self.format == "har" and self.phase == "execute":
            raise ValueError("format har goes with the phase report")
        return self

    @property
    def starts_one(self) -> bool:
        return self.audit_id is None and self.phase in ("discover", "execute")
