"""The two clients. Each sends a request once, and never again by itself."""

import asyncio
from collections.abc import Mapping
from typing import Any, Generic, Self, TypeVar

import httpx2

from browserbridge.connection import http_options
from browserbridge.exchange import (
    FileSource,
    download_exchange,
    tool_exchange,
    typed,
    upload_exchange,
)
from browserbridge.tools import AsyncTools, Tools, Typed
from browserbridge_shared.conversations import (
    CONVERSATION_HEADER,
    CONVERSATION_RULE,
    is_conversation,
    new_conversation,
)
from browserbridge_shared.results import StoredFile
from browserbridge_shared.run_ids import HANG_UP_HEADER

Http = TypeVar("Http", httpx2.Client, httpx2.AsyncClient)


class _BaseClient(Generic[Http]):
    _http_type: type[Http]

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        conversation: str | bool = True,
        cancel_on_hang_up: bool = False,
    ) -> None:
        self._http: Http = self._http_type(**http_options(url, token))
        if cancel_on_hang_up:
            self._http.headers[HANG_UP_HEADER] = "cancel"
        if conversation is not False:
            name = new_conversation() if conversation is True else conversation
            if not is_conversation(name):
                raise ValueError(f"A conversation's name must be {CONVERSATION_RULE}.")
            self._http.headers[CONVERSATION_HEADER] = name


class Client(_BaseClient[httpx2.Client], Tools):
    """A method for each tool. A failure raises `BrowserBridgeError`. Threads may share it.

    Args:
        url: The server, with or without `/mcp`. By default, the one in this machine's settings.
        token: Needed with `url`. By default, BROWSERBRIDGE_AGENT_TOKEN, or else the owner's.
        conversation: Whose current tab applies. By default the client has its own. Clients that
            give the same name share one, and `False` shares that of `browserbridge call`.
        cancel_on_hang_up: Whether a batch ends before its next step when its call is interrupted
            or its connection breaks. By default it runs to its end.
    """

    _http_type = httpx2.Client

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

    def _run(self, tool: str, returns: type[Typed], given: dict[str, Any]) -> Typed:
        return typed(returns, self.call(tool, _without_self(given)))


class AsyncClient(_BaseClient[httpx2.AsyncClient], AsyncTools):
    """`Client` for asyncio. A cancelled call ends its batch only with `cancel_on_hang_up`."""

    _http_type = httpx2.AsyncClient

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

    async def _run(self, tool: str, returns: type[Typed], given: dict[str, Any]) -> Typed:
        return typed(returns, await self.call(tool, _without_self(given)))


def _without_self(given: dict[str, Any]) -> dict[str, Any]:
    """A generated method passes its `locals()`, which are `self` and the tool's arguments."""
    return {name: value for name, value in given.items() if name != "self"}
