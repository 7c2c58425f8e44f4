"""Real servers on loopback ports, inside the test's own event loop."""

import socket
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from browserbridge_shared.http_server import HttpServer
from browserbridge_shared.settings import Settings

PAIRING_TOKEN = "pairing-5f1c0a77d2e94b36"
OTHER_PAIRING_TOKEN = "pairing-90b4e6c1aa3d7f28"
OWNER_TOKEN = "owner-c83e19f4b07a52d6"


def local_settings(home: Path, **overrides: Any) -> Settings:
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as two,
    ):
        ports = {"websocket_port": one.getsockname()[1], "mcp_http_port": two.getsockname()[1]}
    tokens = {
        "pairing_token": PAIRING_TOKEN,
        "extra_pairing_tokens": [OTHER_PAIRING_TOKEN],
        "mcp_http_auth_token": OWNER_TOKEN,
    }
    return Settings(home=home, **{**ports, **tokens, **overrides})


class LocalServer:
    def __init__(self, create: Callable[[Settings], HttpServer], settings: Settings) -> None:
        self._create = create
        self.settings = settings

    async def start(self) -> None:
        self._server = self._create(self.settings)
        await self._server.start()

    async def stop(self) -> None:
        await self._server.stop()

    async def restart(self, **overrides: Any) -> None:
        await self.stop()
        self.settings = self.settings.model_copy(update=overrides)
        await self.start()

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()
