"""The `cluster` compose profile without containers, from the same files in deploy/."""

import secrets
import shutil
import subprocess
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import httpx2

from browserbridge_cli import pairing
from browserbridge_shared.settings import Settings
from tests.support.agent import Agent
from tests.support.extension_build import ROOT
from tests.support.nats import Nats
from tests.support.postgres import Postgres
from tests.support.processes import (
    BROWSERBRIDGE,
    Process,
    clean_environment,
    free_port,
    is_listening,
)

_PORT_VARIABLES = {"relay": "WEBSOCKET_PORT", "mcp": "MCP_HTTP_PORT"}


def _is_ready(port: int) -> bool:
    try:
        return httpx2.get(
            f"http://127.0.0.1:{port}/ready", trust_env=False, verify=False
        ).is_success
    except httpx2.TransportError:
        return False


class Node(Process):
    """A relay or an MCP server, with a home that it shares with no other."""

    def __init__(self, kind: str, folder: Path, environment: Mapping[str, str]) -> None:
        folder.mkdir(parents=True)
        self.port = free_port()
        own = {"BROWSERBRIDGE_HOME": str(folder), _PORT_VARIABLES[kind]: str(self.port)}
        super().__init__([*BROWSERBRIDGE, kind], folder / f"{kind}.log", {**environment, **own})

    def wait_until_ready(self) -> None:
        self.wait_until(lambda: _is_ready(self.port), "it was ready")


class Cluster:
    """Two relays on NATS and two MCP servers, on PostgreSQL, behind a round-robin proxy.

    `mcp_settings` may be added to until it starts.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.pairing_token = secrets.token_urlsafe()
        self.owner_token = secrets.token_urlsafe()
        self.relay_port, self.mcp_port = free_port(), free_port()
        self.relay_url = f"ws://127.0.0.1:{self.relay_port}"
        self.mcp_url = f"http://127.0.0.1:{self.mcp_port}/mcp"
        self.postgres, self.nats = Postgres(), Nats()
        self.mcp_settings = {
            "BROWSERBRIDGE_PAIRING_TOKEN": self.pairing_token,
            "MCP_HTTP_AUTH_TOKEN": self.owner_token,
            "BROWSERBRIDGE_WEBSOCKET_URL": self.relay_url,
            "BROWSERBRIDGE_DATABASE_URL": self.database_url("mcp", "mcp"),
        }
        # For the commands that run beside an MCP server.
        self.settings = Settings(
            home=folder,
            pairing_token=self.pairing_token,
            websocket_url=self.relay_url,
            database_url=self.database_url("mcp", "mcp"),
        )

    def __enter__(self) -> Self:
        relay_settings = {
            "BROWSERBRIDGE_PAIRING_TOKEN": self.pairing_token,
            "BROWSERBRIDGE_NATS_URL": self.nats.url,
            "BROWSERBRIDGE_RELAY_DATABASE_URL": self.database_url("relay", "relay"),
        }
        self.relays = [Node("relay", self._folder / f"relay-{n}", relay_settings) for n in (1, 2)]
        self.servers = [Node("mcp", self._folder / f"mcp-{n}", self.mcp_settings) for n in (1, 2)]
        self.proxy = self._proxy()
        with ExitStack() as stack:
            stack.enter_context(self.nats)
            stack.enter_context(self.postgres)
            self._create_databases()
            for process in [*self.relays, *self.servers, self.proxy]:
                stack.callback(process.kill)
                process.start()
            self.proxy.wait_until(lambda: is_listening(self.mcp_port), "the proxy listened")
            for node in [*self.relays, *self.servers]:
                node.wait_until_ready()
            # It hears so only at its next health check, and refuses a POST until then.
            self.proxy.wait_until(lambda: _is_ready(self.mcp_port), "the proxy had a server")
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def database_url(self, role: str, database: str) -> str:
        return f"postgresql://{role}@127.0.0.1:{self.postgres.port}/{database}"

    def agent(self, token: str | None = None, server: Node | None = None) -> Agent:
        """Use it in a `with`. By default the owner, through the proxy."""
        url = f"http://127.0.0.1:{server.port}/mcp" if server else self.mcp_url
        return Agent(url, token or self.owner_token)

    def pairing_string(self) -> str:
        """Blocks, and runs an event loop of its own."""
        return pairing.invite(self.settings)[1]

    def _create_databases(self) -> None:
        script = ["--set=ON_ERROR_STOP=1", "--no-psqlrc", f"--file={ROOT / 'deploy/databases.sql'}"]
        passwords = {"CLUSTER_RELAY_PASSWORD": "one", "CLUSTER_MCP_PASSWORD": "two"}
        subprocess.run(
            ["psql", *script, self.database_url("bridge", "postgres")],
            env=clean_environment(passwords),
            stdout=subprocess.DEVNULL,
            check=True,
            timeout=60,
        )

    def _proxy(self) -> Process:
        assert shutil.which("caddy"), "Caddy is not installed. Debian: apt-get install caddy"
        environment = {
            "PROXY_HOST": "127.0.0.1",
            "PROXY_RELAY_PORT": str(self.relay_port),
            "PROXY_MCP_PORT": str(self.mcp_port),
            "RELAYS": " ".join(f"127.0.0.1:{node.port}" for node in self.relays),
            "MCP_SERVERS": " ".join(f"127.0.0.1:{node.port}" for node in self.servers),
            **dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(self._folder)),
        }
        command = ["caddy", "run", "--config", str(ROOT / "deploy/Caddyfile")]
        return Process(command, self._folder / "proxy.log", environment)
