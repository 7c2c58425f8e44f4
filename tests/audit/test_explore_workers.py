"""Workers share their site's data, and some serve the person's tabs too."""

import pytest

from tests.support.exploring import calls_of, step_of
from tests.support.polling import wait_until
from tests.support.site import Reply

POST = "fetch('/out/{}', {{method: 'POST'}})".format
PASS_ON = """onfetch = (event) => event.respondWith(fetch(event.request));
  onactivate = () => { setInterval(() => clients.claim(), 100) }"""
SAVE = "fetch('/mine', {method: 'POST', body: n})"


def script(site, path, text):
    site.route(path, Reply(text, headers={"Content-Type": "text/javascript"}))


@pytest.mark.parametrize("kind", ["service", "shared"])
def test_the_persons_writes_through_a_worker_arrive_and_the_audits_do_not(auditor, site, kind):
    script(site, "/service/sw.js", PASS_ON)
    script(site, f"/{kind}/own.js", f"onmessage = () => {POST('worker')}")
    script(site, "/shared.js", f"onconnect = (e) => e.ports[0].onmessage = ({{data: n}}) => {SAVE}")
    start, save = {
        "service": ("navigator.serviceWorker.register('sw.js')", SAVE),
        "shared": ("const {port} = new SharedWorker('/shared.js')", "port.postMessage(n)"),
    }[kind]
    page = f"""<button onclick="{POST("page")}">Page</button>
        <button onclick="own.postMessage(1)">Worker</button>
        <script>{start}; const own = new Worker('own.js'), save = (n) => {save}</script>"""
    tab = auditor.tabs.open(site.route(f"/{kind}/", Reply(page)))
    if kind == "service":
        wait_until(lambda: tab.evaluate("!!navigator.serviceWorker.controller"), "the worker")
    tab.evaluate("window.count = 0, window.timer = setInterval(() => save(count++), 100)")

    audit = auditor.execute(auditor.discover(tab))

    count = tab.evaluate("clearInterval(timer), count")
    wait_until(lambda: len(site.posts("/mine")) >= count, f"all {count} writes")
    assert sorted(int(post.body) for post in site.posts()) == list(range(count))
    assert calls_of(step_of(audit, "Page")) == ["POST /out/page"]
    assert calls_of(step_of(audit, "Worker")) == ["POST /out/worker"]
    assert any("service worker" in gap for gap in audit.gaps) == (kind == "service")


OUTBOX = """const opening = indexedDB.open('outbox');
  opening.onupgradeneeded = () => opening.result.createObjectStore('mail');
  const ready = new Promise((done) => (opening.onsuccess = done));
  const mail = (mode) => opening.result.transaction('mail', mode).objectStore('mail');
  onmessage = async () => {
    await ready;
    new BroadcastChannel('mail').postMessage('send');
    const file = await (await navigator.storage.getDirectory()).getFileHandle('db');
    await file.createSyncAccessHandle().then((it) => it.write(new Uint8Array(3)), () => {});
    mail('readwrite').put('Hi', 1).transaction.oncomplete = () =>
      fetch(`${origin}/out/mail`, {method: 'POST'});
  }"""
STORED = """Promise.all([
  ready.then(() => new Promise((done) => mail().count().onsuccess = (e) => done(e.target.result))),
  file.then((handle) => handle.getFile()).then(({size}) => size)])"""


@pytest.mark.parametrize(
    "worker", ["'/outbox.js'", "'/nested.js'", "'/module.js', {type: 'module'}", "blob"]
)
def test_a_workers_changes_do_not_last(auditor, site, worker):
    script(site, "/module.js", "import '/outbox.js'")
    script(site, "/outbox.js", OUTBOX)
    script(
        site, "/nested.js", "const w = new Worker('/outbox.js'); onmessage = () => w.postMessage(1)"
    )
    page = f"""<button onclick="worker.postMessage(1)">Queue</button>
        <button onclick="mail('readwrite').put('Hi', 2)">Keep</button>
        <script src="/outbox.js"></script><script>
        const blob = URL.createObjectURL(new Blob(["importScripts('{site.url("/outbox.js")}')"]));
        const worker = new Worker({worker});
        const file = navigator.storage.getDirectory()
          .then((folder) => folder.getFileHandle('db', {{create: true}}));
        new BroadcastChannel('mail').onmessage = () => report('heard')</script>"""
    tab = auditor.tabs.open(site.page(page))
    assert tab.evaluate(STORED) == [0, 0]

    audit = auditor.execute(auditor.discover(tab))

    assert tab.evaluate(STORED) == [0, 0]
    assert site.reports("heard") == site.posts() == []
    assert "would change IndexedDB" in step_of(audit, "Queue").stopped
    assert calls_of(step_of(audit, "Queue")) == ["POST /out/mail"]
    assert any("stores" in gap and "Keep" in gap for gap in audit.gaps), audit.gaps
