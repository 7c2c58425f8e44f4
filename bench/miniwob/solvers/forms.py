"""Fields, and text that has to be read to fill them."""

import operator
import re
from datetime import datetime

from bench.miniwob.solvers.table import SUBMIT, ordinal, quoted, solves
from bench.tools import StuckError, Tools, click, fill, fill_in, find, find_all, select, step

OPERATORS = {"+": operator.add, "-": operator.sub, "x": operator.mul}


def answer(tools: Tools, value: object, nth: int = 0) -> None:
    tools.act(fill(value, role="textbox", nth=nth), SUBMIT)


@solves("enter-text enter-text-dynamic enter-text-2")
def text(tools: Tools, sentence: str) -> None:
    value = quoted(sentence)[0]
    cases = {"upper case": value.upper(), "lower case": value.lower()}
    answer(tools, next((cased for name, cased in cases.items() if name in sentence), value))


@solves("enter-date")
def date(tools: Tools, sentence: str) -> None:
    answer(tools, datetime.strptime(sentence.split()[1], "%m/%d/%Y").date())


@solves("enter-time")
def time(tools: Tools, sentence: str) -> None:
    answer(tools, f"{datetime.strptime(find(r'Enter (.*M) as', sentence)[0], '%I:%M %p'):%H:%M}")


@solves("enter-password")
def password(tools: Tools, sentence: str) -> None:
    tools.act(fill_in(dict.fromkeys(["Password", "Verify password"], quoted(sentence)[0])), SUBMIT)


@solves("login-user login-user-popup")
def login(tools: Tools, sentence: str) -> None:
    fields = fill_in(dict(zip(["Username", "Password"], quoted(sentence), strict=True)))
    try:
        tools.act(fields, click(role="button"))
    except StuckError:
        tools.act(click("Cancel"), fields, click(role="button"))


@solves("multi-layouts multi-orderings")
def movie_search(tools: Tools, sentence: str) -> None:
    values = find(r"for (.*) movies directed by (.*) from year (\d+)", sentence)
    button = find_all(r"^(e\d+) (?:button|clickable)", tools.view)[-1]
    kinds = ["Genre", "Director", "Year|Released"]
    labels = [find(rf"textbox (.*(?:{kind}).*)", tools.view)[0] for kind in kinds]
    fields = dict(zip(labels, values, strict=True))
    tools.act(fill_in(fields), click(ref=button))


@solves("click-checkboxes click-checkboxes-large click-checkboxes-transfer click-option")
def boxes(tools: Tools, sentence: str) -> None:
    names = find(r"Select (.*) and click", sentence)[0].split(", ")
    tools.act(*[step("check", label=n, checked=True) for n in names if n != "nothing"], SUBMIT)


@solves("choose-list click-scroll-list")
def native_list(tools: Tools, sentence: str) -> None:
    names = find(r"Select (.*) from the", sentence)[0].split(", ")
    tools.act(select(*names, role="listbox" if "scroll" in sentence else "combobox"), SUBMIT)


@solves("form-sequence-2")
def radio_and_text(tools: Tools, sentence: str) -> None:
    radio, box = map(ordinal, sentence.split(" and "))
    check = step("check", role="radio", nth=radio, checked=True)
    tools.act(check, fill(quoted(sentence)[0], role="textbox", nth=box), SUBMIT)


@solves("form-sequence-3")
def styled_list(tools: Tools, sentence: str) -> None:
    choice = find(r"Choose (.*) from", sentence)[0]
    tools.act(select(choice, role="combobox"), click(quoted(sentence)[0]))


@solves("copy-paste copy-paste-2")
def copy(tools: Tools, sentence: str) -> None:
    sources = find_all(r"^(e\d+) textbox .* = ", tools.view)
    source = sources[ordinal(sentence) if re.search(r"\d", sentence) else 0]
    tools.act(fill(tools.act(step("read", ref=source)), label="answer-input"), SUBMIT)


@solves("scroll-text")
def word_of_a_field(tools: Tools, sentence: str) -> None:
    words = tools.act(step("read", role="textbox", nth=0)).split()
    answer(tools, words[-1 if "last" in sentence else 0].strip("."), 1)


@solves("scroll-text-2")
def scroll(tools: Tools, sentence: str) -> None:
    tools.act(step("scroll", role="textbox", direction=find("(top|bottom)", sentence)[0]), SUBMIT)


@solves("sign-agreement")
def agreement(tools: Tools, sentence: str) -> None:
    if not quoted(sentence):
        tools.act(click("Cancel"))
        return
    name, button = quoted(sentence)
    to_end = step("scroll", role="textbox", nth=0, direction="bottom")
    tools.act(to_end, fill(name, label="Name"), click(button))


def passages(tools: Tools) -> list[str]:
    """Those after the sentence."""
    return find_all(r"^> (.*)", tools.view)[1:]


@solves("find-word")
def word(tools: Tools, sentence: str) -> None:
    # A short paragraph is printed once, as the name of the field below it.
    paragraph = [*passages(tools), *find_all(r"^e\d+ textbox (.*)", tools.view)][0]
    answer(tools, paragraph.split()[ordinal(sentence)].strip(".,"))


@solves("text-transform")
def distorted(tools: Tools, sentence: str) -> None:
    answer(tools, passages(tools)[0])


@solves("simple-arithmetic")
def arithmetic(tools: Tools, sentence: str) -> None:
    left, sign, right, _ = passages(tools)[0].split()
    answer(tools, OPERATORS[sign](int(left), int(right)))


@solves("simple-algebra")
def algebra(tools: Tools, sentence: str) -> None:
    left, sign, right, _, result = passages(tools)[0].split()
    for x in range(-200, 200):
        if OPERATORS[sign](*(x if t == "x" else int(t) for t in [left, right])) == int(result):
            answer(tools, x)
            return


@solves("read-table read-table-2")
def table(tools: Tools, sentence: str) -> None:
    view = tools.view
    cells = dict(find_all(r"^> (.*) \| (.*)", view))
    if labels := find_all(r"textbox (.*):$", view):
        tools.act(fill_in({label: cells[label] for label in labels}), SUBMIT)
    else:
        answer(tools, cells[find(r"value of (.*) into", sentence)[0]])


@solves("guess-number")
def guess(tools: Tools, sentence: str) -> None:
    low, high = 0, 9
    while low <= high:
        middle = (low + high) // 2
        feedback = tools.act(fill(middle, role="spinbutton"), SUBMIT).partition("removed:")[0]
        if "higher" in feedback:
            low = middle + 1
        elif "lower" in feedback:
            high = middle - 1
        else:
            return
