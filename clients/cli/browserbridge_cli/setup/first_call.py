"""Proves a call, by starting a client's entry as that client would."""

import asyncio
import tempfile

from mcp import Client, StdioServerParameters, stdio_client

from browserbridge_cli.errors import CommandError
from browserbridge_cli.mcp_client import ANSWER_SECONDS, Result, call_tool, result_of
from browserbridge_cli.setup.installation import client_command
from browserbridge_shared.credentials import owner_token
from browserbridge_shared.settings import Settings

# It shows no page, and so needs no grant.
_TOOL = "list_tabs"


def prove_call(settings: Settings, client: str | None, browser_id: str) -> None:
    """With no client, the owner calls over HTTP."""
    arguments = {"browserInstanceId": browser_id}
    if client:
        result = asyncio.run(_call_as_client(client_command(settings.home, client), arguments))
    else:
        result = asyncio.run(call_tool(settings.mcp_url, owner_token(settings), _TOOL, arguments))
    if not result["ok"]:
        raise CommandError(f"{_TOOL} failed: {result['error']['message']}")


async def _call_as_client(command: list[str], arguments: dict[str, str]) -> Result:
    server = StdioServerParameters(command=command[0], args=command[1:])
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        try:
            async with asyncio.timeout(ANSWER_SECONDS), Client(stdio_client(server, log)) as client:
                answer = await client.call_tool(_TOOL, arguments)
        except Exception as error:
            log.seek(0)
            reason = log.read().strip().rpartition("\n")[2] or type(error).__name__
            raise CommandError(f"Its server did not answer: {reason}") from None
    return result_of(answer, "Its server")
