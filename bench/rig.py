"""The real path for a benchmark: MCP client, servers, extension, and a site to open."""

import os
import platform
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.agent import Agent
from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.site import Site
from tests.support.tabs import Tabs

# Saved pages name outside hosts, and nothing may be fetched from those.
OFFLINE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
OFFLINE_POLICY = {
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data:"
}


@dataclass(frozen=True)
class Rig:
    site: Site
    agent: Agent
    tabs: Tabs


@contextmanager
def running_rig() -> Iterator[Rig]:
    with tempfile.TemporaryDirectory() as folder, Site() as site, Bridge(Path(folder)) as bridge:
        presets = unattended(bridge, site.grants)
        browser = Chromium(Path(folder, "browser"), presets, site.start_url, flags=[OFFLINE])
        with browser, bridge.agent() as agent:
            browser.wait_online(agent)
            yield Rig(site, agent, Tabs(agent, site, browser))


def median_ms(work: Callable[[], object], repeats: int) -> float:
    def once() -> float:
        started = time.perf_counter()
        work()
        return (time.perf_counter() - started) * 1000

    return statistics.median(once() for _ in range(repeats))


def machine() -> str:
    browser = subprocess.run(["chromium", "--version"], capture_output=True, text=True, check=True)
    return f"{os.cpu_count()} cores, {platform.machine()}, {' '.join(browser.stdout.split()[:2])}"
