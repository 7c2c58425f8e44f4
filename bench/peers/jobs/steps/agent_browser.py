"""agent-browser's steps. It cannot search for a control, and its cheapest look is plain text."""

import re

from bench.apps.gitea.jobs import REPORT
from bench.apps.roundcube.jobs import NOTE
from bench.apps.roundcube.steps import SUBJECT
from bench.apps.streamlit.jobs import REVENUE
from bench.peers.jobs.agent_browser import (
    AgentBrowser,
    BatchingAgentBrowser,
    choose,
    click_in_row,
    click_role,
    click_text,
    controls,
    document,
    fill,
    fill_label,
    fill_role,
    on,
    passages,
    press,
    text_of,
    title,
    wait,
)
from bench.tools import find, find_all

MAIN = "[role=main]"
CLAIM_FORM = [wait(label) for label in ["Purpose", "Amount", "2031", "USD", "I have a receipt"]]
STATUS = text_of("[role=status]")
ALERT = text_of("[role=alert]")


def new_issue(page: AgentBrowser) -> None:
    page.open(text_of(MAIN))
    page.run(click_text("New Issue"), wait("Create Issue"), controls(MAIN))
    labels, milestone, assignees = (
        on("click", page.refs(rf"ref=(\w+)\]: {name}$")[0])
        for name in ["Labels", "Milestone", "Assignees"]
    )
    page.run(
        *[labels, wait(500), choose("bug"), choose("urgent"), labels],
        fill(page.ref('textbox "Title'), "Refunds round wrongly"),
        fill(page.ref('textbox "Leave'), REPORT),
        *[wait(500), milestone, wait(500), choose("v1.1", "link")],
        *[wait(500), assignees, wait(500), choose("auditor", "link")],
        *[page.click('button "Create Issue'), wait("opened"), title()],
    )


def read_file(page: AgentBrowser) -> list[str]:
    page.open(text_of(MAIN))
    lines = page.run(click_role("link", "service.yml"), wait("retries"), text_of("table"))
    return find_all(r"^\t?(.*\S)$", lines)


def refused_repository(page: AgentBrowser) -> None:
    page.open(text_of("form"))
    name = fill_label("Repository Name", "billing")
    page.run(name, press("Enter"), wait("already"), text_of(MAIN))


def new_milestone_ja(page: AgentBrowser) -> None:
    page.open(text_of(MAIN))
    page.run(click_text("新しいマイルストーン"), wait("タイトル"), text_of(MAIN))
    page.run(
        fill_label("タイトル", "春の公開"),
        # Only single keys reach a date field.
        *map(press, ["Tab", *"05042031", "Enter"]),
        wait("春の公開"),
        text_of(MAIN),
    )


def _write(page: AgentBrowser, to: str, subject: str, text: str, outcome: str) -> None:
    page.open(text_of("[role=navigation]"))
    page.run(click_text("Compose"), wait("Subject"), wait(500), controls(MAIN))
    subject_field, body = page.all("textbox")
    page.run(
        fill(page.all("combobox")[-1], to),
        fill(subject_field, subject),
        fill(body, text),
        page.click('button ".?Send'),
        wait(outcome),
        ALERT,
    )


def send_mail(page: AgentBrowser) -> None:
    _write(page, "sales@example.test", "Shipping", NOTE, "sent successfully")


def find_attachments(page: AgentBrowser) -> list[str]:
    # It shows the paperclip as a character of an icon font, which we trust a model to guess.
    rows = page.open(wait("Order 202"), controls())
    return re.findall(rf'link "({SUBJECT})".*\n.*cell ".*\uf0c6', rows)


def refused_recipient(page: AgentBrowser) -> None:
    _write(page, "nobody@example.test", "Hello", "Are you there?", "No such user")


def reply_ja(page: AgentBrowser) -> None:
    page.open(wait("Invoice 105"), text_of("body"))
    reply = [click_text("Invoice 105"), wait(1000), click_text("返信")]
    page.run(*reply, wait("件名"), wait(500), controls(MAIN))
    body = fill(page.all("textbox")[-1], "承知しました。")
    page.run(body, page.click('button ".?送信'), wait("送信しました"), ALERT)


