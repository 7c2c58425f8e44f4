"""What a release stored opens whole. `record.py` made each folder in `releases/` with its code."""

import hashlib
import json
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2
import pytest

from browserbridge_cli.presets import Presets
from tests.support import oauth
from tests.support.agent import Agent, Json
from tests.support.bridge import Bridge
from tests.support.browser import Chromium
from tests.support.command import Command
from tests.support.devtools import attach
from tests.support.polling import wait_until
from tests.support.site import Reply, Site
from tests.upgrade.record import PAGE, RELEASES, SHOP, bridge_in, commands, host_flags, pay_at

AGE_MS = 10 * 60_000
DAY_MS = 24 * 3600_000
OPEN_SITES = ["shop", "news", "wiki", "mail", "hour", "lapsed", "payroll.corp"]

WRITE_STORAGE = """async ({ local, databases }) => {
  await chrome.storage.local.set(local);
  for (const { name, version, stores } of databases) {
    const request = indexedDB.open(name, version);
    request.onupgradeneeded = () => {
      for (const [each, entries] of Object.entries(stores)) {
        const store = request.result.createObjectStore(each);
        for (const [key, value] of entries) store.put(value, key);
      }
    };
    await new Promise((onsuccess, onerror) => Object.assign(request, { onsuccess, onerror }));
  }
}"""


class UpdatedChromium(Chromium):
    """An empty extension first fills the storage. Today's then starts as an update of it."""

    def __init__(self, folder: Path, storage: Json, flags: list[str]) -> None:
        super().__init__(folder, Presets(), debugging=True, flags=flags)
        self._storage = storage

    def _start(self) -> None:
        todays = self.extension.rename(self.extension.with_name("todays"))
        # With no worker, of which Chromium would keep a copy.
        manifest = {"manifest_version": 3, "name": "Earlier", "version": "0.0.1"}
        self.extension.mkdir()
        (self.extension / "manifest.json").write_text(
            json.dumps(manifest | {"permissions": ["storage"]})
        )
        (self.extension / "empty.html").touch()
        super()._start()
        # Chromium derives the id of an unpacked extension from its path.
        digest = hashlib.sha256(bytes(self.extension.resolve())).hexdigest()[:32]
        own_id = digest.translate(str.maketrans("0123456789abcdef", "abcdefghijklmnop"))
        with attach(self.open("about:blank")) as page:

            def is_loaded() -> bool:
                page.send("Page.navigate", url=f"chrome-extension://{own_id}/empty.html")
                return bool(page.evaluate("Boolean(globalThis.chrome?.storage)"))

            wait_until(is_loaded, "the empty extension to load", 60)
            page.evaluate(f"({WRITE_STORAGE})({json.dumps(self._storage)})")
        self.process.stop()
        shutil.rmtree(self.extension)
        todays.rename(self.extension)
        super()._start()

    def open(self, url: str) -> Json:
        """A tab that no agent opened."""
        return httpx2.put(
            f"{self.debugging_url}/json/new?{url}", trust_env=False, timeout=30
        ).json()


def as_if_just_made(recording: Json) -> Json:
    """Keys and timed grants run out, so the times are moved. Nothing else is changed."""
    then = recording["recordedAt"]
    shift = int(time.time() * 1000) - AGE_MS - then

    def moved(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: moved(each) for key, each in value.items()}
        if isinstance(value, list):
            return [moved(each) for each in value]
        is_time = isinstance(value, int | float) and abs(value - then) < DAY_MS
        return value + shift if is_time else value

    return moved(recording)


@dataclass
class Upgraded:
    folder: Path
    recording: Json
    bridge: Bridge
    site: Site
    owner: Agent

    def browser(self, name: str) -> UpdatedChromium:
        storage = self.recording[name]["storage"]
        return UpdatedChromium(self.folder / name, storage, host_flags(self.bridge, self.site))

    def agent(self, name: str) -> Agent:
        return Agent(self.bridge.mcp_url, self.recording["tokens"][name])

    def wait_online(self, browser_id: str) -> Json:
        def listed() -> list[Json]:
            return [b for b in self.owner.browsers() if b["browserInstanceId"] == browser_id]

        return wait_until(listed, f"{browser_id} to connect", 60)[0]

    def payments(self) -> list[str]:
        return [visit.headers["host"] for visit in self.site.posts("/paid")]


@pytest.fixture(scope="module", params=sorted(RELEASES.iterdir()), ids=lambda path: path.name)
def servers(request, tmp_path_factory) -> Iterator[Upgraded]:
    folder = tmp_path_factory.mktemp("upgrade")
    shutil.copytree(request.param / "home", folder / "home")
    recording = as_if_just_made(json.loads((request.param / "recording.json").read_text()))
    with Site() as site, bridge_in(folder) as bridge:
        owner_token = (request.param / "home" / "owner-token").read_text().strip()
        with Agent(bridge.mcp_url, owner_token) as owner:
            yield Upgraded(folder, recording, bridge, site, owner)


