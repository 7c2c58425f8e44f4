"""The two clients. Each sends a request once, and never again by itself."""

import asyncio
from collections.abc import Mapping
from typing import Any, Self

import httpx

from browserbridge.connection import http_options
from browserbridge.exchange import (
    FileSource,
    Typed,
    download_exchange,
    tool_exchange,
    typed,
    upload_exchange,
)
from browserbridge.tools import AsyncTools, Tools
from browserbridge_shared.conversations import (
    CONVERSATION_HEADER,
    CONVERSATION_RULE,
    is_conversation,
    new_conversation,
)
from browserbridge_shared.results import StoredFile


class Client(Tools):
    """A method for each tool. A failure raises `BrowserBridgeError`. Threads may share it.

    Args:
        url: The server, with or without `/mcp`. By default, the one in this machine's settings.
        token: Needed with `url`. By default, BROWSERBRIDGE_AGENT_TOKEN, or else the owner's.
        conversation: Whose current tab applies. By default the client has its own. Clients that
            give the same name share one, and `False` shares that of `browserbridge call`.
    """

    def __init__(
        self, url: str | None = None, token: str | None = None, *, conversation: str | bool = True
    ) -> None:
        self._http = httpx.Client(**http_options(url, token))
        self._http.headers.update(_conversation_header(conversation))

    def call(
        self, tool: str, arguments: Mapping[str, Any] | None = None, /, **more: Any
    ) -> dict[str, Any]:
        """Calls any tool by its name, and gives the `data` of its result as it is on the wire."""
        exchange = tool_exchange(self._http, tool, {**(arguments or {}), **more})
        with exchange.sending():
            return exchange.data_of(self._http.send(exchange.request))

    def upload_file(
        self, source: FileSource, name: str | None = None, *, mime_type: str | None = None
    ) -> StoredFile:
        """Stores the file at a path, or bytes with a name, for an `upload` step to name by id."""
        exchange = upload_exchange(self._http, source, name, mime_type)
        with exchange.sending():
            return typed(StoredFile, exchange.data_of(self._http.send(exchange.request)))

    def download_file(self, file_id: str, *, browser_instance_id: str | None = None) -> bytes:
        """The whole of a download in `effects.downloads`, or of a stored file."""
        exchange = download_exchange(self._http, file_id, browser_instance_id)
        with exchange.sending():
            return exchange.content_of(self._http.send(exchange.request))

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, tool: str, returns: type[Typed], /, **arguments: Any) -> Typed:
        return typed(returns, self.call(tool, arguments))


class AsyncClient(AsyncTools):
    """`Client` for asyncio. Cancelling a call does not take back an action that was sent."""

    def __init__(
        self, url: str | None = None, token: str | None = None, *, conversation: str | bool = True
    ) -> None:
        self._http = httpx.AsyncClient(**http_options(url, token))
        self._http.headers.update(_conversation_header(conversation))

    async def call(
        self, tool: str, arguments: Mapping[str, Any] | None = None, /, **more: Any
    ) -> dict[str, Any]:
        """Calls any tool by its name, and gives the `data` of its result as it is on the wire."""
        exchange = tool_exchange(self._http, tool, {**(arguments or {}), **more})
        with exchange.sending():
            return exchange.data_of(await self._http.send(exchange.request))

    async def upload_file(
        self, source: FileSource, name: str | None = None, *, mime_type: str | None = None
    ) -> StoredFile:
        """Stores the file at a path, or bytes with a name, for an `upload` step to name by id."""
        exchange = await asyncio.to_thread(upload_exchange, self._http, source, name, mime_type)
        with exchange.sending():
            return typed(StoredFile, exchange.data_of(await self._http.send(exchange.request)))

    async def download_file(self, file_id: str, *, browser_instance_id: str | None = None) -> bytes:
        """The whole of a download in `effects.downloads`, or of a stored file."""
        exchange = download_exchange(self._http, file_id, browser_instance_id)
        with exchange.sending():
            return exchange.content_of(await self._http.send(exchange.request))

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _run(self, tool: str, returns: type[Typed], /, **arguments: Any) -> Typed:
        return typed(returns, await self.call(tool, arguments))


def _conversation_header(conversation: str | bool) -> dict[str, str]:
    if isinstance(conversation, bool):
        return {CONVERSATION_HEADER: new_conversation()} if conversation else {}
    if not is_conversation(conversation):
        raise ValueError(f"A conversation's name must be {CONVERSATION_RULE}.")
    return {CONVERSATION_HEADER: conversation}
