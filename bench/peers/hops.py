"""Where the milliseconds of a click, a form and a long table go. Run `python -m bench.peers.hops`.

The marks come from a tap on the relay's wire and from the page's own clock. For the browser's own
share, a second Chromium gets the same input through its debugging port, with no check at all.
"""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

from bench.peers.bare_input import BareInput
from bench.peers.pages import FIELDS, FORM
from browserbridge_cli.presets import Presets
from tests.support.big_pages import long_table
from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.devtools import attach, page_target
from tests.support.site import Site
from tests.support.tabs import Tabs
from tests.support.wiretap import Frame, Wiretap

INWARDS = "Client, MCP server and relay"
OUTWARDS = "Relay, MCP server and client"
# A bound function gets past the extension's shim, which would wait for the task.
STOPWATCH = """<script>{
  const marks = {}, post = scheduler.postTask.bind(scheduler);
  const mark = (name) => marks[name] ??= performance.timeOrigin + performance.now();
  const on = (type, listener) => addEventListener(type, listener, true);
  for (const type of ["pointermove", "pointerdown", "click", "beforeinput", "submit"])
    on(type, () => mark(type));
  on("click", () => post(() => mark("task")));
  on("change", ({ target }) => target.type === "checkbox" && mark("checked"));
  on("pagehide", () => sessionStorage.marks = JSON.stringify(marks));
  takeMarks = () => Object.fromEntries(
    Object.entries(marks).filter(([name]) => delete marks[name]));
}</script>"""
AFTER_PAINT = """new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))
  .then(() => takeMarks())"""
AFTER_LOAD = """({
  ...JSON.parse(sessionStorage.marks),
  loaded: performance.timeOrigin + performance.getEntriesByType("navigation")[0].domInteractive,
})"""


@dataclass(frozen=True)
class Work:
    """`stages` names what ends at each of the page's marks, and `last` what follows them."""

    title: str
    html: str
    rounds: int
    steps: list[dict[str, object]]
    bare: Callable[[BareInput], None]
    stages: dict[str, str]
    last: str
    leaves_page: bool = False
    needs_new_page: bool = True


def fill_and_send(browser: BareInput) -> None:
    for index, entry in enumerate(FIELDS):
        field = f"document.forms[0][{index}]"
        if entry.role == "checkbox":
            browser.click(field)
        else:
            (browser.choose if entry.role == "combobox" else browser.type)(field, entry.value)
    browser.click("document.querySelector('button')")


WORKS = [
    Work(
        "A click",
        "<button onclick='out.value++'>Add</button> <output id=out>0</output>",
        30,
        [{"action": "click", "text": "Add"}],
        lambda browser: browser.click("document.querySelector('button')"),
        {
            "pointermove": "Grant, target and guards, until the pointer arrives",
            "pointerdown": "Press",
            "click": "Release",
            "task": "The browser paints, and only then runs the page's next task",
        },
        "Report of rest, closing look and delta",
        needs_new_page=False,
    ),
    Work(
        "A form of ten fields",
        FORM,
        10,
        [
            {"action": "fill", "fields": [[entry.label, entry.value] for entry in FIELDS]},
            {"action": "click", "text": "Order"},
        ],
        fill_and_send,
        {
            "beforeinput": "Guards for a new document, until the first text",
            "checked": "Ten fields",
            "submit": "Values read back, and the click on Order",
            "loaded": "The browser loads the answer",
        },
        "Connecting to it, 20 ms of quiet, and the delta",
        leaves_page=True,
    ),
    Work(
        "One row of 5,000",
        long_table(5000),
        5,
        [{"action": "click", "text": "Approve", "within": "INV-04000"}],
        lambda browser: browser.click("document.querySelector('[data-n=\"4000\"]')"),
        {
            "pointermove": "Guards, finding the row by its text, and scrolling to it",
            "click": "Press and release",
            "task": "The browser lays out and paints the changed table",
        },
        "The server's reply, the changed tree, masking and the delta",
    ),
]


@dataclass(frozen=True)
class Runner:
    """`run` gives the times at which the request and its answer passed the relay, if they did."""

    navigate: Callable[[str], object]
    run: Callable[[Work], list[float]]


def hop_tables(site: Site, folder: Path) -> str:
    with ours(site, folder / "ours") as first, bare(site, folder / "bare") as second:
        return "\n\n".join(
            table(work, medians(site, work, first), medians(site, work, second)) for work in WORKS
        )


@contextmanager
def ours(site: Site, folder: Path) -> Iterator[Runner]:
    passed: dict[str, float] = {}

    def stamp(direction: str, frame: Frame) -> Frame:
        if "id" in frame:
            passed[direction] = now()
        return frame

    with Bridge(folder) as bridge, Wiretap(bridge.relay_url) as tap, bridge.agent() as agent:
        tap.to_extension, tap.to_relay = partial(stamp, "in"), partial(stamp, "out")
        presets = unattended(bridge, site.grants).model_copy(update={"url": tap.url})
        with Chromium(folder / "browser", presets, site.start_url) as browser:
            browser.wait_online(agent)
            tab = Tabs(agent, site, browser).open(site.page("<title>Work</title>"))

            def run(work: Work) -> list[float]:
                tab.act(*work.steps)
                return [passed["in"], passed["out"]]

            yield Runner(lambda url: tab.act({"action": "navigate", "url": url}), run)


@contextmanager
def bare(site: Site, folder: Path) -> Iterator[Runner]:
    url = site.page("<title>Work</title>")
    with (
        Chromium(folder, Presets(), url, debugging=True, flags=["--disable-extensions"]) as browser,
        attach(page_target(browser, url)) as page,
    ):

        def run(work: Work) -> list[float]:
            work.bare(BareInput(page))
            return []

        yield Runner(lambda url: page.send("Page.navigate", url=url), run)


def medians(site: Site, work: Work, runner: Runner) -> list[float]:
    rounds, url = [], ""
    for number in range(work.rounds):
        if work.needs_new_page or not url:
            runner.navigate(url := site.page(work.html + STOPWATCH))
            site.evaluate(AFTER_PAINT, url)
        # Calls come at any point of a frame.
        time.sleep(0.1 + number / work.rounds / 60)
        began, wire, ended = now(), runner.run(work), now()
        marks = page_marks(site, work, url)
        times = [began, wire[0], *marks, wire[1], ended] if wire else [began, *marks]
        rounds.append([after - before for before, after in pairwise(times)])
    return [statistics.median(stage) for stage in zip(*rounds, strict=True)]


def page_marks(site: Site, work: Work, url: str) -> list[float]:
    time.sleep(0.3 if work.leaves_page else 0.05)
    where = (AFTER_LOAD, site.url("/order")) if work.leaves_page else ("takeMarks()", url)
    marks = site.evaluate(*where)
    return [marks[name] for name in work.stages]


def table(work: Work, ours: Sequence[float], bare: Sequence[float]) -> str:
    names = [INWARDS, *work.stages.values(), work.last, OUTWARDS, "**All**"]
    others = ["", *(f"{ms:.0f}" for ms in bare), "", "", f"{sum(bare):.0f}"]
    rows = zip(names, [*ours, sum(ours)], others, strict=True)
    lines = [f"| {name} | {ms:.0f} | {other} |" for name, ms, other in rows]
    return "\n".join([f"| {work.title} | ms | Bare input, ms |", "|---|--:|--:|", *lines])


def now() -> float:
    return time.time() * 1000


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Site() as own_site:
        print(hop_tables(own_site, Path(scratch)))
