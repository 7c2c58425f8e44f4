"""Starts each tool at each setting, with a browser to itself so that none slows another."""

import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from bench.peers.driver import Driver, Line
from bench.peers.drivers.agent_browser import AgentBrowser
from bench.peers.drivers.browserbridge import BrowserBridge
from bench.peers.drivers.devtools_mcp import DevtoolsMcp
from bench.peers.drivers.playwright_mcp import PlaywrightMcp
from bench.rig import OFFLINE, Rig
from browserbridge_cli.presets import Presets
from tests.support.browser import Chromium
from tests.support.devtools import page_target
from tests.support.site import Site

OURS = "BrowserBridge"
PROGRAMS = Path(__file__).parent / "node_modules" / ".bin"
CALL_SECONDS = 120
NO_CALLS_HOME = {
    "AGENT_BROWSER_NO_VERSION_CHECK": "1",
    "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS": "1",
    "CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS": "1",
}


@dataclass(frozen=True)
class Setting:
    """In `command`, `{url}` is the browser's debugging address."""

    name: str
    driver: Callable[[Line], Driver]
    command: str


PLAYWRIGHT = "playwright-mcp --cdp-endpoint {url} --output-dir out"
DEVTOOLS = "chrome-devtools-mcp --browserUrl {url} --no-usage-statistics --no-performance-crux"
SETTINGS = [
    Setting("Playwright MCP", PlaywrightMcp, PLAYWRIGHT),
    Setting(
        "Playwright MCP, tuned",
        PlaywrightMcp,
        f"{PLAYWRIGHT} --timeout-settle 0 --codegen none --snapshot-mode none",
    ),
    Setting("DevTools MCP", DevtoolsMcp, DEVTOOLS),
    Setting(
        "DevTools MCP, tuned",
        DevtoolsMcp,
        f"{DEVTOOLS} --no-page-id-routing --no-source-maps --no-category-emulation"
        " --no-category-performance --no-category-network --no-category-memory",
    ),
    Setting("agent-browser", AgentBrowser, "agent-browser mcp"),
    Setting("agent-browser, tuned", AgentBrowser, "agent-browser mcp --tools core,debug"),
]


@dataclass(frozen=True)
class Entrant:
    """`show(False)` puts the person's tab in front of the one that the driver works in."""

    name: str
    driver: Driver
    show: Callable[[bool], None]


def our_entrant(rig: Rig) -> Entrant:
    agent = rig.agent
    driver = BrowserBridge(Line(lambda tool, given: agent.raw(tool, **given), agent.tools()))
    driver.open_tab(rig.site.page("<title>Work</title>"))
    own_tab = agent.ok("observe")["tabId"]

    def show(is_shown: bool) -> None:
        front = own_tab if is_shown else rig.tabs.start_tab_id
        agent.ok("act", steps=[{"action": "focus_tab"}], tabId=front)
        agent.ok("observe", tabId=own_tab)

    return Entrant(OURS, driver, show)


@contextmanager
def peer_entrant(setting: Setting, site: Site, folder: Path) -> Iterator[Entrant]:
    with ExitStack() as stack:
        flags = [OFFLINE, "--disable-extensions"]
        browser = Chromium(folder, Presets(), site.start_url, debugging=True, flags=flags)
        url = stack.enter_context(browser).debugging_url
        http = stack.enter_context(httpx2.Client(base_url=f"{url}/json", trust_env=False))

        persons_tab = page_target(browser, site.start_url)["id"]
        driver = setting.driver(stack.enter_context(peer_session(setting.command, url, folder)))
        driver.open_tab(work := site.page("<title>Work</title>"))
        own_tab = page_target(browser, work)["id"]

        def show(is_shown: bool) -> None:
            http.get(f"activate/{own_tab if is_shown else persons_tab}").raise_for_status()

        show(True)
        yield Entrant(setting.name, driver, show)


@contextmanager
def peer_session(command_line: str, url: str, folder: Path) -> Iterator[Line]:
    program, *arguments = command_line.format(url=url).split()
    command = str(PROGRAMS / program)
    environment = NO_CALLS_HOME | {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "AGENT_BROWSER_CDP": str(urlsplit(url).port),
        "AGENT_BROWSER_SOCKET_DIR": str(folder),
        # Its daemon outlives the server, should this run be killed.
        "AGENT_BROWSER_IDLE_TIMEOUT_MS": "900000",
    }
    server = StdioServerParameters(command=command, args=arguments, env=environment, cwd=folder)
    with ExitStack() as stack:
        if program == "agent-browser":
            close = [command, "close"]
            stack.callback(subprocess.run, close, env=environment, capture_output=True, timeout=60)
        log = stack.enter_context((folder / "server.log").open("w"))
        portal = stack.enter_context(start_blocking_portal())
        session = Client(
            stdio_client(server, log),
            read_timeout_seconds=CALL_SECONDS,
            validate_tool_results=False,
            cache=None,
        )
        client = stack.enter_context(portal.wrap_async_context_manager(session))
        listing = portal.call(client.list_tools)
        tools = list(listing.tools)
        while cursor := listing.next_cursor:
            listing = portal.call(partial(client.list_tools, cursor=cursor))
            tools += listing.tools
        yield Line(lambda tool, given: portal.call(client.call_tool, tool, given), tools)
