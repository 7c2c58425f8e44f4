"""`POST /rpc`: the tool table as JSON-RPC 2.0."""

from starlette.types import ASGIApp

from browserbridge_mcp.call import Bridge
from browserbridge_mcp.tools.table import Tool
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.serving import refusal_response


def rpc_app(bridge: Bridge, tools: dict[str, Tool]) -> ASGIApp:
    return refusal_response(BridgeError(ErrorCode.UNSUPPORTED_ACTION, "Not built yet."))
