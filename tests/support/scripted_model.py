"""A model whose replies a test writes, behind pytest-httpx, and an MCP server that uses it."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import httpx2
import pytest
from pytest_httpx import HTTPXMock

from browserbridge_mcp.server import app
from browserbridge_shared.settings import Settings
from tests.support.processes import free_port
from tests.support.servers import OWNER_TOKEN, LocalServer

Json = dict[str, Any]

MODEL_KEY = "key-7d1e5b90c4a2f386"
MODEL_URL = f"http://127.0.0.1:{free_port()}/v1"
WITH_MODEL: Json = {
    "tool_profile": "full",
    "model_url": MODEL_URL,
    "model": "scripted",
    "model_key": MODEL_KEY,
}
MOCK_THE_MODEL = pytest.mark.httpx_mock(
    should_mock=lambda request: str(request.url).startswith(MODEL_URL)
)
# A reply that never comes.
THINKING = object()


def completion(message: Json, finish_reason: str = "stop", tokens: int = 10) -> Json:
    return {
        "choices": [{"message": {"role": "assistant", **message}, "finish_reason": finish_reason}],
        "usage": {"total_tokens": tokens},
    }


def says(content: object, finish_reason: str = "stop") -> Json:
    text = content if isinstance(content, str) else json.dumps(content)
    return completion({"content": text}, finish_reason)


def tool_call(name: str, /, **arguments: object) -> Json:
    return {"type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}


def calls(name: str, /, **arguments: object) -> Json:
    return completion({"tool_calls": [{"id": "call_1", **tool_call(name, **arguments)}]})


def acts(*steps: Json) -> Json:
    return calls("act", steps=steps)


def done(answer: str = "Done.", success: bool = True) -> Json:
    return calls("done", success=success, answer=answer)


class ScriptedModel:
    def __init__(self, httpx_mock: HTTPXMock) -> None:
        self.requests: list[Json] = []
        self.headers = httpx2.Headers()
        self._replies: list[Any] = [THINKING]
        # mypy does not know that httpx is an alias of httpx2 in the tests.
        httpx_mock.add_callback(self._answer, is_reusable=True, is_optional=True)  # type: ignore[arg-type]

    def replies(self, *replies: Any) -> None:
        """In this order, and then the last one again. A function is given the request."""
        self._replies = list(replies)

    def last_heard(self, request: int = -1) -> str:
        return str(self.requests[request]["messages"][-1]["content"])

    async def _answer(self, request: httpx2.Request) -> httpx2.Response:
        assert str(request.url) == f"{MODEL_URL}/chat/completions"
        self.requests.append(body := json.loads(request.content))
        self.headers = request.headers
        reply = self._replies.pop(0) if len(self._replies) > 1 else self._replies[0]
        reply = reply(body) if callable(reply) else reply
        if reply is THINKING:
            await asyncio.Future()
        if isinstance(reply, Exception):
            raise reply
        if not isinstance(reply, httpx2.Response):
            reply = httpx2.Response(200, json=reply)
        stream = httpx2.ByteStream(reply.content)
        return httpx2.Response(reply.status_code, headers=reply.headers, stream=stream)


class Node:
    """An MCP server in the test's process, called over `/rpc`."""

    def __init__(self, server: LocalServer, http: httpx2.AsyncClient) -> None:
        self.server = server
        self.settings = server.settings
        self.http = http
        self.token = OWNER_TOKEN

    async def call(self, tool: str, /, **arguments: Any) -> Json:
        request = {"jsonrpc": "2.0", "id": 1, "method": tool, "params": arguments}
        headers = {"Authorization": f"Bearer {self.token}"}
        body = (await self.http.post("/rpc", json=request, headers=headers)).json()
        result: Json = body.get("result", body)
        return result

    async def code(self, tool: str, /, **arguments: Any) -> str:
        return str((await self.call(tool, **arguments))["error"]["code"])

    async def start_task(self, **arguments: Any) -> str:
        return str(
            (await self.call("run_task", task="Go", wait=False, **arguments))["data"]["runId"]
        )

    async def until(self, run_id: str, is_there: Callable[[Json], object]) -> Json:
        """The first result of `get_run` whose data passes."""
        async with asyncio.timeout(60):
            while True:
                result = await self.call("get_run", runId=run_id, wait=False)
                if is_there(result["data"]):
                    return result
                await asyncio.sleep(0.02)


@asynccontextmanager
async def running_node(settings: Settings, **overrides: Any) -> AsyncIterator[Node]:
    settings = settings.model_copy(update={**WITH_MODEL, "mcp_http_port": free_port(), **overrides})
    base_url = settings.mcp_url.removesuffix("/mcp")
    async with (
        LocalServer(app.create_server, settings) as server,
        httpx2.AsyncClient(base_url=base_url, trust_env=False, verify=False, timeout=70) as http,
    ):
        yield Node(server, http)
