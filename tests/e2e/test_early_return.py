"""A step returns once the page is at rest, and a page that still has something to do is not.

Only time tells an early return from a late one, so these tests listen to what the page reports.
"""

import json

import pytest

from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import Chromium, unattended
from tests.support.devtools import attach, find_worker
from tests.support.polling import wait_until
from tests.support.site import Reply
from tests.support.tabs import Tabs

pytestmark = pytest.mark.slow

LISTEN = """{
  globalThis.restedAt = [];
  const connect = chrome.tabs.connect.bind(chrome.tabs);
  chrome.tabs.connect = (...given) => {
    const port = connect(...given);
    port.onMessage.addListener(({ report }) => report?.isAtRest && restedAt.push(report.changedAt));
    return port;
  };
}"""
CLICK = {"action": "click", "text": "Go"}

# Each answers the click at once, and calls `finish` later.
IN_A_FRAME_OR_TASK = {
    "nothing": "finish()",
    "a frame": "requestAnimationFrame(finish)",
    "two frames": "requestAnimationFrame(() => requestAnimationFrame(finish))",
    "a resize observer": "resizes = new ResizeObserver(finish); resizes.observe(out)",
    "an intersection observer": "new IntersectionObserver(finish).observe(out)",
    "a rejected promise": "onunhandledrejection = finish; Promise.reject(new Error('No'))",
    "a toggle": "more.ontoggle = finish; more.open = !more.open",
}
UNSEEN = {
    "a worker": "worker.onmessage = finish; worker.postMessage(1)",
    "a message port": "channel.port1.onmessage = finish; channel.port2.postMessage(1)",
    "a window message": "onmessage = finish; postMessage(1)",
    "a database": "database.transaction('notes').objectStore('notes').count().onsuccess = finish",
    "an interval": "let n = 9, t = setInterval(() => n-- ? out.append('.') : clearInterval(t), 13)",
    "a loop of timers": "(function on(n) { out.append('.'); n && setTimeout(on, 13, n - 1) })(9)",
    "a socket": "report('sent', true); finish()",
    "a file": "new Blob(['text']).text().then(finish)",
    "a scheduled task": "scheduler.postTask(finish, { delay: 30 })",
    "an idle callback": "requestIdleCallback(finish)",
    "a frame's page": "document.body.append(document.createElement('iframe')); finish()",
}


def page(later):
    return f"""<button id=go>Go</button> <p id=out></p> <details id=more>More</details>
    <script>
      worker = new Worker(URL.createObjectURL(new Blob(["onmessage = () => postMessage(1)"])));
      channel = new MessageChannel();
      opening = indexedDB.open("early");
      opening.onupgradeneeded = () => opening.result.createObjectStore("notes");
      opening.onsuccess = () => report("ready", !!(database = opening.result));
      keptFetch = fetch;
      function finish() {{
        if (finishedAt) return;
        finishedAt = Date.now();
        out.textContent = "Second";
      }}
      go.onclick = () => {{ finishedAt = 0; out.textContent = "First"; {later} }};
    </script>"""


@pytest.fixture(scope="module")
def listening(running_site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("early")
    with Bridge(folder, WHILE_STARTING) as bridge, bridge.agent() as agent:
        presets = unattended(bridge, running_site.grants)
        with Chromium(folder, presets, running_site.start_url, debugging=True) as browser:
            browser.wait_online(agent)
            with attach(find_worker(browser)) as worker:
                worker.evaluate(LISTEN)
                yield Tabs(agent, running_site, browser), worker


def open_page(listening, site, later):
    site.reset()
    tab = listening[0].open(site.page(page(later)))
    site.wait_for("ready")
    return tab


def rests_after_click(listening, tab):
    """When the page had last changed, at each of its reports of rest."""
    worker = listening[1]
    worker.evaluate("restedAt = []")
    tab.act(CLICK)
    return worker.evaluate("restedAt")


@pytest.mark.parametrize("kind", IN_A_FRAME_OR_TASK)
def test_the_page_is_not_at_rest_before_its_last_change(listening, site, kind):
    tab = open_page(listening, site, IN_A_FRAME_OR_TASK[kind])
    # On a busy machine, the quiet time can be over before the frame.
    rests = wait_until(lambda: rests_after_click(listening, tab), "a report of rest")
    assert min(rests) >= wait_until(lambda: tab.evaluate("finishedAt"), "the page to finish")


@pytest.mark.parametrize("kind", UNSEEN)
def test_work_that_leaves_no_trace_gets_the_quiet_time(listening, site, kind):
    tab = open_page(listening, site, UNSEEN[kind])
    assert [rests_after_click(listening, tab) for _ in range(3)] == [[], [], []]


@pytest.mark.parametrize("later", ["setTimeout(finish, 300)", "keptFetch('/slow').then(finish)"])
def test_a_timer_or_a_request_is_still_waited_for(listening, site, later):
    tab = open_page(listening, site, later)
    site.route("/slow", Reply("Done", delay=0.3))
    assert "Second" in json.dumps(tab.act(CLICK))
