"""What common tasks cost, and how a look scales with the page.

python -m bench.acting
"""

import json
from functools import partial

from rich.console import Console
from rich.table import Table

from bench.rig import Rig, machine, median_ms, running_rig
from tests.support.big_pages import long_table
from tests.support.tokens import count_tokens

ELEMENTS_IN_A_ROW = 7
COUNTER = "<button onclick='report(`click`, out.value = ++n)'>Add</button> <output id=out></output><script>n = 0</script>"  # noqa: E501
FIELDS = [
    ("First name", "<input name=first>", "Sample"),
    ("Last name", "<input name=last>", "Customer"),
    ("Email", "<input name=email type=email>", "customer@example.com"),
    ("Phone", "<input name=phone type=tel>", "555 0100"),
    ("Street", "<input name=street>", "1 Example Road"),
    ("Country", "<select name=country><option>Canada<option>Japan</select>", "Japan"),
    ("Delivery date", "<input name=date type=date>", "2031-05-04"),
    ("Quantity", "<input name=quantity type=number>", "3"),
    ("Notes", "<textarea name=notes></textarea>", "Leave it at the door."),
    ("Accept the terms", "<input name=terms type=checkbox value=true>", "true"),
]

Rows = list[tuple[str, str, str]]


def task_tokens(arguments: object, result: str) -> int:
    return count_tokens(json.dumps(arguments, separators=(",", ":"))) + count_tokens(result)


def clicks(rig: Rig) -> Rows:
    rows = []
    for place in ["foreground", "background"]:
        rig.site.reset()
        rig.tabs.open(rig.site.page(COUNTER), background=place == "background")
        click = partial(rig.agent.text, "act", steps=[{"action": "click", "text": "Add"}])
        tokens = count_tokens(click())
        milliseconds = median_ms(click, repeats=30)
        assert rig.site.reports("click") == list(range(1, 32))
        rows.append((f"verified click, {place}", str(tokens), f"{milliseconds:.0f}"))
    return rows


def form(rig: Rig) -> Rows:
    labelled = "".join(f"<p><label>{label} {control}</label>" for label, control, _ in FIELDS)
    url = rig.site.page(f"<form method=post action=/order>{labelled}<button>Order</button></form>")
    fields = [[label, value] for label, _, value in FIELDS]
    steps = [{"action": "fill", "fields": fields}, {"action": "click", "text": "Order"}]
    results: list[str] = []

    def send() -> None:
        results.append(rig.agent.text("act", steps=steps))

    times = []
    for _ in range(9):
        rig.tabs.open(url)
        times.append(median_ms(send, repeats=1))
    sent = [[values[0] for values in post.form.values()] for post in rig.site.posts("/order")]
    assert sent == [[value for _, _, value in FIELDS]] * 9
    whole = task_tokens({"steps": steps}, results[-1])
    tokens = f"{count_tokens(results[-1])} ({whole} with the request)"
    return [("ten fields filled and sent, one call", tokens, f"{sorted(times)[4]:.0f}")]


def table_row(rig: Rig) -> Rows:
    rig.site.reset()
    rig.tabs.open(rig.site.page(long_table(5000)))
    numbers = iter(range(4000, 4005))
    results = []

    def approve() -> None:
        step = {"action": "click", "text": "Approve", "within": f"INV-{next(numbers):05}"}
        results.append(rig.agent.text("act", steps=[step]))

    milliseconds = median_ms(approve, repeats=5)
    assert rig.site.reports("approved") == list(range(4000, 4005))
    tokens = str(count_tokens(results[-1]))
    return [("one row's button of 5,000, one call", tokens, f"{milliseconds:.0f}")]


def scaling(rig: Rig) -> Rows:
    rows = []
    for elements in [5_000, 50_000]:
        rig.tabs.open(rig.site.page(long_table(elements // ELEMENTS_IN_A_ROW)))
        tokens = count_tokens(rig.agent.text("observe"))
        milliseconds = median_ms(partial(rig.agent.ok, "observe"), repeats=5)
        rows.append((f"observe, {elements:,} elements", str(tokens), f"{milliseconds:.0f}"))
    return rows


def main() -> None:
    table = Table("task", "tokens of the result", "ms, median", title=machine())
    with running_rig() as rig:
        for benchmark in [clicks, form, table_row, scaling]:
            for row in benchmark(rig):
                print(*row, sep=" | ", flush=True)
                table.add_row(*row)
            rig.tabs.close_all()
    Console(width=120).print(table)


if __name__ == "__main__":
    main()
