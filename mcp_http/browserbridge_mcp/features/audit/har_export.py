"""Gives an agent a HAR file by its id, so that the file costs no tokens."""

from collections.abc import AsyncIterator, Sequence

from browserbridge_mcp.core.browser import Browser
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.features.audit.har import Json, har_of
from browserbridge_mcp.relay.answers import data_as
from browserbridge_shared.evidence import SeenRequest
from browserbridge_shared.facts import PageFacts
from browserbridge_shared.json_text import dump_json
from browserbridge_shared.page_messages import GetFacts


async def har_of_tab(browser: Browser, tab_id: int | None) -> Json:
    request = GetFacts(tab_id=tab_id, controls=False, details=True)
    page = data_as(PageFacts, await browser.ask(request))
    return har_of(page.evidence.requests, page.url, page.evidence.limits)


async def export_har(call: Call, browser: Browser, tab_id: int | None) -> Json:
    """The `data` of a result that names the file with the tab's recording."""
    return await _save(call, await har_of_tab(browser, tab_id))


async def export_requests(
    call: Call, requests: Sequence[SeenRequest], page_url: str, notes: Sequence[str] = ()
) -> Json:
    return await _save(call, har_of(requests, page_url, notes))


async def _save(call: Call, har: Json) -> Json:
    content = dump_json(har).encode()

    async def chunks() -> AsyncIterator[bytes]:
        yield content

    files = call.bridge.files
    file = await files.save(call.agent, "requests.har", "application/json", chunks(), len(content))
    return {"fileId": file.id, "size": file.size, "requests": len(har["log"]["entries"])}
