"""Checks delegation against a real endpoint: `python -m bench.model_wire`.

It reads BROWSERBRIDGE_MODEL_URL, BROWSERBRIDGE_MODEL and BROWSERBRIDGE_MODEL_KEY, and exits with 1
if the two sides misunderstand each other. How clever the model is, it only prints.
"""

import asyncio
import os
import sys
import tempfile
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any

from browserbridge_mcp.delegation import briefing
from browserbridge_mcp.delegation.conversation import Conversation
from browserbridge_mcp.delegation.endpoint import ContextExceeded, Endpoint
from browserbridge_mcp.delegation.extraction import ANY_OBJECT
from browserbridge_mcp.delegation.replies import Reply, ToolCall, read_reply
from browserbridge_mcp.delegation.sizes import estimate_tokens
from browserbridge_mcp.tools.table import TOOLS
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.json_text import dump_json
from browserbridge_shared.settings import Settings, load_settings
from tests.support.agent import Agent, Json
from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.site import Site
from tests.support.tabs import Tabs

# What was checked, whether it held, and what was seen.
Finding = tuple[str, bool, object]

_PAGE = "<h1>Invoice 17</h1><p>Customer: Example Ltd</p><p>Total: 42 euros</p>"
_TOTAL = {"type": "object", "properties": {"total": {"type": "integer"}}, "required": ["total"]}
_QUESTION = "What is the total of the invoice on this page?"
_TRIES = 5
_CALL_TOKENS = 400
_OUR_FAULTS = (ErrorCode.MODEL_UNAVAILABLE, ErrorCode.INTERNAL_ERROR)


async def _exchanges(settings: Settings) -> AsyncIterator[Finding]:
    async def ask(messages: list[Json], **options: Any) -> Reply:
        return read_reply(await Endpoint(settings).complete({"messages": messages, **options}))

    tools = briefing.functions_of([tool for tool in TOOLS if tool.name in briefing.BROWSER_TOOLS])
    conversation = Conversation(briefing.instructions_for("act"), _QUESTION, room=4000)
    # With calls to copy, even a tiny model makes one rather than ramble.
    for number, mode in enumerate(("outline", "controls", "text")):
        look = ToolCall(f"call0000{number}", "observe", {"mode": mode})
        conversation.add_results("", [(look, {"ok": True, "data": {"view": "Loading"}})])
    messages = conversation.messages()
    for _ in range(_TRIES):
        reply = await ask(messages, tools=tools, tool_choice="required", max_tokens=_CALL_TOKENS)
        if is_call := any(call.arguments is not None for call in reply.calls):
            break
    yield "a tool call follows a tool's result", is_call, reply
    estimate = estimate_tokens(dump_json([messages, tools]))
    yield "tokens are reported", bool(reply.tokens), f"{reply.tokens}, and we estimated {estimate}"

    story = [{"role": "user", "content": "Tell a long story."}]
    cut = await ask(story, max_tokens=3)
    yield "a cut is noticed", cut.is_cut_off, cut.text

    forced = await ask(story, max_tokens=20, response_format=ANY_OBJECT)
    yield "JSON can be demanded", forced.text.startswith("{"), forced.text

    flood = [{"role": "user", "content": "word " * settings.model_context_tokens * 4}]
    try:
        await ask(flood, max_tokens=3)
        yield "four times the context", True, "taken, or cut without a word"
    except BridgeError as error:
        yield "four times the context", isinstance(error, ContextExceeded), error


def _tools_in_a_browser(folder: Path) -> Iterator[Finding]:
    model = {
        name: os.environ[name] for name in os.environ if name.startswith("BROWSERBRIDGE_MODEL")
    }
    with (
        Site() as site,
        Bridge(folder, {**model, "BROWSERBRIDGE_TOOL_PROFILE": "full"}) as bridge,
        bridge.agent() as agent,
        Chromium(folder, unattended(bridge, site.grants), site.start_url) as browser,
    ):
        browser.wait_online(agent)
        tab = Tabs(agent, site, browser).open(site.page(_PAGE))
        yield _ending(agent, "extract", instruction=_QUESTION, schema=_TOTAL, tabId=tab.id)
        yield _ending(agent, "run_task", task=_QUESTION, maxSteps=3, tabId=tab.id)


def _ending(agent: Agent, tool: str, **arguments: Any) -> Finding:
    result = agent.call(tool, **arguments)
    while (code := result.get("error", {}).get("code")) == ErrorCode.STILL_RUNNING:
        result = agent.call("get_run", runId=result["error"]["runId"])
    return f"{tool} comes to an end", code not in _OUR_FAULTS, dump_json(result)


def _show(check: str, holds: bool, seen: object) -> bool:
    print(f"{'ok    ' if holds else 'FAILED'} {check}: {str(seen)[:600]!r}", flush=True)
    return holds


async def _check_exchanges(settings: Settings) -> list[bool]:
    try:
        return [_show(*finding) async for finding in _exchanges(settings)]
    except BridgeError as error:
        sys.exit(f"FAILED {error}")


def main() -> None:
    settings = load_settings()
    if "BROWSERBRIDGE_MODEL_URL" not in os.environ:
        sys.exit("Set BROWSERBRIDGE_MODEL_URL and BROWSERBRIDGE_MODEL in the environment.")
    held = asyncio.run(_check_exchanges(settings))
    with tempfile.TemporaryDirectory() as folder:
        held += [_show(*finding) for finding in _tools_in_a_browser(Path(folder))]
    sys.exit(0 if all(held) else 1)


if __name__ == "__main__":
    main()
