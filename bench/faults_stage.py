"""What the fault run breaks: a cluster, real Chromium, scripted browsers, and their links."""

import asyncio
import contextlib
import random
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

import httpx2

from bench.faults_browser import CountingBrowser
from bench.faults_check import Sighting
from bench.faults_wire import Strand, Wire
from browserbridge_cli.presets import Presets, parse_grant
from tests.support import devtools
from tests.support.browser import Chromium
from tests.support.cluster import Cluster, Node
from tests.support.paired_browser import Sealer
from tests.support.polling import wait_until
from tests.support.processes import is_listening
from tests.support.site import Site

TIMEOUT_SECONDS = 2

_PAGE = """<title>Till</title><label>Number <input id=number></label>
<button onclick="report('paid', +number.value); paid.value++">Pay</button>
<output id=paid>0</output>"""


@dataclass
class Stage:
    cluster: Cluster
    site: Site
    chromium: Chromium
    scripted: list[CountingBrowser]
    server_wire: Wire
    chromium_wire: Wire
    scripted_wire: Wire
    tab_id: int = 0

    def effects(self) -> list[Sighting]:
        paid = self.site.reports("paid")
        # Asked anew, so that a report that is still on its way cannot be missed.
        assert len(paid) == int(self.site.evaluate("paid.value", self.chromium.start_url))
        on_the_page = [Sighting(number, self.chromium.instance_id) for number in paid]
        return on_the_page + [seen for browser in self.scripted for seen in browser.effects]

    def deliveries(self) -> list[Sighting]:
        return [seen for browser in self.scripted for seen in browser.deliveries]

    def wait_for_everybody(self) -> None:
        with self.cluster.agent() as agent:
            self.chromium.wait_online(agent)
            count = len(self.scripted) + 1
            wait_until(lambda: len(agent.browsers()) == count, "every browser", seconds=60)
            self.site.evaluate("document.title", self.chromium.start_url)

            def tabs() -> list[dict[str, int]]:
                listing = agent.call("list_tabs", browserInstanceId=self.chromium.instance_id)
                return list(listing.get("data", {}).get("tabs", []))

            self.tab_id = wait_until(tabs, "the page's tab", seconds=60)[0]["tabId"]


@contextlib.asynccontextmanager
async def running_stage(folder: Path, browsers: int, seed: int) -> AsyncIterator[Stage]:
    """Every third scripted browser is paired."""
    cluster = Cluster(folder)
    async with contextlib.AsyncExitStack() as stack:
        wires = [await stack.enter_async_context(Wire(cluster.relay_port)) for _ in range(3)]
        server_wire, chromium_wire, scripted_wire = wires
        cluster.mcp_settings |= {
            "BROWSERBRIDGE_WEBSOCKET_URL": server_wire.url,
            "BROWSERBRIDGE_REQUEST_TIMEOUT_MS": str(TIMEOUT_SECONDS * 1000),
        }
        # In threads, because the wires must carry meanwhile.
        site = await asyncio.to_thread(stack.enter_context, Site())
        presets = Presets(
            connect=True,
            url=chromium_wire.url,
            token=cluster.pairing_token,
            label="Chromium",
            allow=[parse_grant(f"{site.origin}=act")],
            no_prompt=True,
        )
        chromium = Chromium(folder / "chromium", presets, site.page(_PAGE), debugging=True)
        await asyncio.to_thread(stack.enter_context, chromium)
        await asyncio.to_thread(stack.enter_context, cluster)
        scripted = []
        for index in range(browsers):
            is_paired = index % 3 == 0
            sealer = Sealer(await asyncio.to_thread(cluster.pairing_string)) if is_paired else None
            browser = CountingBrowser(f"s{index}", cluster.pairing_token, sealer, seed + index)
            stack.callback(asyncio.create_task(browser.run_forever(scripted_wire.url)).cancel)
            stack.callback(browser.kill_worker)
            scripted.append(browser)
        stage = Stage(cluster, site, chromium, scripted, server_wire, chromium_wire, scripted_wire)
        await asyncio.to_thread(stage.wait_for_everybody)
        yield stage


