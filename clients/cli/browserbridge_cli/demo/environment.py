"""What the demo runs on: its own ports, tokens and browser profile, all gone afterwards."""

import asyncio
import socket
import tempfile
import time
from asyncio.subprocess import Process
from collections import deque
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from browserbridge_cli.chromium import chromium_command
from browserbridge_cli.errors import CommandError
from browserbridge_cli.mcp_client import call_tool
from browserbridge_cli.presets import Grant, Presets
from browserbridge_cli.services import mcp_service, relay_service, running
from browserbridge_cli.testpage import (
    KEPT_SUBMISSIONS,
    Submission,
    page_origin,
    page_service,
    page_url,
)
from browserbridge_cli.unpacked_extension import built_extension, write_extension
from browserbridge_shared.credentials import owner_token, pairing_token
from browserbridge_shared.settings import Settings

BROWSER_START_SECONDS = 60
BROWSER_STOP_SECONDS = 10


@dataclass(frozen=True)
class DemoEnvironment:
    mcp_url: str
    token: str
    submissions: deque[Submission]


@asynccontextmanager
async def demo_environment(headless: bool) -> AsyncIterator[DemoEnvironment]:
    """Ready once the browser is online and shows the test page."""
    with tempfile.TemporaryDirectory(
        prefix="browserbridge-demo-", ignore_cleanup_errors=True
    ) as scratch:
        folder = Path(scratch)
        settings = _throwaway_settings(folder / "home")
        environment = DemoEnvironment(
            settings.mcp_url, owner_token(settings), deque(maxlen=KEPT_SUBMISSIONS)
        )
        origin = page_origin(settings)
        presets = Presets(
            connect=True,
            url=settings.websocket_url,
            token=pairing_token(settings),
            label="Demo browser",
            allow=[Grant(origin=origin, level="act")],
            no_prompt=True,
        )
        write_extension(built_extension(), folder / "extension", presets)
        command = chromium_command(folder / "profile", folder / "extension")
        command += ["--headless"] if headless else []
        command.append(page_url(settings))
        services = [
            relay_service(settings),
            mcp_service(settings),
            page_service(settings, environment.submissions),
        ]
        log = folder / "chromium.log"
        async with running(services), _browser(command, log) as browser:
            await _wait_for_page(environment, browser, log)
            yield environment


def _throwaway_settings(home: Path) -> Settings:
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(3)]
        relay, mcp, page = [probe.getsockname()[1] for probe in probes]
    return Settings(home=home, websocket_port=relay, mcp_http_port=mcp, test_page_port=page)


@asynccontextmanager
async def _browser(command: list[str], log: Path) -> AsyncIterator[Process]:
    with log.open("wb") as output:
        browser = await asyncio.create_subprocess_exec(*command, stdout=output, stderr=output)
    try:
        yield browser
    finally:
        with suppress(ProcessLookupError):
            browser.terminate()
            try:
                await asyncio.wait_for(browser.wait(), BROWSER_STOP_SECONDS)
            except TimeoutError:
                browser.kill()


async def _wait_for_page(environment: DemoEnvironment, browser: Process, log: Path) -> None:
    deadline = time.monotonic() + BROWSER_START_SECONDS
    while True:
        result = await call_tool(environment.mcp_url, environment.token, "read_current_page", {})
        if result["ok"] and result["data"]["context"]["structure"]["forms"]:
            return
        if browser.returncode is not None:
            raise CommandError(f"Chromium ended at once: {_last_line(log)}")
        if time.monotonic() > deadline:
            reason = result["error"]["message"] if "error" in result else "It shows another page."
            raise CommandError(f"The browser was not ready in {BROWSER_START_SECONDS} s. {reason}")
        await asyncio.sleep(0.2)


def _last_line(log: Path) -> str:
    return log.read_text(errors="replace").strip().rpartition("\n")[2] or "it gave no reason."
