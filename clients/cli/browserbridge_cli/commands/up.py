from pathlib import Path
from typing import Annotated

import typer

from browserbridge_cli.commands.directory_option import DirectoryOption, work_in
from browserbridge_cli.errors import PREFIX, CommandError


def up(
    test_page: Annotated[
        bool, typer.Option("--test-page", help="Also serve a form to try the tools on.")
    ] = False,
    directory: DirectoryOption = None,
    log_file: Annotated[
        Path | None, typer.Option(help="Log to this file, and keep its last 5 to 10 MiB.")
    ] = None,
) -> None:
    """Run the relay and the MCP server in one process."""
    from browserbridge_shared.settings import SettingsError

    if log_file:
        log_file = log_file.absolute()
        _append(log_file, "")
    try:
        work_in(directory)
        _serve(test_page, log_file)
    except (CommandError, SettingsError) as error:
        # A service has no terminal to say this on.
        if log_file:
            _append(log_file, f"{PREFIX}{error}\n")
        raise


def _append(log_file: Path, text: str) -> None:
    try:
        log_file.touch(0o600)
        with log_file.open("a", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise CommandError(f"--log-file {log_file}: {error.strerror}.") from None


def _serve(test_page: bool, log_file: Path | None) -> None:
    import asyncio

    from browserbridge_cli.banner import banner
    from browserbridge_cli.services import mcp_service, relay_service, serve
    from browserbridge_cli.shared_relay import SharedRelay
    from browserbridge_cli.testpage import page_service
    from browserbridge_shared.settings import load_settings

    settings = load_settings()
    # BROWSERBRIDGE_WEBSOCKET_URL is for others. Our own MCP server connects directly.
    direct = settings.trusting_env_file().model_copy(
        update={"websocket_url": settings.own_relay_url}
    )
    # The relay's port comes last, so that a start that fails takes it from no client.
    services = [mcp_service(direct), *([page_service(settings)] if test_page else [])]
    asyncio.run(SharedRelay(direct).ask_for_port())
    serve(settings, [relay_service(settings), *services], banner(settings, test_page), log_file)
