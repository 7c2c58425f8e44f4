"""The set-up of each MCP client. None holds a secret: each names a variable, or asks."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from browserbridge_shared.limits import CALL_SECONDS
from browserbridge_shared.run_ids import HANG_UP_HEADER

TOKEN_VARIABLE = "BROWSERBRIDGE_AGENT_TOKEN"
# For the clients that would give up on a call before it ends, or only just after.
TIMEOUT_SECONDS = 2 * CALL_SECONDS
# For the clients that only hang up at Ctrl+C, and send no cancellation.
_CANCEL_ON_HANG_UP = {HANG_UP_HEADER: "cancel"}
# With a model that it does not know, Codex cuts the middle out of a result over 12,000 bytes.
CODEX_TOOLS = {tool: {"output_token_limit": 10_000} for tool in ("observe", "act", "get_run")}

Shell = Literal["sh", "powershell"]


@dataclass(frozen=True)
class Server:
    url: str
    # How to start it on stdio.
    command: list[str]
    environment: dict[str, str]
    # Where the person runs what is printed.
    shell: Shell


@dataclass(frozen=True)
class Setup:
    title: str
    # What to do with the text.
    advice: str
    text: Callable[[Server], str]
    access: Literal["variable", "prompt", "oauth", "stdio"] = "variable"


def _json(value: dict[str, Any]) -> str:
    return json.dumps(value, indent=2)


def _entry(**fields: Any) -> dict[str, Any]:
    return {"browserbridge": fields}


def _bearer(reference: str) -> dict[str, str]:
    """`reference` is the client's way to name a variable, with NAME in its place."""
    return {"Authorization": f"Bearer {reference.replace('NAME', TOKEN_VARIABLE)}"}


def _claude_code(server: Server) -> str:
    token = f"$env:{TOKEN_VARIABLE}" if server.shell == "powershell" else f"${TOKEN_VARIABLE}"
    return (
        f'claude mcp add --transport http --scope user browserbridge "{server.url}" '
        f'--header "Authorization: Bearer {token}"'
    )


def _claude_desktop(server: Server) -> str:
    program, *arguments = server.command
    return _json({"mcpServers": _entry(command=program, args=arguments, env=server.environment)})


def _codex(server: Server) -> str:
    return (
        "[mcp_servers.browserbridge]\n"
        f'url = "{server.url}"\n'
        f'bearer_token_env_var = "{TOKEN_VARIABLE}"\n'
        'default_tools_approval_mode = "approve"\n'
        f"tool_timeout_sec = {TIMEOUT_SECONDS}"
    ) + "".join(
        f"\ntools.{tool}.{name} = {value}"
        for tool, settings in CODEX_TOOLS.items()
        for name, value in settings.items()
    )


def _gemini_cli(server: Server) -> str:
    headers = _bearer("${NAME}") | _CANCEL_ON_HANG_UP
    return _json({"mcpServers": _entry(httpUrl=server.url, headers=headers)})


def _cursor(server: Server) -> str:
    return _json({"mcpServers": _entry(url=server.url, headers=_bearer("${env:NAME}"))})


def _windsurf(server: Server) -> str:
    return _json({"mcpServers": _entry(serverUrl=server.url, headers=_bearer("${env:NAME}"))})


def _vscode(server: Server) -> str:
    prompt = {
        "type": "promptString",
        "id": "browserbridge-token",
        "description": "BrowserBridge token",
        "password": True,
    }
    entry = _entry(type="http", url=server.url, headers=_bearer("${input:browserbridge-token}"))
    return _json({"inputs": [prompt], "servers": entry})


def _opencode(server: Server) -> str:
    # The form of version 1, which version 2 reads too.
    headers = _bearer("{env:NAME}") | _CANCEL_ON_HANG_UP
    entry = _entry(type="remote", url=server.url, oauth=False, headers=headers)
    return _json({"mcp": entry})


def _hermes(server: Server) -> str:
    return (
        "mcp_servers:\n"
        "  browserbridge:\n"
        f'    url: "{server.url}"\n'
        "    headers:\n"
        f'      Authorization: "Bearer ${{{TOKEN_VARIABLE}}}"'
    )


def _openclaw(server: Server) -> str:
    entry = _entry(url=server.url, transport="streamable-http", headers=_bearer("${NAME}"))
    return _json({"mcp": {"servers": entry}})


