"""Small applications: the inbox, flights, feeds, a shop, searches and a terminal."""

import re

from bench.miniwob.solvers.table import SUBMIT, ordinal, quoted, solves
from bench.miniwob.solvers.widgets import pick_date
from bench.tools import StuckError, Tools, click, fill, find, find_all, step


@solves("email-inbox email-inbox-noscroll email-inbox-star-reply email-inbox-reply")
@solves("email-inbox-delete email-inbox-forward email-inbox-important")
def inbox(tools: Tools, sentence: str) -> None:
    (sender,) = find(r"email by (\S+)", sentence)
    if "reply" in sentence:
        text = fill(quoted(sentence)[0], role="textbox")
        tools.act(click(sender), click("Reply"), text, click("send"))
    elif "forward" in sentence:
        to = fill(find(r"to (\S+)\.$", sentence)[0], label="to")
        tools.act(click(sender), click("Forward"), to, click("send"))
    else:
        tools.act(click("delete" if "delete" in sentence else "star", within=sender))


@solves("book-flight book-flight-nodelay")
def flight(tools: Tools, sentence: str) -> None:
    origin, destination = find(r"from: (.*) to: (.*) on", sentence)
    for label, place in [("From", origin), ("To", destination)]:
        words = f"({place})" if place.isupper() else place
        offered = tools.act(step("type", label=label, value=words))
        tools.act(click(ref=find(rf"^(e\d+) (?!textbox)\w+ .*{re.escape(words)}", offered)[0]))
    tools.act(*pick_date(tools, "Departure Date", sentence), click("Search"))
    view = tools.observe(maxTokens=2000)
    offers = find_all(r"(\d+)h (\d+)m\n(e\d+) button Book flight for \$(\d+)", view)
    by_time = "shortest" in sentence
    ranked = sorted((int(h) * 60 + int(m) if by_time else int(p), ref) for h, m, ref, p in offers)
    if not ranked:
        raise StuckError("no flights are on show")
    tools.act(click(ref=ranked[0][1]))


@solves("social-media")
def one_post(tools: Tools, sentence: str) -> None:
    (user,), (action,) = find(r"(@\w+)", sentence), quoted(sentence)
    if action in ["Reply", "Retweet", "Like"]:
        tools.act(click(action, within=user))
        return
    menu = tools.act(click("more", within=user))
    tools.act(click(ref=find(rf"^(e\d+) clickable {action}[^|\n]*$", menu)[0]))


@solves("social-media-all social-media-some")
def many_posts(tools: Tools, sentence: str) -> None:
    amount, user = find(r"on (\w+) posts? by (@\w+)", sentence)
    button = rf"^> .*{user}\b.*\n(?:e.*\n)*?(e\d+) clickable {quoted(sentence)[0].lower()}"
    refs = find_all(button, tools.observe(query=user, maxTokens=2000))
    tools.act(*[click(ref=ref) for ref in refs[: None if amount == "all" else int(amount)]], SUBMIT)


@solves("order-food")
def food(tools: Tools, sentence: str) -> None:
    if "each item" in sentence:
        dishes = sentence.split(": ")[1].split(", ")
        adds = [click("+", within=dish.strip()) for dish in dishes]
    else:
        amount, kind = find(r"(\d+) items that (?:are|contain|have) ([\w-]+)", sentence)
        adds = [click("+", within=kind, nth=0)] * int(amount)
    tools.act(*adds, click("Order!"))


@solves("phone-book")
def contact(tools: Tools, sentence: str) -> None:
    name, detail = find(r"Find (\S+) .* their (\w+)", sentence)
    for _ in range(10):
        if f"h2 {name}\n" in tools.view:
            break
        tools.act(click(">"))
        tools.observe()
    tools.act(click(ref=find(rf"^> {detail.title()}:.*\n(e\d+)", tools.view)[0]))


@solves("search-engine")
def search(tools: Tools, sentence: str) -> None:
    page, place = divmod(ordinal(sentence), 3)
    turn = [click(str(page + 1))] if page else []
    query = fill(quoted(sentence)[0], role="textbox")
    tools.act(query, click("Search"), *turn, click(role="link", nth=place))


@solves("terminal")
def terminal(tools: Tools, sentence: str) -> None:
    def run(command: str) -> str:
        typing = step("type", role="textbox", value=command)
        return tools.act(typing, step("press", key="Enter"), step("read"))

    files = find(r"user\$ ?ls\s+(.*)", run("ls"))[0].replace("\\", "").split()
    ending = re.search(r"extension (\.\S+)", sentence)
    run("rm " + next((f for f in files if (f.endswith(ending[1]) if ending else "." not in f)), ""))
