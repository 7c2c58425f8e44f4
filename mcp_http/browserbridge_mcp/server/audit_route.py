"""The route that `browserbridge audit` calls. It exists in every tool profile.

It answers with the whole record, which the command judges with its own workspace.
"""

from starlette.requests import Request
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from browserbridge_mcp.core.bridge import Bridge
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.dispatch import call_tool
from browserbridge_mcp.core.results import Result, success
from browserbridge_mcp.core.tool import Tool
from browserbridge_mcp.features.audit.arguments import AuditArguments
from browserbridge_mcp.features.audit.phases import advance
from browserbridge_mcp.features.workspace.config import AuditConfig
from browserbridge_mcp.server.cancellation import hung_up, run_unless
from browserbridge_shared.guards import JsonBodyGuard
from browserbridge_shared.json_text import parse_json
from browserbridge_shared.serving import json_response
from browserbridge_shared.steps import Phrase

_NAME = "POST /audit"


class CommandArguments(AuditArguments):
    configured_openapi: Phrase | None = None


def audit_route(bridge: Bridge) -> Route:
    tools = {_NAME: Tool(_advance, for_readers=True)}

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        given = parse_json((await Request(scope, receive).body()).decode(errors="replace"))
        call = Call(bridge, scope["agent"])

        async def serve() -> None:
            with call.cancellable():
                result = await call_tool(tools, call, _NAME, given)
            await json_response(result.body)(scope, receive, send)

        # So that Ctrl+C stops the audit in the browser too.
        await run_unless(serve(), lambda: hung_up(receive))

    return Route("/audit", JsonBodyGuard(app), methods=["POST"])


async def _advance(call: Call, arguments: CommandArguments) -> Result:
    arguments.check()
    stored = await advance(call, arguments, AuditConfig(openapi=arguments.configured_openapi))
    return success(stored.to_wire())
