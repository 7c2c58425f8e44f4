from typing import Annotated

import typer


def up(
    test_page: Annotated[
        bool, typer.Option("--test-page", help="Also serve a form to try the tools on.")
    ] = False,
) -> None:
    """Run the relay and the MCP server in one process."""
    from browserbridge_cli.banner import banner
    from browserbridge_cli.services import mcp_service, relay_service, serve
    from browserbridge_cli.testpage import page_service
    from browserbridge_shared.settings import load_settings, local_authority

    settings = load_settings()
    # BROWSERBRIDGE_WEBSOCKET_URL is for others. Our own MCP server takes the short way.
    own_relay = f"ws://{local_authority(settings.websocket_host, settings.websocket_port)}"
    services = [
        relay_service(settings),
        mcp_service(settings.model_copy(update={"websocket_url": own_relay})),
    ]
    if test_page:
        services.append(page_service(settings))
    serve(settings, services, banner(settings, test_page))
