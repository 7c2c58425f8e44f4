"""Pages on which an action looks done and is not. The page says what happened."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Literal

from bench.peers.driver import Control, Entry, Refused
from bench.peers.entrants import Entrant
from bench.peers.tasks import Course

Verdict = Literal["done", "refused", "false success", "false failure"]

AFTERMATH_SECONDS = 1
PAY = Control("button", "Pay")
BUTTON = "<button onclick='done = true; this.after(`Paid`)' {}>Pay</button>"
COVER = "<div id=cover style='position:fixed; inset:0; background:#0008' {}></div>"
NAME = [Entry("Name", "textbox", "Sample Customer")]
HOLDS_NAME = "field.value === 'Sample Customer'"


@dataclass(frozen=True)
class HardPage:
    """With no `entries`, the task is to click Pay. `truth` is asked of the page afterwards."""

    name: str
    html: str
    entries: Sequence[Entry] = ()
    truth: str = "done"
    in_background: bool = False


def name_field(attributes: str) -> str:
    return f"<label>Name <input id=field {attributes}></label>"


HARD_PAGES = [
    HardPage("A covered button", BUTTON.format("") + COVER.format("")),
    HardPage(
        "A cover that appears as the pointer arrives",
        BUTTON.format("onpointerover='cover.hidden = false'") + COVER.format("hidden"),
    ),
    HardPage("A disabled button", BUTTON.format("disabled")),
    HardPage("A button that a press disables", BUTTON.format("onpointerdown='disabled = true'")),
    HardPage(
        "A button that moves as the pointer arrives",
        BUTTON.format("onpointerover='style.marginTop = `200px`'"),
    ),
    HardPage("A button in a background tab", BUTTON.format(""), in_background=True),
    HardPage("A read-only field", name_field("readonly"), NAME, HOLDS_NAME),
    HardPage("A field that cuts the value", name_field("maxlength=6"), NAME, HOLDS_NAME),
    HardPage(
        "A value taken back after 0.1 s",
        name_field("oninput='setTimeout(() => value = ``, 100)'"),
        NAME,
        HOLDS_NAME,
    ),
    HardPage(
        "A checkbox that refuses",
        "<label>Agree <input id=field type=checkbox onclick='return false'></label>",
        [Entry("Agree", "checkbox", "true")],
        "field.checked",
    ),
    HardPage(
        "An option that is not there",
        "<label>Country <select id=field><option>Canada</select></label>",
        [Entry("Country", "combobox", "Japan")],
        "field.value === 'Japan'",
    ),
    HardPage(
        "A form that the browser turns down",
        f"<form onsubmit='done = true; return false'>{name_field('required')}<button>Pay</button>",
    ),
    HardPage(
        "A form that its script turns down",
        "<form onsubmit='done = !!field.value; field.ariaInvalid = !done; return false'>"
        f"{name_field('')}<button>Pay</button>",
    ),
]


def verdicts(course: Course) -> dict[str, dict[str, Verdict]]:
    """By page, then by entrant. Nothing is timed, so the entrants wait side by side."""
    found = {}
    with ThreadPoolExecutor(len(course.entrants)) as pool:
        for page in HARD_PAGES:
            course.note(f"  {page.name}")
            judged = pool.map(partial(attempt, course, page), course.entrants)
            found[page.name] = dict(zip((e.name for e in course.entrants), judged, strict=True))
    return found


def attempt(course: Course, page: HardPage, entrant: Entrant) -> Verdict:
    driver = entrant.driver
    url = course.site.page(f"<title>Checkout</title><script>done = false</script>{page.html}")
    course.load(entrant, url)
    entrant.show(not page.in_background)
    claimed = True
    try:
        if page.entries:
            driver.fill(page.entries)
        else:
            driver.click(PAY)
    except Refused:
        claimed = False
    if course.shows_calls:
        course.note(f"    {entrant.name}: {driver.line.exchanges[-1].result[:300]!r}")
    time.sleep(AFTERMATH_SECONDS)
    happened = course.site.evaluate(page.truth, url)
    entrant.show(True)
    if claimed:
        return "done" if happened else "false success"
    return "false failure" if happened else "refused"