async def kill_relay(stage: Stage, dice: random.Random) -> None:
    await _kill_and_restart(dice.choice(stage.cluster.relays))


async def kill_both_relays(stage: Stage, dice: random.Random) -> None:
    await asyncio.gather(*map(_kill_and_restart, stage.cluster.relays))


async def kill_mcp_server(stage: Stage, dice: random.Random) -> None:
    await _kill_and_restart(dice.choice(stage.cluster.servers))


async def kill_nats(stage: Stage, dice: random.Random) -> None:
    stage.cluster.nats.server.kill()
    await asyncio.sleep(dice.uniform(0.2, 1.5))
    await asyncio.to_thread(stage.cluster.nats.start)


async def restart_postgres(stage: Stage, dice: random.Random) -> None:
    await asyncio.to_thread(stage.cluster.postgres.stop)
    await asyncio.sleep(dice.uniform(1, 2))
    await asyncio.to_thread(stage.cluster.postgres.start)


async def kill_workers(stage: Stage, dice: random.Random) -> None:
    dice.choice(stage.scripted).kill_worker()
    await asyncio.to_thread(_kill_and_wake_worker, stage.chromium)


async def cut_links(stage: Stage, dice: random.Random) -> None:
    for strand in _some_strands(stage, dice):
        strand.cut()


async def stall_links(stage: Stage, dice: random.Random) -> None:
    """Often past the requests' deadline."""
    strands = _some_strands(stage, dice)
    await asyncio.gather(*(each.stall(dice.uniform(0.5, 2) * TIMEOUT_SECONDS) for each in strands))


async def lose_answers(stage: Stage, dice: random.Random) -> None:
    links = stage.server_wire.live_strands
    await asyncio.gather(
        *(
            strand.lose_answers(strand.far if strand in links else strand.near, 0.5)
            for strand in _some_strands(stage, dice)
        )
    )


async def silence_scripted_links(stage: Stage, dice: random.Random) -> None:
    for strand in _half_of(stage.scripted_wire, dice):
        strand.silence()


async def silence_product_links(stage: Stage, dice: random.Random) -> None:
    """Slow: the MCP server and the extension must each notice by their own keepalives."""
    for strand in _half_of(stage.server_wire, dice) + stage.chromium_wire.live_strands:
        strand.silence()


Fault = Callable[[Stage, random.Random], Awaitable[None]]


def _some_strands(stage: Stage, dice: random.Random) -> list[Strand]:
    wires = (stage.server_wire, stage.chromium_wire, stage.scripted_wire)
    return [strand for wire in wires for strand in _half_of(wire, dice)]


def _half_of(wire: Wire, dice: random.Random) -> list[Strand]:
    strands = wire.live_strands
    return dice.sample(strands, (len(strands) + 1) // 2)


async def _kill_and_restart(node: Node) -> None:
    node.kill()
    node.start()
    await asyncio.to_thread(node.wait_until, lambda: is_listening(node.port), "it listened")


def _kill_and_wake_worker(chromium: Chromium) -> None:
    """Opening one of the extension's pages wakes it sooner than its alarm would."""
    origin, worker = devtools.extension_origin(chromium), devtools.find_worker(chromium)
    devtools.close_target(chromium, worker)

    def workers() -> list[str]:
        return [target["id"] for target in devtools.own_targets(chromium, "background.js")]

    # It may also have come back by itself, under the same id, before anybody looked.
    with contextlib.suppress(TimeoutError):
        wait_until(lambda: worker["id"] not in workers(), "the worker to end", seconds=3)
    version = httpx2.get(f"{chromium.debugging_url}/json/version", trust_env=False, timeout=30)
    with devtools.attach(version.json()) as root:
        page = root.send("Target.createTarget", url=f"{origin}/welcome.html", background=True)
        devtools.find_worker(chromium)
        root.send("Target.closeTarget", targetId=page["targetId"])
