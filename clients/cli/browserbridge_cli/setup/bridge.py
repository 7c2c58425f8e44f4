"""Gets the bridge running: as a service, as it runs already, or as a child of this command."""

import asyncio
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from browserbridge_cli.errors import PREFIX, CommandError
from browserbridge_cli.mcp_client import call_tool
from browserbridge_cli.setup.dialogue import Dialogue
from browserbridge_cli.setup.installation import SERVICE_LOG, bridge_command
from browserbridge_cli.setup.service_managers import ServiceManager
from browserbridge_mcp.auth.bearer import PROBE_HEADER
from browserbridge_shared.credentials import owner_token
from browserbridge_shared.destinations import check_mcp_address
from browserbridge_shared.settings import Settings

_START_SECONDS = 60
_STOP_SECONDS = 15


@contextmanager
def running_bridge(
    settings: Settings, manager: ServiceManager | None, dialogue: Dialogue
) -> Iterator[subprocess.Popen[bytes] | None]:
    """Gives the bridge's process, if that ends with this block."""
    if manager:
        _start_service(settings, manager)
        dialogue.done("bridge", f"runs under {manager.title}, and starts when you log in")
        yield None
    elif is_up(settings):
        dialogue.done("bridge", f"already runs at {settings.mcp_url}")
        yield None
    else:
        with _child(settings) as child:
            dialogue.done("bridge", "runs while this command does")
            yield child


def is_up(settings: Settings) -> bool:
    """Whether the MCP server takes the owner's token, and reaches its relay."""
    check_mcp_address(settings)
    token, probe = owner_token(settings), {PROBE_HEADER: "1"}
    return bool(asyncio.run(call_tool(settings.mcp_url, token, "list_browsers", {}, probe))["ok"])


def _start_service(settings: Settings, manager: ServiceManager) -> None:
    """Always anew, so that it runs today's code and settings."""
    if manager.holds_another():
        raise CommandError(
            f"{manager.file} exists, and is not for this BROWSERBRIDGE_HOME. Remove that service, "
            "or add --no-service."
        )
    was_installed = manager.is_installed()
    if was_installed:
        manager.stop()
    # Task Scheduler does not wait for the process to end.
    deadline = time.monotonic() + (_STOP_SECONDS if was_installed else 0)
    while is_up(settings):
        if time.monotonic() > deadline:
            raise CommandError(
                f"A bridge that is not the service runs at {settings.mcp_url}. Stop it and run "
                "this again, or add --no-service to go on with it."
            )
        time.sleep(0.2)
    last_line = _watch_log(settings)
    try:
        manager.install(bridge_command(settings.home))
        _wait_until_up(settings, last_line, lambda: False)
    except CommandError:
        # It would go on failing every few seconds, and at every login.
        if not was_installed:
            with suppress(CommandError):
                manager.remove()
        raise


@contextmanager
def _child(settings: Settings) -> Iterator[subprocess.Popen[bytes]]:
    last_line, nothing = _watch_log(settings), subprocess.DEVNULL
    child = subprocess.Popen(
        bridge_command(settings.home), stdin=nothing, stdout=nothing, stderr=nothing
    )
    try:
        _wait_until_up(settings, last_line, lambda: child.poll() is not None)
        yield child
    finally:
        child.terminate()
        try:
            child.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            child.kill()


def _watch_log(settings: Settings) -> Callable[[], str]:
    """Gives a function for the reason, if `up` has written one since now, why it ended."""
    log = settings.home / SERVICE_LOG
    start = log.stat().st_size if log.exists() else 0

    def reason() -> str:
        news = log.read_bytes()[start:].decode(errors="replace") if log.exists() else ""
        return news.partition(PREFIX)[2].partition("\n")[0]

    return reason


def _wait_until_up(
    settings: Settings, reason: Callable[[], str], has_ended: Callable[[], bool]
) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while not is_up(settings):
        if has_ended() or reason() or time.monotonic() > deadline:
            why = reason() or f"See {settings.home / SERVICE_LOG}."
            raise CommandError(f"The bridge did not start. {why}")
        time.sleep(0.2)
