"""The official MCP client, behind plain calls that any thread may make."""

import base64
import json
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from typing import Any, Self

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import (
    BlobResourceContents,
    CallToolResult,
    ImageContent,
    TextContent,
    TextResourceContents,
    Tool,
)

from browserbridge_shared.conversations import CONVERSATION_HEADER

CALL_SECONDS = 70
WAITING = ("still_running", "approval_pending", "input_required")

Json = dict[str, Any]


class Agent:
    """With the mode `legacy` it has a session. Otherwise it speaks the newest revision."""

    def __init__(self, url: str, token: str, mode: str = "auto", conversation: str = "") -> None:
        self._headers = {"Authorization": f"Bearer {token}"}
        if conversation:
            self._headers[CONVERSATION_HEADER] = conversation
        self._mode = mode
        self._url = url

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._portal = stack.enter_context(start_blocking_portal())
            self._client = stack.enter_context(
                self._portal.wrap_async_context_manager(self._connect())
            )
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @asynccontextmanager
    async def _connect(self) -> AsyncIterator[Client]:
        async with httpx2.AsyncClient(
            headers=self._headers,
            timeout=CALL_SECONDS,
            # Well under the server's idle limit, so that it never closes a connection as we use it.
            limits=httpx2.Limits(keepalive_expiry=2),
            trust_env=False,
        ) as http:
            transport = streamable_http_client(
                self._url, http_client=http, keep_open_on_network_error=True
            )
            async with Client(
                transport,
                mode=self._mode,
                read_timeout_seconds=CALL_SECONDS,
                validate_tool_results=False,
                cache=None,
            ) as client:
                yield client

    def raw(self, tool: str, /, **arguments: Any) -> CallToolResult:
        """The MCP result, for `text_of` and `images_of`."""
        result: CallToolResult = self._portal.call(self._client.call_tool, tool, arguments)
        return result

    def text(self, tool: str, /, **arguments: Any) -> str:
        """Exactly what a model would read."""
        return text_of(self.raw(tool, **arguments))

    def call(self, tool: str, /, **arguments: Any) -> Json:
        """`{"ok": true, "data": …}` or `{"ok": false, "error": …}`."""
        raw = self.raw(tool, **arguments)
        result: Json = json.loads(text_of(raw))
        assert bool(raw.is_error) is has_failed(result), f"isError disagrees with {result}"
        return result

    def ok(self, tool: str, /, **arguments: Any) -> Json:
        """The `data` of a call that must succeed."""
        result = self.call(tool, **arguments)
        assert result["ok"], f"{tool} failed: {result}"
        data: Json = result["data"]
        return data

    def error(self, tool: str, /, **arguments: Any) -> Json:
        """The `error` of a call that must fail."""
        result = self.call(tool, **arguments)
        assert not result["ok"], f"{tool} should have failed: {result}"
        error: Json = result["error"]
        return error

    def resource(self, uri: str) -> str:
        (content,) = self._portal.call(self._client.read_resource, uri).contents
        assert isinstance(content, TextResourceContents)
        return content.text

    def file(self, file_id: str) -> bytes:
        (content,) = self._portal.call(
            self._client.read_resource, f"browser://files/{file_id}"
        ).contents
        assert isinstance(content, BlobResourceContents), content
        return base64.b64decode(content.blob)

    def tools(self) -> list[Tool]:
        return self._portal.call(self._client.list_tools).tools

    def browsers(self) -> list[Json]:
        """Who is online. Nobody, while the MCP server has no link to the relay."""
        result = self.call("list_browsers")
        return list(result["data"]["browsers"]) if result["ok"] else []


def has_failed(result: Json) -> bool:
    """What MCP's `isError` must be."""
    if result["ok"]:
        return False
    error = result["error"]
    is_own_run = error["code"] == "browser_busy" and "runId" in error
    return not (error["code"] in WAITING or is_own_run or error.get("resumable"))


def text_of(result: CallToolResult) -> str:
    (text,) = [block.text for block in result.content if isinstance(block, TextContent)]
    escaped_again = json.dumps(text, ensure_ascii=False)[1:-1]
    assert len(escaped_again.encode()) <= 36_000, f"a client would cut this result: {text[:300]}"
    return text


def images_of(result: CallToolResult) -> list[ImageContent]:
    return [block for block in result.content if isinstance(block, ImageContent)]
