"""The arguments of `audit`, for the tool and the command alike."""

from typing import Literal

from pydantic import Field

from browserbridge_mcp.core.arguments import PageArguments
from browserbridge_mcp.features.audit.explore import Bounds
from browserbridge_shared.errors import BridgeError, ErrorCode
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

    def check(self) -> None:
        """Which arguments go together. No other spelling would mend these."""
        if self.url and not is_web_url(self.url):
            problem = "The URL must start with http:// or https://."
        elif self.url and (self.tab_id is not None or not self.starts_one):
            problem = "A URL starts a new audit. Leave it out, or the tab and the id."
        elif self.phase == "resume" and not self.handle:
            problem = "resume needs the handle of a finding. To go on with a plan, use execute."
        elif self.format == "har" and self.phase == "execute":
            problem = "The format har goes with the phase report."
        else:
            return
        raise BridgeError(ErrorCode.INVALID_TOOL_INPUT, f"{problem} Nothing ran.")

    @property
    def starts_one(self) -> bool:
        return self.audit_id is None and self.phase in ("discover", "execute")
