"""The official SDK's server with one tool that does nothing, set up as ours is.

python -m bench.calls_reference PORT
"""

import sys

import uvicorn
from mcp.server import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from prometheus_client import generate_latest
from starlette.responses import Response
from starlette.routing import Route


async def noop() -> str:
    return '{"ok":true}'


async def metrics(_: object) -> Response:
    return Response(generate_latest())


def main() -> None:
    server = MCPServer("reference", log_level="WARNING")
    server.add_tool(noop, structured_output=False)
    app = server.streamable_http_app(
        stateless_http=True,
        json_response=True,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    app.router.routes.append(Route("/metrics", metrics))
    uvicorn.run(app, port=int(sys.argv[1]), log_level="warning", access_log=False)


if __name__ == "__main__":
    main()
