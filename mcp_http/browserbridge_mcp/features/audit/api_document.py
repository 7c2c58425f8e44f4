"""Gets an app's OpenAPI document through the browser, since the server may be far from the app."""

from collections.abc import Sequence

from browserbridge_mcp.core.browser import Browser
from browserbridge_mcp.core.file_transfer import open_download
from browserbridge_mcp.relay.answers import data_as
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.page_messages import (
    MAX_DOCUMENT_URLS,
    MAX_URL_CHARS,
    ApiDocument,
    GetApiDocument,
)

_SEARCH_MS = 25_000


async def fetch_api_document(
    browser: Browser, tab_id: int | None, urls: Sequence[str], *, named: bool = False
) -> tuple[str, bytes] | None:
    """The first of `urls` that has a document, and that as JSON without the tab's secrets.

    A URL may be relative to the tab's. If a user has `named` them, an error says why none has one.
    """
    urls = list(dict.fromkeys(urls))
    if len(urls) > MAX_DOCUMENT_URLS or any(len(url) > MAX_URL_CHARS for url in urls):
        raise BridgeError(
            ErrorCode.INVALID_TOOL_INPUT,
            f"Name at most {MAX_DOCUMENT_URLS} addresses for the API document, each of at most "
            f"{MAX_URL_CHARS} characters.",
        )
    answer = await browser.ask(GetApiDocument(tab_id=tab_id, urls=urls), _SEARCH_MS)
    found = data_as(ApiDocument, answer)
    if found.url and found.file_id:
        _, chunks = await open_download(browser, found.file_id)
        return found.url, b"".join([chunk async for chunk in chunks])
    if not named:
        return None
    reasons = "; ".join(f"{url}: {why}" for url, why in zip(urls, found.missing, strict=False))
    raise BridgeError(ErrorCode.FILE_NOT_FOUND, f"No API document could be read. {reasons}.")
