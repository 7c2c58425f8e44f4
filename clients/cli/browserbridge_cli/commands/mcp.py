def mcp() -> None:
    """Run the MCP server alone."""
    from browserbridge_cli.services import mcp_service, serve
    from browserbridge_shared.settings import load_settings

    settings = load_settings()
    serve(
        settings,
        [mcp_service(settings)],
        f"The MCP server is up at {settings.mcp_url}, for the relay at {settings.websocket_url}",
    )
