"""The MCP resources. A page is read as a result, like a tool's, and a file as its bytes."""

import base64
import re

from browserbridge_mcp.core.browser import choose_browser
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.file_names import media_type
from browserbridge_mcp.core.file_transfer import open_file
from browserbridge_mcp.core.results import Result, success
from browserbridge_mcp.relay.answers import data_as
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.page_messages import (
    GetPageContent,
    GetPageContext,
    PageContent,
    PageContext,
)

CONTEXT_URI = "browser://page/current"
CONTENT_URI = f"{CONTEXT_URI}/content/{{index}}"
FILE_URI = "browser://files/{id}"
FILE_PREFIX = FILE_URI.removesuffix("{id}")

_CONTENT_PREFIX = CONTENT_URI.removesuffix("{index}")


def is_resource(uri: str) -> bool:
    return uri == CONTEXT_URI or uri.startswith((_CONTENT_PREFIX, FILE_PREFIX))


def invalid_uri() -> BridgeError:
    return BridgeError(
        ErrorCode.INVALID_RESOURCE_URI,
        f"The resources are {CONTEXT_URI}, {FILE_URI} and {CONTENT_URI}, with an index from 1.",
    )


async def read_resource(call: Call, uri: str) -> Result:
    try:
        if uri.startswith(FILE_PREFIX):
            return await _read_file(call, uri.removeprefix(FILE_PREFIX))
        index = None if uri == CONTEXT_URI else _index_in(uri)
        browser = await choose_browser(call, named=None)
        if index is None:
            answer = await browser.ask(GetPageContext())
            data_as(PageContext, answer)
            return success({**(answer.data or {}), "untrusted": True})
        chunk = data_as(PageContent, await browser.ask(GetPageContent(index=index)))
        return success({"untrusted": True, **chunk.to_wire()})
    except BridgeError as error:
        return Result(error.to_result())


async def _read_file(call: Call, file_id: str) -> Result:
    file, chunks = await open_file(call, file_id, browser_id=None)
    if file.size > limits.BODY_BYTES:
        raise BridgeError(
            ErrorCode.TOO_LARGE,
            f"A resource holds at most {limits.BODY_BYTES // limits.MIB} MiB. Fetch this file with "
            "GET /files/{id}, or read its text with observe.",
        )
    content = base64.b64encode(b"".join([chunk async for chunk in chunks])).decode()
    return success({"mimeType": media_type(file.mime_type, file.name), "base64": content})


def _index_in(uri: str) -> int:
    index = uri.removeprefix(_CONTENT_PREFIX)
    if not re.fullmatch(r"-?[0-9]{1,9}", index):
        raise invalid_uri()
    if int(index) < 1:
        raise BridgeError(ErrorCode.INVALID_INDEX, "Content chunks are numbered from 1.")
    return int(index)
