"""Buttons, links, tabs, menus and trees."""

import re

from bench.miniwob.solvers.table import SUBMIT, ordinal, quoted, solves
from bench.tools import StuckError, Tools, click, find, find_all, step


@solves("click-test")
def only_button(tools: Tools, sentence: str) -> None:
    tools.act(click(role="button"))


@solves("click-test-2 click-test-transfer click-button-sequence")
def buttons_in_order(tools: Tools, sentence: str) -> None:
    tools.act(*map(click, find_all(r"button ([A-Z]+)", sentence)))


@solves("click-button click-link unicode-test")
def named(tools: Tools, sentence: str) -> None:
    tools.act(click(quoted(sentence)[0], nth=0))


@solves("click-dialog click-dialog-2")
def dialog(tools: Tools, sentence: str) -> None:
    name = quoted(sentence)[0]
    tools.act(click(role="button", name="Close" if name == "x" else name))


@solves("focus-text focus-text-2")
def focus(tools: Tools, sentence: str) -> None:
    tools.act(click(role="textbox", nth=ordinal(sentence) if "input" in sentence else 0))


@solves("click-tab")
def tab(tools: Tools, sentence: str) -> None:
    tools.act(click(*find(r"(Tab #\d)", sentence)))


@solves("click-collapsible click-collapsible-nodelay")
def section(tools: Tools, sentence: str) -> None:
    tools.act(click(*find(r"tab (Section #\d+)", tools.view)), click(role="button", name="Submit"))


@solves("click-tab-2 click-tab-2-easy click-tab-2-medium click-tab-2-hard")
@solves("click-collapsible-2 click-collapsible-2-nodelay")
def link_in_a_panel(tools: Tools, sentence: str) -> None:
    link = rf"^(e\d+) clickable {re.escape(quoted(sentence)[0])}(?: \((?:in|nth): .*)?$"
    view = tools.view
    closed = find_all(r"^(e\d+) tab .*collapsed", view)
    while closed and not find_all(link, view):
        view = tools.act(click(ref=closed.pop(0)))
    # In one of these tasks, opening the right tab is all there is to do.
    if found := find_all(link, view):
        tools.act(click(ref=found[0]))


@solves("click-menu")
def nested_menu(tools: Tools, sentence: str) -> None:
    *path, last = sentence.removeprefix("Select ").split(">")
    tools.act(*[step("hover", text=name) for name in path], click(last))


@solves("navigate-tree")
def tree(tools: Tools, sentence: str) -> None:
    wanted = rf"^(e\d+) clickable {quoted(sentence)[0]}\b"
    for _ in range(10):
        if found := find_all(wanted, tools.view):
            tools.act(click(ref=found[0]))
            return
        tools.act(click(ref=find(r"^(e\d+) clickable .*[Ee]xpandable", tools.view)[0]))
        tools.observe()
    raise StuckError("the tree does not end")


@solves("click-pie click-pie-nodelay")
def pie_menu(tools: Tools, sentence: str) -> None:
    tools.act(click("+"), click(quoted(sentence)[0]))


@solves("buy-ticket")
def ticket(tools: Tools, sentence: str) -> None:
    offers = find_all(r"(\d+)h (\d+)m\n(e\d+) button Book for \$(\d+)", tools.view)
    by_time = "duration" in sentence
    ranked = sorted((int(h) * 60 + int(m) if by_time else int(p), ref) for h, m, ref, p in offers)
    tools.act(click(ref=ranked[0 if re.search("cheapest|shortest", sentence) else -1][1]))


@solves("odd-or-even")
def parity(tools: Tools, sentence: str) -> None:
    rows = find_all(r"^> (-?\d+)\n(e\d+) button Odd.*\n(e\d+) button Even", tools.view)
    tools.act(*[click(ref=odd if int(number) % 2 else even) for number, odd, even in rows], SUBMIT)


@solves("find-greatest")
def cards(tools: Tools, sentence: str) -> None:
    refs = find_all(r"^(e\d+) clickable", tools.view)
    values = {
        ref: int(find(rf"{ref} clickable (\d+)", tools.act(click(ref=ref)))[0]) for ref in refs
    }
    tools.act(click(ref=max(refs, key=values.__getitem__)), SUBMIT)


@solves("generate-number")
def generate(tools: Tools, sentence: str) -> None:
    def fits(number: int) -> bool:
        if bound := find_all(r"than (\d+)", sentence):
            return number < int(bound[0]) if "less" in sentence else number > int(bound[0])
        return number % 2 == ("odd" in sentence)

    for _ in range(60):
        if any(fits(int(shown)) for shown in find_all(r"> (\d+)$", tools.act(click("Generate")))):
            break
    tools.act(SUBMIT)
