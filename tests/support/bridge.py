"""A real relay and a real MCP server, each in a process of its own."""

import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from tests.support.agent import Agent
from tests.support.processes import BROWSERBRIDGE, Process, free_port, is_listening

# Settings for a test that starts a browser of its own, which is slow to answer at first.
WHILE_STARTING = {"BROWSERBRIDGE_REQUEST_TIMEOUT_MS": "20000"}


class Bridge:
    """`relay` and `mcp` can be stopped or killed; `start` brings back whichever is down."""

    def __init__(self, folder: Path, settings: Mapping[str, str] | None = None) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.pairing_token = secrets.token_urlsafe()
        self.owner_token = secrets.token_urlsafe()
        self.relay_port = free_port()
        self.mcp_port = free_port()
        self.relay_url = f"ws://127.0.0.1:{self.relay_port}"
        self.mcp_url = f"http://127.0.0.1:{self.mcp_port}/mcp"
        self.environment = {
            "BROWSERBRIDGE_HOME": str(folder / "home"),
            "BROWSERBRIDGE_PAIRING_TOKEN": self.pairing_token,
            "MCP_HTTP_AUTH_TOKEN": self.owner_token,
            "WEBSOCKET_PORT": str(self.relay_port),
            "MCP_HTTP_PORT": str(self.mcp_port),
            **(settings or {}),
        }
        self.relay = Process([*BROWSERBRIDGE, "relay"], folder / "relay.log", self.environment)
        self.mcp = Process([*BROWSERBRIDGE, "mcp"], folder / "mcp.log", self.environment)

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        for server in (self.relay, self.mcp):
            if not server.running:
                server.start()
        self.relay.wait_until(lambda: is_listening(self.relay_port), "the relay listened")
        self.mcp.wait_until(lambda: is_listening(self.mcp_port), "the MCP server listened")

    def stop(self) -> None:
        self.mcp.stop()
        self.relay.stop()

    def agent(self) -> Agent:
        """A client with the owner's token. All are one conversation. Use it in a `with`."""
        return Agent(self.mcp_url, self.owner_token, conversation="tests")
