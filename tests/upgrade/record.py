"""Uses a release as a person would, and keeps what it stored, for `test_released_data.py`.

Run it in a checkout of that release, after `scripts/setup --dev` there:

    PYTHONPATH=. .venv/bin/python THIS_FILE

It writes `releases/COMMIT` beside this file: the server's home as it is, and all of the extension's
storage as JSON. The tokens and keys in it were made for the test, and open nothing else.
"""

import json
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

import browserbridge_mcp
from browserbridge_cli.presets import Presets
from browserbridge_mcp.auth.oauth import grants as oauth_grants
from browserbridge_shared.credentials import owner_token, pairing_token
from browserbridge_shared.settings import Settings
from tests.support import oauth
from tests.support.agent import Agent, Json
from tests.support.agent_tokens import create_token, revoke_token
from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import Chromium
from tests.support.command import Command
from tests.support.devtools import attach, background_page, find_worker
from tests.support.harness import EVERY_TOOL
from tests.support.pairing import run_pair
from tests.support.polling import wait_until
from tests.support.prompt import Person
from tests.support.site import Reply, Site

RELEASES = Path(__file__).parent / "releases"
# A signed expiry cannot be moved later, so the tokens are made to last.
CENTURY_SECONDS = 100 * 365 * 24 * 3600
# Names in place of ports, so that what is stored fits any later run.
RELAY = "ws://relay.test"
SHOP = "http://shop.test"

PAGE = "<!doctype html><title>Till</title><form method=post action=/paid><button>Pay</button>"
FLOW = f"""\
name: Pay
origin: {SHOP}
steps:
  - {{action: open_tab, url: /till}}
  - {{action: click, role: button, name: Pay}}
  - {{action: expect, text: Received}}
"""
READ_STORAGE = """(async () => {
  const done = (request) => new Promise((ok) => (request.onsuccess = () => ok(request.result)));
  const databases = [];
  for (const { name, version } of await indexedDB.databases()) {
    const database = await done(indexedDB.open(name));
    const stores = {};
    for (const each of database.objectStoreNames) {
      const store = database.transaction(each).objectStore(each);
      const [keys, values] = await Promise.all([store.getAllKeys(), store.getAll()].map(done));
      stores[each] = keys.map((key, index) => [key, values[index]]);
    }
    databases.push({ name, version, stores });
  }
  return { local: await chrome.storage.local.get(null), databases };
})()"""


def bridge_in(folder: Path) -> Bridge:
    """With the tokens that its home stores."""
    stored = Settings(home=folder / "home")
    unset = {"BROWSERBRIDGE_PAIRING_TOKEN": "", "MCP_HTTP_AUTH_TOKEN": ""}
    public = {"BROWSERBRIDGE_PUBLIC_URL": oauth.PUBLIC_URL}
    bridge = Bridge(folder, unset | public | EVERY_TOOL | WHILE_STARTING)
    bridge.owner_token, bridge.pairing_token = owner_token(stored), pairing_token(stored)
    return bridge


def host_flags(bridge: Bridge, site: Site) -> list[str]:
    rules = [
        f"MAP relay.test 127.0.0.1:{bridge.relay_port}",
        f"MAP *.test {urlsplit(site.origin).netloc}",
    ]
    return [f"--host-resolver-rules={','.join(rules)}", "--no-proxy-server"]


def pay_at(origin: str) -> list[Json]:
    return [{"action": "open_tab", "url": f"{origin}/till"}, {"action": "click", "text": "Pay"}]


def commands(browser: Chromium, *messages: Json) -> Json:
    """Sends what the buttons of the settings page send, and gives the last reply."""
    with background_page(browser, "setup.html") as page:
        for message in messages:
            reply: Json = page.evaluate(f"chrome.runtime.sendMessage({json.dumps(message)})")
            assert "error" not in reply, reply
    return reply


def _grant(origin: str, level: str, **more: Any) -> Json:
    return {"command": "setGrant", "grant": {"origin": origin, "level": level, **more}}


def _wait_online(agent: Agent, label: str) -> str:
    found = wait_until(lambda: [b for b in agent.browsers() if b["label"] == label], label, 60)
    return str(found[0]["browserInstanceId"])


