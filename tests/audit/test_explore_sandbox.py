"""In a dry audit nothing leaves the page, and nothing of the person's is changed."""

import pytest

from browserbridge_shared.errors import BridgeError
from tests.support.exploring import Auditor, calls_of, step_of
from tests.support.firefox import Firefox
from tests.support.harness import running_harness
from tests.support.second_server import second_server
from tests.support.site import Reply

WAYS_OUT = {
    "Link": '<a href="/out/link?id=1">Link</a>',
    "Script": """<button onclick="location = '/out/script'">Script</button>""",
    "Timer": """<button onclick="setTimeout(() => location = '/out/timer', 300)">Timer</button>""",
    "Query": '<form action="/out/query"><input name="q"><button>Query</button></form>',
    "Tab": '<a href="/out/tab" target="_blank">Tab</a>',
    "Window": """<button onclick="window.open('/out/window')">Window</button>""",
    "Loose": """<button onclick="Object.assign(document.createElement('a'),
        {href: '/out/loose', target: '_blank'}).click()">Loose</button>""",
    "File": """<button onclick="Object.assign(document.createElement('a'),
        {href: '/out/file', download: 'f'}).click()">File</button>""",
    "Turbo": """<a href="/out/turbo" onmouseover="fetch(href)"
        onclick="fetch(href); return false">Turbo</a>""",
    "Htmx": """<a href="#" hx-get="/out/htmx" onclick="const x = new XMLHttpRequest();
        x.open('GET', getAttribute('hx-get')); x.send(); return false">Htmx</a>""",
    "Frame": """<button onclick="document.body.append(Object.assign(
        document.createElement('iframe'), {src: '/out/frame'}))">Frame</button>""",
    "Refresh": """<button onclick="document.head.append(Object.assign(
        document.createElement('meta'),
        {httpEquiv: 'refresh', content: '0;url=/out/refresh'}))">Refresh</button>""",
}


def left(site):
    return [visit.path for visit in site.visits() if visit.path.startswith("/out/")]


def test_the_page_goes_nowhere_and_each_step_says_where_it_would_have_gone(auditor, site):
    others = f"""<a href="{site.url("/out/other", site.other_origin)}">Other</a>
        <button onclick="location = 'mailto:a@example.com'">Mail</button>
        <form method="post" action="/out/post" target="_blank"><button>Post</button></form>"""
    page = Reply(
        "".join(WAYS_OUT.values()) + others, headers={"Cross-Origin-Opener-Policy": "same-origin"}
    )
    tab = auditor.tabs.open(site.route("/ways", page), background=True)
    tabs = auditor.tab_ids()

    audit = auditor.execute(auditor.discover(tab))

    assert left(site) == []
    assert auditor.tab_ids() == tabs
    assert not any(auditor.browser.downloads.glob("*"))
    for name in WAYS_OUT:
        step = step_of(audit, name)
        assert f"/out/{name.lower()}" in "".join(step.stopped), step
        assert (step.outcome, step.errors) == ("ok", [])
    assert step_of(audit, "Mail").stopped == ["would open an app for mailto:"]
    assert "/out/other" in step_of(audit, "Other").reason
    assert [request.held for request in step_of(audit, "Post").requests] == [True]


def test_allowed_navigation_stays_on_the_origin(auditor, site):
    elsewhere = site.url("/out/elsewhere", site.other_origin)
    site.route("/hop", Reply(status=302, headers={"Location": elsewhere}))
    site.route("/next", Reply("""<button onclick="fetch('/api', {method: 'PUT'})">Save</button>"""))
    page = f"""<a href="/next" target="_blank">Next</a> <a href="/hop">Hop</a>
        <button onclick="location = '{elsewhere}'">Away</button>"""

    audit = auditor.audit(site.page(page), allow_navigation=True)

    assert calls_of(step_of(audit, "Save")) == ["PUT /api"]
    assert left(site) == site.visits("/api") == []
    assert (
        step_of(audit, "Hop").stopped
        == step_of(audit, "Away").stopped
        == [f"would go to {elsewhere}"]
    )


def test_writes_of_the_load_of_timers_and_of_leaving_are_held(auditor, site):
    # Only the audit's own load writes, as the person's tab would of its own accord.
    page = """<button>Nothing</button><script>if (localStorage.opened) {
          const write = (path) => fetch(path, {method: 'POST', keepalive: true});
          write('/out/load');
          setInterval(() => write('/out/timer'), 150);
          addEventListener('pagehide', () => navigator.sendBeacon('/out/leaving'));
          onbeforeunload = () => 'Stay';
        } localStorage.opened = 1</script>"""
    tab = auditor.tabs.open(site.page(page))

    audit = auditor.execute(auditor.discover(tab))

    tab.act({"action": "wait", "timeoutMs": 1500})
    assert left(site) == []
    assert "POST /out/load" in calls_of(audit.steps[0])
    assert audit.steps[0].errors == []


