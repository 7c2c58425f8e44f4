"""Calls one tool with the official MCP client. Every failure comes back as a result."""

import json
from typing import Any

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CallToolResult, TextContent

from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.own_command import command

CONNECT_SECONDS = 5
ANSWER_SECONDS = limits.CALL_SECONDS + 10

Result = dict[str, Any]


async def call_tool(
    url: str,
    token: str,
    tool: str,
    arguments: dict[str, Any],
    headers: dict[str, str] | None = None,
) -> Result:
    # The SDK hides the body of an HTTP refusal, and that is where its code is.
    refusals: list[Result] = []

    async def keep_refusal(response: httpx2.Response) -> None:
        if response.is_error and (refusal := _parse_result(await response.aread())):
            refusals.append(refusal)

    http = httpx2.AsyncClient(
        headers={"Authorization": f"Bearer {token}", **(headers or {})},
        timeout=CONNECT_SECONDS,
        event_hooks={"response": [keep_refusal]},
        # The token must not go to a proxy that the environment names.
        trust_env=False,
    )
    transport = streamable_http_client(url, http_client=http)
    client = Client(transport, read_timeout_seconds=ANSWER_SECONDS, validate_tool_results=False)
    sent = False
    try:
        async with http, client:
            http.timeout = httpx2.Timeout(ANSWER_SECONDS, connect=CONNECT_SECONDS)
            sent = True
            answer = await client.call_tool(tool, arguments)
    except Exception as error:
        return refusals[-1] if refusals else _transport_failure(url, error, sent).to_result()
    return result_of(answer, url)


def result_of(answer: CallToolResult, server: str) -> Result:
    text = next((block.text for block in answer.content if isinstance(block, TextContent)), "")
    foreign = BridgeError(ErrorCode.INVALID_MESSAGE, f"{server} is not a BrowserBridge server.")
    return _parse_result(text) or foreign.to_result()


def _parse_result(text: str | bytes) -> Result | None:
    try:
        result = json.loads(text)
    except ValueError:
        return None
    return result if isinstance(result, dict) and isinstance(result.get("ok"), bool) else None


def _transport_failure(url: str, error: BaseException, sent: bool) -> BridgeError:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    cause = str(error) or type(error).__name__
    if sent:
        return BridgeError(
            ErrorCode.OUTCOME_UNKNOWN,
            f"The call was sent, and no result came from {url} ({cause}). "
            "Read the page before you repeat an action.",
        )
    return BridgeError(
        ErrorCode.CONNECTION_FAILED,
        f"No MCP server answers at {url} ({cause}). Start one with {command('setup')} or "
        f"{command('up')}, or check MCP_HTTP_HOST, MCP_HTTP_PORT and MCP_HTTP_PATH.",
    )
