"""The MCP server on standard input and output, for the one client that started it."""

import asyncio
import contextlib
import threading
from collections.abc import AsyncIterator
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any, cast

import anyio
from anyio.abc import ObjectReceiveStream, ObjectSendStream
from mcp import types
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from browserbridge_mcp.auth.identity import OWNER, Identity
from browserbridge_mcp.auth.token_verifier import TokenVerifier
from browserbridge_mcp.server.mcp_server import create_mcp_server
from browserbridge_mcp.server.runtime import Runtime
from browserbridge_shared import limits
from browserbridge_shared.conversations import new_conversation
from browserbridge_shared.credentials import owner_token, tokens_match
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.own_command import command
from browserbridge_shared.settings import Settings, SettingsError

# With no `POST /files` here, the largest file has to fit inline.
_LINE_BYTES = limits.FILE_BYTES * 4 // 3 + limits.BODY_BYTES
_REFUSED = -32000

Incoming = SessionMessage | Exception


async def serve_stdio(bridge: Runtime, token_file: Path | None = None) -> None:
    """Returns once the input has ended and its requests are answered. `bridge` must be running."""
    guard = _RequestGuard(bridge, token_file)
    try:
        agent = await guard.identify()
    except BridgeError as error:
        source = token_file or "BROWSERBRIDGE_AGENT_TOKEN"
        raise SettingsError(f"{source}: {error.body.message}") from None
    agent = agent.model_copy(update={"conversation": new_conversation()})
    server = create_mcp_server(bridge, lambda _: agent)
    to_server, requests = anyio.create_memory_object_stream[Incoming]()
    answers, from_server = anyio.create_memory_object_stream[SessionMessage]()
    try:
        async with (
            stdio_server(stdin=cast(Any, _input_lines())) as (from_client, to_client),
            anyio.create_task_group() as tasks,
        ):
            tasks.start_soon(
                guard.forward_requests, cast(Any, from_client), to_server, answers.clone()
            )
            tasks.start_soon(guard.forward_responses, from_server, cast(Any, to_client))
            with answers:
                await server.run(requests, answers, server.create_initialization_options())
    except* (BrokenPipeError, anyio.BrokenResourceError):
        pass  # The client is gone.


async def local_identity(
    verifier: TokenVerifier, settings: Settings, token: str | None
) -> Identity:
    """Whoever can start this process can read the owner's token, so none is needed."""
    if token is None or tokens_match(token, owner_token(settings)):
        return OWNER
    if identity := await verifier.identify(token):
        return identity
    message = f"This BROWSERBRIDGE_HOME did not make it. {command('token create')} makes one."
    raise BridgeError(ErrorCode.UNAUTHORIZED, message)


class _RequestGuard:
    """Does for each request what the guards do over HTTP, and knows which are still open."""

    def __init__(self, bridge: Runtime, token_file: Path | None) -> None:
        self._settings = bridge.settings
        self._token_file = token_file
        self._agent_id: str | None = None
        self._verifier = TokenVerifier(bridge.store, resource=None)
        self._rate = bridge.rate_limit
        self._open: set[object] = set()

    async def identify(self) -> Identity:
        identity = await local_identity(self._verifier, self._settings, self._read_token())
        self._agent_id = self._agent_id or identity.id
        if identity.id != self._agent_id:
            message = "The token is now another agent's. Restart this MCP server in your client."
            raise BridgeError(ErrorCode.UNAUTHORIZED, message)
        return identity

    def _read_token(self) -> str | None:
        """The file is read each time, so that a renewal does not end the client's session."""
        if self._token_file is None:
            return self._settings.agent_token
        try:
            return self._token_file.read_text("utf-8-sig", "replace").strip()
        except OSError as error:
            message = f"The token cannot be read: {error.strerror}. {command('setup')} repairs it."
            raise BridgeError(ErrorCode.UNAUTHORIZED, message) from None

    async def forward_requests(
        self,
        source: ObjectReceiveStream[Incoming],
        server: ObjectSendStream[Incoming],
        client: ObjectSendStream[SessionMessage],
    ) -> None:
        async with server, client:
            async for item in source:
                refusal = None if isinstance(item, Exception) else await self._check(item.message)
                await (client.send(SessionMessage(refusal)) if refusal else server.send(item))
            # The SDK would cancel them, and so drop the outcome of an action.
            with anyio.move_on_after(limits.CALL_SECONDS):
                while self._open:  # noqa: ASYNC110
                    await asyncio.sleep(0.02)

    async def forward_responses(
        self, source: ObjectReceiveStream[SessionMessage], client: ObjectSendStream[SessionMessage]
    ) -> None:
        async with client:
            async for item in source:
                await client.send(item)
                if isinstance(item.message, types.JSONRPCResponse | types.JSONRPCError):
                    self._open.discard(item.message.id)

    async def _check(self, message: types.JSONRPCMessage) -> types.JSONRPCError | None:
        if isinstance(message, types.JSONRPCRequest):
            try:
                self._rate.count((await self.identify()).id)
            except BridgeError as error:
                text = f"{error.body.code}: {error.body.message}"
                body = types.ErrorData(code=_REFUSED, message=text, data=error.to_result())
                return types.JSONRPCError(jsonrpc="2.0", id=message.id, error=body)
            self._open.add(message.id)
        elif isinstance(message, types.JSONRPCNotification):
            request_id = (message.params or {}).get("requestId")
            if message.method == "notifications/cancelled" and isinstance(request_id, str | int):
                self._open.discard(request_id)
        return None


async def _input_lines() -> AsyncIterator[str]:
    """Read by a daemon thread: the SDK's own reader holds a signal up until the next line."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[bytes] = asyncio.Queue(1)

    def hand_over(line: bytes) -> None:
        with contextlib.suppress(RuntimeError, CancelledError):  # The loop has ended.
            asyncio.run_coroutine_threadsafe(lines.put(line), loop).result()

    def read() -> None:
        with contextlib.suppress(OSError), open(0, "rb", closefd=False) as stdin:
            while line := stdin.readline(_LINE_BYTES):
                # The head of a longer line is not JSON, so the SDK drops it.
                rest = line
                while len(rest) == _LINE_BYTES and not rest.endswith(b"\n"):
                    rest = stdin.readline(_LINE_BYTES)
                hand_over(line)
        hand_over(b"")

    threading.Thread(target=read, daemon=True).start()
    while line := await lines.get():
        if line.strip():
            yield line.decode("utf-8-sig", "replace")