def send_claim(page: AgentBrowser) -> None:
    page.open(*CLAIM_FORM, controls("main"))
    page.run(
        page.click('LabelText "USD'),
        page.click('LabelText "I have'),
        fill(page.ref('spinbutton "month'), "05"),
        fill(page.ref('spinbutton "day'), "04"),
        fill(page.ref("spinbutton"), "184.5"),
        fill(page.ref("textbox"), "Train to Köln"),
        press("Enter"),
        wait("Saved"),
        text_of("main"),
    )


def filter_revenue(page: AgentBrowser) -> str:
    page.open(wait("Revenue"), wait("Products"), wait("Minimum amount"), text_of("body"))
    shown = page.run(
        # Any fill puts the slider in the middle, at 250.
        *[fill_role("slider", "Minimum amount", "200"), press("PageDown")],
        *[fill_label("Region", "South"), wait(500), press("Enter")],
        *[fill_label("Products", "Bolt"), wait(500), press("Enter")],
        *[fill_label("Products", "Gear"), wait(500), press("Enter")],
        wait(REVENUE),
        text_of("main"),
    )
    return find(r"Revenue\W+(\d+)", shown)[0]


def refused_claim(page: AgentBrowser) -> None:
    page.open(*CLAIM_FORM, text_of("main"))
    claim = [fill_label("Purpose", "Dinner"), fill_label("Amount", "300")]
    page.run(*claim, press("Enter"), wait("needs a receipt"), text_of("main"))


def list_pages(page: AgentBrowser) -> list[str]:
    first = page.open(passages("Notice"))
    second = page.run(click_role("link", "Next"), wait("Notice 160"), passages("Notice"))
    return re.findall(r"Notice \d+", first + second)


def refused_slug(page: AgentBrowser) -> None:
    promote = [click_role("tab", "Promote"), wait("Slug")]
    send = [fill_label("Slug", "notice-101"), press("Enter"), wait("could not"), STATUS]
    if isinstance(page, BatchingAgentBrowser):
        page.open(wait("Promote"), document())
        page.run(*promote, *send)
    else:
        page.open(wait("Promote"), text_of("main"))
        page.run(*promote, text_of("main"))
        page.run(*send)


def unpublish_two_de(page: AgentBrowser) -> None:
    ticks = [click_in_row(f"Notice {n}", "input") for n in (158, 160)]
    ticks += [wait("2 Seiten"), wait(500)]
    unpublish = [click_text("Veröffentlichung aufheben"), wait("Ja, "), text_of("main")]
    if isinstance(page, BatchingAgentBrowser):
        page.open(wait("Notice 158"), document())
        page.run(*ticks, *unpublish)
    else:
        page.open(wait("Notice 158"), passages("Notice"))
        page.run(*ticks, passages("Veröffentlichung"))
        page.run(*unpublish)
    page.run(click_text("Ja, Veröffentlichung zurückziehen"), wait("zurückgezogen"), STATUS)


def edit_row(page: AgentBrowser) -> None:
    page.open(text_of("table"))
    page.run(click_in_row("K-1042", "a"), wait("Edit: "), controls("form"))
    city, credit = page.all("(?:textbox|spinbutton)")[-2:]
    page.run(
        fill(city, "Graz"), fill(credit, "75"), press("Enter"), wait("updated"), text_of("body")
    )


def read_all_pages(page: AgentBrowser) -> list[list[str]]:
    page.open(text_of("body"))
    page.run(
        *[click_role("link", "2", is_exact=True), wait("K-1100"), text_of("table")],
        *[click_role("link", "3", is_exact=True), wait("K-1130"), text_of("table")],
    )
    return [list(row) for row in find_all(r"(K-\d+)\t(.*)\t(\d+)$", "\n".join(page.shown))]


def _insert(page: AgentBrowser, link: str, outcome: str, *values: str) -> None:
    page.open(text_of("body"))
    page.run(click_text(link), wait(1000), controls("form"))
    page.run(
        *map(fill, page.all("textbox"), values), press("Enter"), wait(outcome), text_of("body")
    )


def refused_duplicate(page: AgentBrowser) -> None:
    _insert(page, "New item", "UNIQUE", "K-1001", "Graz", "10")


def add_row_ja(page: AgentBrowser) -> None:
    _insert(page, "項目の作成", "挿入しました", "K-2000", "京都", "10")
