"""How a request was made, without any of its values. An audit holds this against a contract."""
# Pydantic copies each default.
# ruff: noqa: RUF012

from typing import Literal

from pydantic import Field

from browserbridge_shared.model import WireModel

# `unknown` is a value that was not looked into, as it lay too deep or the browser hid its kind.
ValueType = Literal[
    "object", "array", "string", "integer", "number", "boolean", "null", "file", "unknown"
]


class Shape(WireModel):
    """A value's type. The values of a query or a form are strings, or files."""

    type: ValueType
    fields: dict[str, "Shape"] = {}
    items: list["Shape"] = Field(default=[], description="Each distinct shape in an array, once.")
    partial: bool = Field(default=False, description="Some fields or items are not listed.")
    empty: bool = Field(default=False, description="The string is empty.")
    parses_as: Literal["integer", "number", "boolean"] | None = Field(
        default=None, description='What a string such as "12" or "true" would be without quotes.'
    )


class Header(WireModel):
    name: str = Field(description="In lower case.")
    scheme: str | None = Field(
        default=None, description="Of `authorization`, in lower case. An unknown one is `other`."
    )
    blank: bool = Field(
        default=False, description="Its value, after any scheme, is empty or an unset variable's."
    )


class CallSite(WireModel):
    """A frame of the script that made a request. `url` is a source's path if a map gave it."""

    url: str
    line: int = Field(description="From 1.")
    column: int | None = Field(default=None, description="From 1.")
    function: str = ""
    mapped: bool = Field(default=False, description="A source map gave the place.")


class RequestDetails(WireModel):
    """A part that the browser did not show is absent, which is not to say empty."""

    headers: list[Header] | None = Field(
        default=None, description="Without `cookies`, those that the browser adds may be lacking."
    )
    cookies: list[str] | None = Field(default=None, description="The names of those sent.")
    partial: bool = Field(default=False, description="Some headers or cookies are not listed.")
    bypassed_worker: bool = Field(
        default=False, description="It was held before a service worker could add any headers."
    )
    query: Shape | None = Field(default=None, description="An object. A repeated name: an array.")
    content_type: str | None = Field(default=None, description="Without its parameters.")
    body: Shape | None = Field(default=None, description="Of JSON, or of a form as of `query`.")
    has_body: bool | None = None
    invalid_json: bool = Field(default=False, description="The body only claims to be JSON.")
    response_type: str | None = Field(default=None, description="Without its parameters.")
    stack: list[CallSite] = Field(default=[], description="The innermost frame first.")
