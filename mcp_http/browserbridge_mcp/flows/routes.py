"""What `browserbridge flow` needs of the server, whatever its tool profile."""

from starlette.routing import Route

from browserbridge_mcp.call import Bridge


def flow_routes(bridge: Bridge) -> list[Route]:
    return []