ACCOUNT = """<textarea aria-label="Note"></textarea>
<button onclick="localStorage.clear(); sessionStorage.clear(); channel.postMessage('out');
  document.cookie = 'sid=; max-age=0'">Leave</button>
<button onclick="delete localStorage.draft; localStorage.extra = 1">Clear</button>
<button onclick="const change = db.transaction('drafts', 'readwrite');
  change.objectStore('drafts').clear(); change.oncomplete = () => fetch('/cleared')">Drop</button>
<button onclick="db.close(); indexedDB.deleteDatabase('mail')">Erase</button>
<button onclick="fetch('/forget')">Forget</button>
<button onclick="fetch(`/who/${localStorage.token}/${sessionStorage.token}`)">Who</button>
<script>
  const channel = new BroadcastChannel('session');
  channel.onmessage = onstorage = () => report('heard', true);
  const opening = indexedDB.open('mail');
  opening.onupgradeneeded = () => opening.result.createObjectStore('drafts').put('Dear', 1);
  const ready = new Promise((done) => (opening.onsuccess = () => done(window.db = opening.result)));
</script>"""
STORED = """ready.then(() => new Promise((done) => {
  const draft = db.transaction('drafts').objectStore('drafts').get(1);
  draft.onsuccess = () => done([{...localStorage}, {...sessionStorage}, document.cookie,
    draft.result, document.querySelector('textarea').value]);
}))"""


def test_the_persons_login_and_drafts_outlast_the_buttons_that_drop_them(auditor, site):
    forget = {"Set-Cookie": "sid=; Max-Age=0"}
    site.route("/forget", Reply(headers=forget))
    tab = auditor.tabs.open(site.page(ACCOUNT))
    tab.evaluate("""localStorage.token = 'ada', sessionStorage.token = 'own',
        localStorage.draft = 'Hi', document.cookie = 'sid=7'""")
    tab.act({"action": "fill", "label": "Note", "value": "Unsent"})
    before = tab.evaluate(STORED)

    audit = auditor.execute(auditor.discover(tab))

    assert tab.evaluate(STORED) == before
    assert site.reports("heard") == []
    assert site.visits("/forget") and site.visits("/cleared")
    assert [visit.headers["cookie"] for visit in site.visits("/who/ada/own")] == ["sid=7"]
    assert "would remove data from cookies" in step_of(audit, "Leave").stopped
    assert step_of(audit, "Drop").stopped == ["would remove data from IndexedDB"]


def test_sockets_and_shared_workers_are_muted(auditor, site):
    script = {"Content-Type": "text/javascript"}
    post = (
        "onconnect = ({ports}) => ports[0].onmessage = () => fetch('/out/shared', {method: 'POST'})"
    )
    site.route("/shared.js", Reply(post, headers=script))
    talk = """const socket = new WebSocket('/__socket?path=/out/worker');
        socket.onopen = () => socket.send('delete'); socket.onerror = () => fetch('/refused')"""
    site.route("/worker.js", Reply(talk, headers=script))
    page = """<button onclick="socket.send('delete');
          fetch('/state/' + socket.readyState)">Say</button>
        <button onclick="shared.port.postMessage(1)">Share</button>
        <button onclick="new Worker('/worker.js')">Work</button>
        <button onclick="fetch('/out/save', {method: 'POST'})">Save</button>
        <script>const socket = new WebSocket('/__socket?path=/out/socket');
        const shared = new SharedWorker('/shared.js')</script>"""

    audit = auditor.audit(site.page(page))

    assert left(site) == []
    assert site.visits("/state/1"), "the page's own socket still connects"
    assert step_of(audit, "Say").stopped == ["would send a message by WebSocket"]
    assert calls_of(step_of(audit, "Save")) == ["POST /out/save"]
    assert any("muted" in gap for gap in audit.gaps)


@pytest.mark.parametrize("way", ["form", "redirect"])
def test_a_login_that_lives_in_memory_is_not_audited_as_its_login_page(auditor, site, way):
    signed_out = {
        "form": '<form method="post"><input type="password"><button>Enter</button></form>',
        "redirect": "<script>if (localStorage.signedIn) location = '/out/login'</script>",
    }
    tab = auditor.tabs.open(site.page(signed_out[way]))
    tab.evaluate("localStorage.signedIn = 1, document.body.innerHTML = '<button>Pay</button>'")
    audit = auditor.discover(tab)

    with pytest.raises(BridgeError, match="not the one that was discovered") as refusal:
        auditor.execute(audit)

    assert refusal.value.body.code == "page_changed"
    assert (auditor.stored(audit).steps, left(site)) == ([], [])
    tab.evaluate("localStorage.clear()")


@pytest.mark.matrix
def test_firefox_discovers_but_refuses_to_execute(site, tmp_path):
    with running_harness(Firefox, site, tmp_path) as own, second_server(own.bridge) as server:
        auditor = Auditor(server, own.agent, own.browser, own.tabs)
        audit = auditor.discover(own.tabs.open(site.page(WAYS_OUT["Link"])))
        assert [action.what for action in audit.plan] == ["click link Link"]

        with pytest.raises(BridgeError, match="needs Chromium"):
            auditor.execute(audit)

    assert left(site) == []
