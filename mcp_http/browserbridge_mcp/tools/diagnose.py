"""`diagnose`: the browser's verdict, and the backend's lines about it."""

import asyncio
import time

from browserbridge_mcp.core.arguments import PageArguments
from browserbridge_mcp.core.browser import choose_browser
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.results import Result, result_of, without_server_fields
from browserbridge_mcp.features.backend_logs.matching import last_url
from browserbridge_mcp.features.backend_logs.report import backend_lines, window_of
from browserbridge_mcp.features.backend_logs.sources import (
    Source,
    is_backend,
    sources_of,
    unavailable,
    workspace_sources,
)
from browserbridge_mcp.relay.answers import data_as
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.evidence import Diagnosed, SeenRequest
from browserbridge_shared.json_text import dump_json
from browserbridge_shared.page_messages import Diagnose, Topic
from browserbridge_shared.settings import Settings
from browserbridge_shared.steps import Phrase

MAX_TOKENS = 600
_LOG_TOKENS = 200
# The tokens on either side of what we add can split differently.
_MARGIN_TOKENS = 5


class DiagnoseArguments(PageArguments):
    topic: Topic | None = None
    query: Phrase | None = None


async def diagnose(call: Call, arguments: DiagnoseArguments) -> Result:
    settings = call.bridge.settings
    sources = await asyncio.to_thread(_sources, settings) if call.agent.scope == "act" else []
    request = Diagnose.model_validate(arguments.to_wire())
    if sources:
        request.max_tokens = MAX_TOKENS - _LOG_TOKENS
    browser = await choose_browser(call, arguments.browser_instance_id)
    answer = await browser.ask(request)
    result = result_of(without_server_fields(answer))
    if not (sources and answer.ok):
        return result

    found = data_as(Diagnosed, answer)
    cause = found.cause
    if cause and _may_look_up(settings, cause, found.url):
        window = window_of(cause, call.bridge.clock_offsets.get(browser.id) or 0, time.time())
        # We have no tokenizer here, but no token is shorter than a byte.
        spent = found.tokens or len(dump_json(result.body).encode())
        lines = await backend_lines(sources, cause, window, MAX_TOKENS - _MARGIN_TOKENS - spent)
        result.body["data"]["evidence"] = found.evidence + lines
    return result


def _sources(settings: Settings) -> list[Source]:
    """A fault in the workspace costs no diagnosis. It is told as a log that cannot be read."""
    try:
        return [*sources_of(settings), *workspace_sources(settings)]
    except BridgeError as fault:
        return [*sources_of(settings), unavailable("workspace", fault.body.message)]


def _may_look_up(settings: Settings, cause: SeenRequest, page_url: str) -> bool:
    """A site with no grant needs the operator's `backend_origins`, and no denial by the person."""
    is_open = not cause.withheld or bool(cause.grantable and settings.backend_origins)
    return is_open and is_backend(settings, last_url(cause), page_url)
