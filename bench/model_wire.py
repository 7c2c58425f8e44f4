"""Checks the wire format against a real endpoint: `python -m bench.model_wire`.

It reads BROWSERBRIDGE_MODEL_URL, BROWSERBRIDGE_MODEL and BROWSERBRIDGE_MODEL_KEY, and exits with 1
if the two sides misunderstand each other. It does not judge how clever the model is.
"""

import asyncio
import sys
from collections.abc import AsyncIterator
from typing import Any

from browserbridge_mcp.core.text_size import estimate_tokens
from browserbridge_mcp.features.delegation import system_prompt
from browserbridge_mcp.features.delegation.conversation import Conversation
from browserbridge_mcp.features.delegation.endpoint import ContextExceeded, Endpoint
from browserbridge_mcp.features.delegation.extraction import ANY_OBJECT
from browserbridge_mcp.features.delegation.replies import Reply, ToolCall, read_reply
from browserbridge_mcp.tools.table import TOOLS
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.json_text import dump_json
from browserbridge_shared.settings import Settings, load_settings

Json = dict[str, Any]
# What was checked, whether it held, and what was seen.
Finding = tuple[str, bool, object]

_QUESTION = "What is the total of the invoice on this page?"
_TRIES = 5
_CALL_TOKENS = 60
_SECONDS = 120


async def _exchanges(settings: Settings) -> AsyncIterator[Finding]:
    async def ask(messages: list[Json], **options: Any) -> Reply:
        return read_reply(await Endpoint(settings).complete({"messages": messages, **options}))

    tools = system_prompt.functions_of(
        [tool for tool in TOOLS if tool.name in system_prompt.BROWSER_TOOLS]
    )
    conversation = Conversation(system_prompt.instructions_for("act"), _QUESTION, budget=4000)
    # With calls to copy, even a tiny model makes one rather than ramble.
    for number, mode in enumerate(("outline", "controls", "text")):
        look = ToolCall(f"call0000{number}", "observe", {"mode": mode})
        conversation.add_results("", {}, [(look, {"ok": True, "data": {"view": "Loading"}})])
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


async def _check(settings: Settings) -> bool:
    held = []
    async with asyncio.timeout(_SECONDS):
        async for check, holds, seen in _exchanges(settings):
            print(f"{'ok    ' if holds else 'FAILED'} {check}: {str(seen)[:600]!r}", flush=True)
            held.append(holds)
    return all(held)


def main() -> None:
    settings = load_settings()
    if not settings.model_url:
        sys.exit("Set BROWSERBRIDGE_MODEL_URL and BROWSERBRIDGE_MODEL.")
    try:
        sys.exit(0 if asyncio.run(_check(settings)) else 1)
    except BridgeError as error:
        sys.exit(f"FAILED {error}")
    except TimeoutError:
        sys.exit(f"FAILED The endpoint took more than {_SECONDS} s in all.")


if __name__ == "__main__":
    main()