def _kept_of(browser: Chromium) -> Json:
    shown = commands(browser, {"command": "readLog"})
    with attach(find_worker(browser)) as worker:
        return {"shown": shown, "storage": worker.evaluate(READ_STORAGE)}


def _connect_oauth_client(home: Path) -> Json:
    with (
        patch.object(oauth_grants, "IDLE_SECONDS", CENTURY_SECONDS),
        oauth.running_servers(home, None) as servers,
        servers.visitor() as http,
    ):
        flow = oauth.Flow(servers, http)
        return {"refreshToken": flow.tokens("read")["refresh_token"], "clientId": flow.client_id}


def _use_paired_browser(browser: Chromium, bridge: Bridge, agent: Agent, mailer: str) -> Json:
    pairing = {"pairingString": run_pair(bridge, "--url", RELAY), "label": "Paired"}
    commands(browser, {"command": "pair", **pairing})
    _wait_online(agent, "Paired")
    commands(
        browser,
        _grant(SHOP, "act"),
        _grant("http://news.test", "read"),
        _grant("http://wiki.test", "confirm"),
        _grant("http://*.corp.test", "act"),
        {"command": "blockSite", "site": "http://payroll.corp.test"},
        _grant("http://hour.test", "act") | {"duration": "hour"},
        _grant("http://lapsed.test", "act", expiresAt=int(time.time() + 300) * 1000),
        _grant("http://mail.test", "act", agent=mailer, agentName="mailer"),
    )
    agent.ok("act", steps=pay_at(SHOP), idempotencyKey="first order")
    agent.ok("run_flow", name="pay", idempotencyKey="first flow")
    agent.error("act", steps=pay_at("http://payroll.corp.test"))
    with ThreadPoolExecutor(1) as thread:
        script = thread.submit(agent.call, "evaluate", expression="1 + 1")
        Person(browser).allow("always")
        script.result()
    return _kept_of(browser)


def _use_token_browser(browser: Chromium, bridge: Bridge, agent: Agent) -> Json:
    relay = {"url": RELAY, "token": bridge.pairing_token, "label": "Shared token"}
    commands(
        browser,
        {"command": "save", "relay": relay},
        {"command": "start"},
        _grant(SHOP, "act"),
        {"command": "setSwitch", "name": "readOnly", "on": True},
    )
    _wait_online(agent, "Shared token")
    return _kept_of(browser)


def record(folder: Path) -> Json:
    home = folder / "home"
    bridge = bridge_in(folder)
    (home / "flows").mkdir()
    (home / "flows" / "pay.yaml").write_text(FLOW)
    kept: Json = {"oauth": _connect_oauth_client(home), "tokens": {}}
    for name in ("mailer", "reader", "revoked"):
        scope = "read" if name == "reader" else "act"
        token = create_token(bridge.environment, name, scope, seconds=CENTURY_SECONDS)
        kept["tokens"][name] = token
    revoke_token(bridge.environment, "revoked")
    rows = Command(folder).output("token", "list").splitlines()
    (mailer,) = [row.split()[1] for row in rows if row.startswith("mailer")]

    with Site() as site, bridge, bridge.agent() as agent:
        site.route("/till", Reply(PAGE))
        options: Json = {"debugging": True, "flags": host_flags(bridge, site)}
        with Chromium(folder / "paired", Presets(), **options) as browser:
            kept["paired"] = _use_paired_browser(browser, bridge, agent, mailer)
        assert len(site.posts("/paid")) == 2
        with Chromium(folder / "token", Presets(), **options) as browser:
            kept["token"] = _use_token_browser(browser, bridge, agent)
    return kept | {"recordedAt": int(time.time() * 1000)}


if __name__ == "__main__":
    assert Path(browserbridge_mcp.__file__).is_relative_to(Path.cwd()), "Run it in the release."
    git = ["git", "describe", "--always", "--dirty"]
    release = RELEASES / subprocess.check_output(git, text=True).strip()
    with tempfile.TemporaryDirectory() as scratch:
        recording = record(Path(scratch))
        shutil.copytree(Path(scratch, "home"), release / "home")
    (release / "recording.json").write_text(json.dumps(recording, indent=1) + "\n")