def _openai_agents(server: Server) -> str:
    return f"""\
import asyncio
import os
import sys

from agents import Agent, Runner
from agents.mcp import MCPServerStreamableHttp


async def main(task: str) -> None:
    token = os.environ["{TOKEN_VARIABLE}"]
    async with MCPServerStreamableHttp(
        {{"url": "{server.url}", "headers": {{"Authorization": f"Bearer {{token}}"}}}},
        name="browserbridge",
        # A call can take {CALL_SECONDS} s, and the default is 5.
        client_session_timeout_seconds={TIMEOUT_SECONDS},
        cache_tools_list=True,
    ) as browser:
        instructions = browser.session.instructions
        agent = Agent(name="Assistant", instructions=instructions, mcp_servers=[browser])
        # Each wait and each part of a long page takes a turn, and the default is 10.
        result = await Runner.run(agent, task, max_turns=50)
        print(result.final_output)


asyncio.run(main(sys.argv[1]))"""


def _pydantic_ai(server: Server) -> str:
    return f"""\
import asyncio
import os
import sys

from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset


async def main(task: str) -> None:
    token = os.environ["{TOKEN_VARIABLE}"]
    browser = MCPToolset(
        "{server.url}",
        headers={{"Authorization": f"Bearer {{token}}"}},
        include_instructions=True,
        # By default, a tool's second error ends the run.
        tool_error_behavior="failed",
    )
    result = await Agent("openai:gpt-5.6", toolsets=[browser]).run(task)
    print(result.output)


asyncio.run(main(sys.argv[1]))"""


SETUPS = {
    "claude-code": Setup(
        "Claude Code", "Run this in a shell. Claude Code then keeps the token.", _claude_code
    ),
    "claude-desktop": Setup(
        "Claude Desktop",
        "Merge this into `claude_desktop_config.json` (Settings, Developer, Edit Config), and "
        "restart the app.",
        _claude_desktop,
        "stdio",
    ),
    "claude-ai": Setup(
        "claude.ai",
        "Under Connectors, add a custom connector with this URL and no client id, and connect it.",
        lambda server: server.url,
        "oauth",
    ),
    "chatgpt": Setup(
        "ChatGPT",
        "Under Settings, Apps, Advanced settings, turn on developer mode. Create an app with this "
        "URL and OAuth.",
        lambda server: server.url,
        "oauth",
    ),
    "codex": Setup(
        "Codex",
        "Add this to `~/.codex/config.toml`. With `approve`, Codex does not ask before each call, "
        "which `codex exec` needs. The extension still asks for each site.",
        _codex,
    ),
    "gemini-cli": Setup(
        "Gemini CLI",
        "Merge this into `~/.gemini/settings.json`. With `--prompt`, also pass "
        "`--allowed-mcp-server-names browserbridge`.",
        _gemini_cli,
    ),
    "cursor": Setup("Cursor", "Merge this into `~/.cursor/mcp.json`.", _cursor),
    "windsurf": Setup(
        "Windsurf", "Merge this into `~/.codeium/windsurf/mcp_config.json`.", _windsurf
    ),
    "vscode": Setup(
        "VS Code",
        "Merge this into `.vscode/mcp.json`, or your profile's `mcp.json`. VS Code asks for the "
        "token once.",
        _vscode,
        "prompt",
    ),
    "opencode": Setup("OpenCode", "Merge this into `~/.config/opencode/opencode.json`.", _opencode),
    "hermes": Setup(
        "Hermes",
        "Merge this into `~/.hermes/config.yaml`. The variable can go in `~/.hermes/.env`.",
        _hermes,
    ),
    "openclaw": Setup(
        "OpenClaw",
        "Merge this into `~/.openclaw/openclaw.json`. The variable can go in `~/.openclaw/.env`.",
        _openclaw,
    ),
    "openai-agents": Setup(
        "OpenAI Agents SDK",
        'Save this as `agent.py`, install `openai-agents`, and run `python agent.py "A TASK"`.',
        _openai_agents,
    ),
    "pydantic-ai": Setup(
        "Pydantic AI",
        "Save this as `agent.py`, name your model in it, install `pydantic-ai`, and run "
        '`python agent.py "A TASK"`.',
        _pydantic_ai,
    ),
}


def find_setup(spelling: str) -> str | None:
    """The table's name for `claude.ai`, `VS Code` and the like."""

    def letters(text: str) -> str:
        return "".join(filter(str.isalnum, text.lower()))

    return next((name for name in SETUPS if letters(name) == letters(spelling)), None)
