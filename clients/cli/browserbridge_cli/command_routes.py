"""The running MCP server's routes for commands, reached as `browserbridge call` reaches a tool."""

import httpx2

from browserbridge.connection import http_options
from browserbridge.exchange import Exchange, Json
from browserbridge_shared.run_ids import HANG_UP_HEADER


class CommandRoutes:
    def __init__(self, browser_id: str | None, *, cancel_on_hang_up: bool = False) -> None:
        self._http = httpx2.Client(**http_options(None, None))
        if cancel_on_hang_up:
            self._http.headers[HANG_UP_HEADER] = "cancel"
        self._target = {"browserInstanceId": browser_id}

    def close(self) -> None:
        self._http.close()

    def post(self, route: str, body: Json, acts: bool = False) -> Json:
        """The result's `data`. Raises its failure."""
        request = self._http.build_request("POST", route, json=self._target | body)
        exchange = Exchange(request, acts)
        with exchange.sending():
            return exchange.data_of(self._http.send(request))
