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
    from browserbridge_shared.settings import load_settings

    settings = load_settings()
    # BROWSERBRIDGE_WEBSOCKET_URL is for others. Our own MCP server connects directly.
    direct = settings.trusting_env_file().model_copy(
        update={"websocket_url": settings.own_relay_url}
    )
    services = [relay_service(settings), mcp_service(direct)]
    if test_page:
        services.append(page_service(settings))
    serve(settings, services, banner(settings, test_page))
