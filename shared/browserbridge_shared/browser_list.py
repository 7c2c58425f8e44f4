"""The one question that the relay answers itself: which browsers are online."""

from typing import Annotated, Literal

from pydantic import Field

from browserbridge_shared.model import WireModel
from browserbridge_shared.wire import BrowserIdentity, Identifier, Name

PAGE_SIZE = 100
ANSWER_TYPE = "browser_list"

ListCursor = Annotated[str, Field(min_length=1, max_length=300)]


class ListBrowsers(WireModel):
    type: Literal["list_browsers"] = "list_browsers"
    query: Name | None = None
    ids: list[Identifier] | None = Field(
        default=None, max_length=PAGE_SIZE, description="Only these, however many are online."
    )
    cursor: ListCursor | None = None


class OnlineBrowser(BrowserIdentity):
    connected_at: str = ""
    last_seen_at: str = ""


class BrowserList(WireModel):
    browsers: list[OnlineBrowser]
    cursor: str | None = None
    partial: bool | None = Field(
        default=None, description="The relay is cut off from its other nodes: more may be online."
    )