@pytest.fixture
def upgraded(servers: Upgraded) -> Upgraded:
    servers.site.reset()
    servers.site.route("/till", Reply(PAGE))
    return servers


@pytest.fixture(scope="module")
def paired(servers: Upgraded) -> Iterator[UpdatedChromium]:
    with servers.browser("paired") as browser:
        browser.instance_id = servers.recording["paired"]["shown"]["overview"]["pairing"]["id"]
        servers.wait_online(browser.instance_id)
        yield browser


def holds(now: Any, then: Any) -> bool:
    """Whether all that was there still is. A later release may add fields."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return bool(now == then)


def test_tokens_keep_their_reach(upgraded):
    tokens, client = upgraded.recording["tokens"], upgraded.recording["oauth"]
    transport = oauth.RoundRobin([upgraded.bridge.mcp_port])
    with httpx2.Client(base_url=oauth.PUBLIC_URL, transport=transport, timeout=60) as http:
        assert oauth.may_act(http, tokens["mailer"])
        assert not oauth.may_act(http, tokens["reader"])
        assert oauth.list_tools(http, tokens["revoked"]).status_code == 401

        flow = oauth.Flow(None, http)
        flow.client_id = client["clientId"]
        refreshed = flow.refresh(client["refreshToken"]).raise_for_status().json()
        assert not oauth.may_act(http, refreshed["access_token"])


def test_the_paired_browser_connects_and_shows_what_it_showed(upgraded, paired):
    listed = upgraded.wait_online(paired.instance_id)
    assert (listed["label"], listed["encrypted"]) == ("Paired", True)

    then, now = upgraded.recording["paired"]["shown"], commands(paired, {"command": "readLog"})
    lasting = [each for each in then["overview"]["grants"] if "lapsed" not in each["origin"]]
    assert len(lasting) == 7 and holds(now["overview"]["grants"], lasting), now
    for part in ("relay", "pairing", "scriptGrants", "switches"):
        assert holds(now["overview"][part], then["overview"][part]), now
    assert len(then["log"]) == 4 and holds(now["log"][-len(then["log"]) :], then["log"]), now


def test_grants_and_blocks_hold(upgraded, paired):
    owner, here = upgraded.owner, {"browserInstanceId": paired.instance_id}
    for name in OPEN_SITES:
        paired.open(f"http://{name}.test/till?own")
    wait_until(lambda: len(upgraded.site.visits("/till")) == len(OPEN_SITES), "the tabs", 60)

    def wait_for_tabs(agent: Agent, *names: str) -> dict[str, int]:
        def seen() -> dict[str, int] | None:
            tabs = [tab for tab in agent.ok("list_tabs", **here)["tabs"] if "?own" in tab["url"]]
            ids = {httpx2.URL(tab["url"]).host.removesuffix(".test"): tab["tabId"] for tab in tabs}
            return ids if set(ids) == set(names) else None

        return wait_until(seen, f"list_tabs to show {names} alone", 30)

    tabs = wait_for_tabs(owner, "shop", "news", "wiki", "hour")
    assert owner.ok("evaluate", expression="1 + 1", tabId=tabs["shop"], **here)["value"] == 2
    owner.ok("act", steps=pay_at("http://hour.test"), **here)
    owner.ok("act", steps=pay_at("http://desk.corp.test"), **here)
    with upgraded.agent("mailer") as mailer:
        wait_for_tabs(mailer, "shop", "news", "wiki", "hour", "mail")
        mailer.ok("act", steps=pay_at("http://mail.test"), **here)
    refusal = owner.error("act", steps=pay_at("http://payroll.corp.test"), **here)
    assert refusal["code"] == "permission_denied"
    assert upgraded.payments() == ["hour.test", "desk.corp.test", "mail.test"]


def test_a_repeated_key_does_not_run_again(upgraded, paired):
    owner, here = upgraded.owner, {"browserInstanceId": paired.instance_id}
    assert owner.ok("act", steps=pay_at(SHOP), idempotencyKey="first order", **here)["repeated"]
    assert owner.ok("run_flow", name="pay", idempotencyKey="first flow", **here)["repeated"]
    assert upgraded.site.visits() == []
    owner.ok("act", steps=pay_at(SHOP), idempotencyKey="second order", **here)
    assert upgraded.payments() == ["shop.test"]


def test_a_flow_runs_with_the_stored_owner_token(upgraded, paired):
    cli = Command(upgraded.folder, upgraded.bridge.environment)
    cli.output("flow", "run", "home/flows/pay.yaml", "--browser", paired.instance_id)
    assert upgraded.payments() == ["shop.test"]


def test_a_browser_with_the_shared_token_keeps_its_id_and_its_switch(upgraded):
    browser_id = upgraded.recording["token"]["shown"]["overview"]["instanceId"]
    with upgraded.browser("token"):
        assert upgraded.wait_online(browser_id)["label"] == "Shared token"
        refusal = upgraded.owner.error("act", steps=pay_at(SHOP), browserInstanceId=browser_id)
    assert refusal["code"] == "permission_denied"
    assert upgraded.payments() == []
