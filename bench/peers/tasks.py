"""The measured tasks. The entrants take turns within each round, and the page confirms each."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from bench.peers.driver import Control, Driver, Refused, compact
from bench.peers.entrants import Entrant
from bench.peers.pages import COUNTER, FIELDS, FORM, LINK_WITNESS, PICK_LINK, REPORTING_COUNTER
from bench.rig import OFFLINE_POLICY
from tests.support.big_pages import long_table
from tests.support.polling import wait_until
from tests.support.site import Reply, Site
from tests.support.tokens import count_tokens

CLICKS = 20
FORMS = 5
ROWS_CLICKED = [4000, 2500, 1200]
# Some tools answer before the page has the action.
CONFIRMATION_SECONDS = 3


@dataclass(frozen=True)
class Sample:
    calls: int
    tokens: int
    ms: float
    confirmed: bool = True


# By task, then by entrant.
Samples = dict[str, dict[str, list[Sample]]]


@dataclass
class Course:
    site: Site
    entrants: Sequence[Entrant]
    pages: Mapping[str, bytes]
    note: Callable[[str], None]
    shows_calls: bool
    is_quick: bool
    samples: Samples = field(default_factory=lambda: defaultdict(lambda: defaultdict(list)))

    def rounds(self, full: int) -> range:
        return range(max(1, full // 4) if self.is_quick else full)

    def turns(self, round_number: int) -> Iterator[Entrant]:
        """Each round starts with another entrant."""
        first = round_number % len(self.entrants)
        yield from [*self.entrants[first:], *self.entrants[:first]]

    def load(self, entrant: Entrant, url: str) -> None:
        """Not measured. A tool that gives up on a large page may still act on it."""
        try:
            entrant.driver.navigate(url)
        except Refused as error:
            self.note(f"  {entrant.name} failed to load {url}: {str(error)[:300]!r}")

    def measure(
        self,
        task: str,
        entrant: Entrant,
        work: Callable[[], object],
        is_done: Callable[[], bool] = lambda: True,
    ) -> None:
        exchanges = entrant.driver.line.exchanges
        exchanges.clear()
        self.site.reset()
        confirmed = True
        try:
            work()
            wait_until(is_done, "the page to confirm it", CONFIRMATION_SECONDS)
        except (Refused, TimeoutError) as error:
            confirmed = False
            self.note(f"  {entrant.name} failed at {task}: {str(error)[:300]!r}")
        for each in exchanges if self.shows_calls else []:
            self.note(f"  {each.milliseconds:.0f} ms {each.request[:300]} {each.result[:400]!r}")
        tokens = sum(each.tokens for each in exchanges)
        ms = sum(each.milliseconds for each in exchanges)
        self.samples[task][entrant.name].append(Sample(len(exchanges), tokens, ms, confirmed))

    def reported(self, name: str, value: object) -> Callable[[], bool]:
        return lambda: self.site.reports(name) == [value]


def find_and_click(driver: Driver, control: Control) -> None:
    driver.click_ref(driver.find(control))


def tool_lists(course: Course) -> None:
    for entrant in course.entrants:
        tools = entrant.driver.line.tools
        listed = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in tools]
        course.samples["tools"][entrant.name] = [Sample(1, count_tokens(compact(listed)), 0)]


def looks(course: Course) -> None:
    for number, (name, html) in enumerate(course.pages.items()):
        course.note(f"  {name}")
        link = None
        for turn, entrant in enumerate(course.turns(number)):
            driver = entrant.driver
            reply = Reply(html + LINK_WITNESS, headers=OFFLINE_POLICY)
            url = course.site.route(f"/{name}-{turn}", reply)
            course.load(entrant, url)
            course.measure("look", entrant, driver.look)
            link = link or course.site.evaluate(PICK_LINK, url)
            if link:
                control, is_done = Control("link", link), course.reported("link", link)
                course.measure("find", entrant, partial(find_and_click, driver, control), is_done)
                course.measure("name", entrant, partial(driver.click, control), is_done)


def clicks(course: Course) -> None:
    def click(task: str, entrant: Entrant, url: str, ref: str) -> None:
        count = partial(course.site.evaluate, "n", url)
        before = count()
        work = partial(entrant.driver.click_ref, ref)
        course.measure(task, entrant, work, lambda: count() == before + 1)

    pages = {"foreground": COUNTER, "message": REPORTING_COUNTER, "background": COUNTER}
    for task, html in pages.items():
        targets = {}
        for entrant in course.entrants:
            course.load(entrant, url := course.site.page(html))
            targets[entrant.name] = url, entrant.driver.find(Control("button", "Add"))
            entrant.show(task != "background")
        for number in course.rounds(CLICKS):
            for entrant in course.turns(number):
                # Each failure may cost a tool's whole deadline.
                if sum(not each.confirmed for each in course.samples[task][entrant.name]) < 2:
                    click(task, entrant, *targets[entrant.name])
    for entrant in course.entrants:
        entrant.show(True)


def forms(course: Course) -> None:
    values = [entry.value for entry in FIELDS]

    def was_sent() -> bool:
        sent = [list(post.form.values()) for post in course.site.posts("/order")]
        return sent == [[[value] for value in values]]

    def is_filled(url: str) -> bool:
        held = course.site.evaluate("[...new FormData(document.forms[0]).values()]", url)
        return bool(held == values)

    for number in course.rounds(FORMS):
        for entrant in course.turns(number):
            fill = partial(entrant.driver.fill, list(FIELDS))
            course.load(entrant, url := course.site.page(FORM))
            course.measure("fields", entrant, fill, partial(is_filled, url))
            course.load(entrant, course.site.page(FORM))
            course.measure("form", entrant, partial(fill, Control("button", "Order")), was_sent)


def table(course: Course) -> None:
    html = long_table(5000)

    def approve(task: str, entrant: Entrant, row: int, by: Callable[[Control], None]) -> None:
        work = partial(by, Control("button", "Approve", f"INV-{row:05}"))
        course.measure(task, entrant, work, course.reported("approved", row))

    for number in course.rounds(len(ROWS_CLICKED)):
        row = ROWS_CLICKED[number]
        for entrant in course.turns(number):
            course.note(f"  row {row}, {entrant.name}")
            driver = entrant.driver
            course.load(entrant, course.site.page(html))
            approve("row", entrant, row, driver.click)
            approve("find row", entrant, row - 500, partial(find_and_click, driver))
            # A page of this size keeps a browser busy during the next entrant's turn.
            course.load(entrant, course.site.page("<title>Work</title>"))
