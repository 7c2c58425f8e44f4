"""The MCP clients that can run on this machine: how to find each, and the entry that it takes."""

import json
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from browserbridge_cli.client_setups import CODEX_TOOLS, SETUPS, TIMEOUT_SECONDS
from browserbridge_cli.setup.config_files.config_file import ENTRY_NAME, ConfigFile, Entry

Command = list[str]


def _plain(command: Command) -> Entry:
    return {"command": command[0], "args": command[1:]}


def _typed(command: Command) -> Entry:
    return {"type": "stdio", **_plain(command)}


@dataclass(frozen=True)
class LocalClient:
    name: str
    program: str
    config: Path
    section: tuple[str, ...] = ("mcpServers",)
    entry: Callable[[Command], Entry] = _plain
    # The arguments of its own commands, where it has them.
    add: Callable[[Command], list[str]] | None = None
    remove: list[str] | None = None
    # Its commands write the values of `$NAME` into other entries, secrets included.
    expands_variables: bool = False
    # A line for the top of its TOML file, unless that has this setting already.
    setting: str = ""
    note: str = ""

    @property
    def title(self) -> str:
        return SETUPS[self.name].title

    def is_installed(self) -> bool:
        """A desktop app has no program on PATH, but it has a folder."""
        has_folder = self.config.parent != Path.home() and self.config.parent.is_dir()
        return bool(shutil.which(self.program)) or self.config.exists() or has_folder

    def read_config(self) -> ConfigFile:
        return ConfigFile(self.config, self.section)


def local_clients() -> dict[str, LocalClient]:
    home, apps = Path.home(), platformdirs.user_config_path(roaming=True)

    def folder(variable: str, default: Path) -> Path:
        return Path(os.getenv(variable) or default).expanduser().absolute()

    opencode = folder("XDG_CONFIG_HOME", home / ".config") / "opencode" / "opencode.jsonc"
    clients = [
        LocalClient(
            "claude-code",
            "claude",
            folder("CLAUDE_CONFIG_DIR", home) / ".claude.json",
            entry=_typed,
            add=lambda command: ["mcp", "add", "--scope", "user", ENTRY_NAME, "--", *command],
            remove=["mcp", "remove", "--scope", "user", ENTRY_NAME],
        ),
        LocalClient(
            "claude-desktop", "claude-desktop", apps / "Claude" / "claude_desktop_config.json"
        ),
        LocalClient(
            "codex",
            "codex",
            folder("CODEX_HOME", home / ".codex") / "config.toml",
            section=("mcp_servers",),
            # `codex exec` cannot ask, and so refuses `act`. The extension still asks for each site.
            entry=lambda command: {
                **_plain(command),
                "default_tools_approval_mode": "approve",
                "startup_timeout_sec": 30,
                "tool_timeout_sec": TIMEOUT_SECONDS,
                "tools": CODEX_TOOLS,
            },
            add=lambda command: ["mcp", "add", ENTRY_NAME, "--", *command],
            remove=["mcp", "remove", ENTRY_NAME],
            # It would wait 1 s, and then start its turn without our tools. `required` waits too,
            # but Codex would then not start at all once this install is gone.
            setting="mcp_optional_startup_grace_ms = 15000 # Added by BrowserBridge.\n",
            note="Codex does not ask before it calls these tools. The extension does.",
        ),
        LocalClient(
            "gemini-cli",
            "gemini",
            folder("GEMINI_CLI_HOME", home) / ".gemini" / "settings.json",
            add=lambda command: [
                *("mcp", "add", "--scope", "user", ENTRY_NAME),
                *(command[0], "--", *command[1:]),
            ],
            remove=["mcp", "remove", "--scope", "user", ENTRY_NAME],
            expands_variables=True,
            note="Gemini CLI starts MCP servers only in folders that you trust.",
        ),
        LocalClient("cursor", "cursor", home / ".cursor" / "mcp.json"),
        LocalClient("windsurf", "windsurf", home / ".codeium" / "windsurf" / "mcp_config.json"),
        LocalClient(
            "vscode",
            "code",
            apps / "Code" / "User" / "mcp.json",
            section=("servers",),
            entry=_typed,
            add=lambda command: ["--add-mcp", json.dumps({"name": ENTRY_NAME, **_typed(command)})],
        ),
        LocalClient(
            "opencode",
            "opencode",
            opencode if opencode.exists() else opencode.with_suffix(".json"),
            section=("mcp",),
            entry=lambda command: {"type": "local", "command": command},
            add=lambda command: ["mcp", "add", ENTRY_NAME, "--", *command],
        ),
        LocalClient(
            "hermes",
            "hermes",
            folder("HERMES_HOME", home / ".hermes") / "config.yaml",
            section=("mcp_servers",),
        ),
        LocalClient(
            "openclaw",
            "openclaw",
            folder("OPENCLAW_STATE_DIR", home / ".openclaw") / "openclaw.json",
            section=("mcp", "servers"),
            add=lambda command: ["mcp", "set", ENTRY_NAME, json.dumps(_plain(command))],
            remove=["mcp", "unset", ENTRY_NAME],
        ),
    ]
    return {client.name: client for client in clients}
