from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from browserbridge_cli.commands.directory_option import DirectoryOption, work_in
from browserbridge_cli.errors import CommandError

if TYPE_CHECKING:
    from browserbridge_shared.settings import Settings


def mcp(
    stdio: Annotated[
        bool,
        typer.Option(
            "--stdio", help="Serve one client on standard input, and start a relay if none runs."
        ),
    ] = False,
    directory: DirectoryOption = None,
    token_file: Annotated[
        Path | None, typer.Option(help="With --stdio, act as the agent whose token this holds.")
    ] = None,
) -> None:
    """Run the MCP server alone."""
    from browserbridge_cli.services import mcp_service, run_until_signal, serve
    from browserbridge_shared.destinations import check_model_address, check_relay_address
    from browserbridge_shared.settings import load_settings

    if token_file and not stdio:
        raise CommandError(
            "--token-file needs --stdio. Over HTTP, each client sends its own token."
        )
    token_file = token_file and token_file.absolute()
    work_in(directory)
    settings = load_settings()
    if stdio:
        # A client starts this in whatever project is open. In a folder that was named, it may
        # start a relay; the link still sends the token to no other.
        if not directory:
            check_relay_address(settings)
            check_model_address(settings)
            # Nor can that project name itself as the workspace.
            own = settings.without_env_file.workspace
            settings = settings.model_copy(update={"workspace": own})
        run_until_signal(_serve_stdio(settings, token_file))
        return
    serve(
        settings,
        [mcp_service(settings)],
        f"The MCP server is up at {settings.mcp_url}, for the relay at {settings.websocket_url}",
    )


async def _serve_stdio(settings: "Settings", token_file: Path | None) -> None:
    import asyncio

    from browserbridge_cli.shared_relay import RECONNECT_SECONDS, SharedRelay
    from browserbridge_shared.logs import start_logging
    from browserbridge_shared.settings import SettingsError

    start_logging(settings)
    relay = SharedRelay.of(settings)
    if relay:
        await relay.join()

    # Slow to import, and meanwhile the relay starts.
    from browserbridge_mcp.server.runtime import Runtime
    from browserbridge_mcp.server.stdio import serve_stdio

    bridge = Runtime(settings)
    if relay:
        await relay.wait_until_up()
    try:
        async with bridge.running(), asyncio.TaskGroup() as tasks:
            keepalive = relay and tasks.create_task(
                relay.keep_forever(lambda: bridge.link.is_connected)
            )
            if relay and relay.is_new:
                await bridge.directory.wait_for_paired_browser(RECONNECT_SECONDS)
            await serve_stdio(bridge, token_file)
            if keepalive:
                keepalive.cancel()
    except* (CommandError, SettingsError) as group:
        error: BaseException = group
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        raise error from None
