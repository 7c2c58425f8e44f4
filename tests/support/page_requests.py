"""Counts what the service worker sends to pages, by wrapping the browser's APIs from outside.

A request is one message on a port to a content script, or one injected script. Commands to the
debugger are counted apart.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tests.support.agent import Json
from tests.support.browser import Chromium
from tests.support.devtools import Target, attach, find_worker
from tests.support.site import Site
from tests.support.tabs import Tab, Tabs

GOALS = {
    "A call with one click by text": 2,
    "A call with one click by ref": 2,
    "A call with one click on words in a row": 2,
    "Each further click in a batch": 2,
    "Each further text field in a fill": 1,
}
FURTHER = 9

# The number is in a text of its own, so that a click changes the page and leaves the button.
PAGE = f"""<button onclick="out.textContent = `Added ${{++n}}`">Add</button> <p id=out></p>
<div style="cursor: pointer" onclick="out.textContent = `Opened ${{++n}}`"><b>Inbox</b></div>
<form>{"".join(f"<p><label>Field {n} <input name=f{n}></label>" for n in range(FURTHER + 1))}</form>
<script>n = 0</script>"""

WRAP_APIS = """{
  globalThis.sent = [];
  const wrap = (owner, name, kind, describe) => {
    const original = owner[name].bind(owner);
    owner[name] = (...given) => (sent.push([kind, describe(...given)]), original(...given));
  };
  const connect = chrome.tabs.connect.bind(chrome.tabs);
  chrome.tabs.connect = (...given) => {
    const port = connect(...given);
    wrap(port, "postMessage", "request", (calls) => calls.map(({ name }) => name).join(" "));
    return port;
  };
  wrap(chrome.tabs, "sendMessage", "request", () => "a message");
  wrap(chrome.scripting, "executeScript", "request", (s) => `script ${s.files ?? s.func.name}`);
  wrap(chrome.debugger, "sendCommand", "command", (_, method) => method);
}"""
# What the worker sends just after its answer belongs to the call too.
TAKE_SENT = "new Promise((done) => setTimeout(() => done(sent.splice(0)), 100))"


@dataclass(frozen=True)
class Cost:
    requests: float
    commands: float
    log: list[str]

    def each_beyond(self, first: "Cost", count: int) -> "Cost":
        requests, commands = self.requests - first.requests, self.commands - first.commands
        return Cost(round(requests / count, 2), round(commands / count, 2), self.log)


class RequestCounter:
    def __init__(self, worker: Target) -> None:
        self._worker = worker
        worker.evaluate(WRAP_APIS)

    def cost_of(self, tab: Tab, *steps: Json) -> Cost:
        """Of one whole `act` call, in a tab that was opened since the count began."""
        self._worker.evaluate(TAKE_SENT)
        tab.act(*steps)
        sent = self._worker.evaluate(TAKE_SENT)
        requests = sum(kind == "request" for kind, _ in sent)
        return Cost(requests, len(sent) - requests, [f"  {kind}: {what}" for kind, what in sent])


@contextmanager
def counting_requests(browser: Chromium) -> Iterator[RequestCounter]:
    """For a browser with a debugging port."""
    with attach(find_worker(browser)) as worker:
        yield RequestCounter(worker)


def measure_costs(
    counter: RequestCounter, tabs: Tabs, site: Site, *, background: bool
) -> dict[str, Cost]:
    """By the names in `GOALS`. The first input to a document sets it up, and is left out."""
    tab = tabs.open(site.page(PAGE), background=background)
    (ref,) = re.findall(r'(e\d+) button "?Add', tab.ok("observe")["view"])
    click = {"action": "click", "text": "Add"}
    tab.act(click)
    by_text = counter.cost_of(tab, click)
    by_ref = counter.cost_of(tab, {"action": "click", "ref": ref})
    in_row = counter.cost_of(tab, {"action": "click", "text": "Inbox"})
    batch = counter.cost_of(tab, *[click] * (FURTHER + 1))
    assert tab.evaluate("n") == FURTHER + 5

    def fill(count: int, value: str) -> Cost:
        fields = [[f"Field {n}", value] for n in range(count)]
        cost = counter.cost_of(tab, {"action": "fill", "fields": fields})
        held = tab.evaluate("[...document.forms[0]].map((field) => field.value)")
        assert held[:count] == [value] * count
        return cost

    fill(1, "first")
    one_field = fill(1, "second")
    all_fields = fill(FURTHER + 1, "third")
    costs = [
        by_text,
        by_ref,
        in_row,
        batch.each_beyond(by_text, FURTHER),
        all_fields.each_beyond(one_field, FURTHER),
    ]
    return dict(zip(GOALS, costs, strict=True))
