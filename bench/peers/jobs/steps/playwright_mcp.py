"""Playwright MCP's steps. Its results name the page, so a title can confirm a change."""

import re

from bench.apps.gitea.jobs import REPORT
from bench.apps.roundcube.jobs import NOTE
from bench.apps.roundcube.steps import SUBJECT
from bench.apps.streamlit.jobs import REVENUE
from bench.peers.jobs.playwright_mcp import Playwright
from bench.tools import find, find_all


def _follow(page: Playwright, role: str, name: str) -> str:
    page.find(f'{role} "{name}', maxResults=1)
    return page.click(page.ref(f'{role} "{name}'))


def _with_text(page: Playwright, text: str) -> str:
    return page.refs(rf"\[ref=(\w+)\][^:\n]*: {text}$")[0]


def new_issue(page: Playwright) -> None:
    page.open()
    _follow(page, "link", "New Issue")
    page.find("textbox|Labels|Milestone$|Assignees$")
    page.click(_with_text(page, "Labels"))
    page.choose("bug")
    page.choose("urgent")
    page.click(_with_text(page, "Labels"))
    title, body = page.all("textbox")
    page.fill({title: "Refunds round wrongly", body: REPORT})
    for name, option in [("Milestone", "v1.1"), ("Assignees", "auditor")]:
        page.click(_with_text(page, name))
        page.choose(option)
    page.click(page.ref('button "Create Issue'))


def read_file(page: Playwright) -> list[str]:
    page.open()
    _follow(page, "link", "service.yml")
    return find_all(r'code .*?: "?(.*?)"?$', page.snapshot("table"))


def refused_repository(page: Playwright) -> None:
    page.open()
    page.find("textbox", maxResults=1)
    page.type(page.ref('textbox "Repository Name'), "billing", submit=True)
    page.wait("already used")
    page.find("repository name", maxResults=1)


def new_milestone_ja(page: Playwright) -> None:
    page.open()
    page.find("milestones/new")
    page.click(page.ref('link "新しいマイルストーン'))
    page.find("textbox", maxResults=2)
    page.type(page.ref('textbox "タイトル'), "春の公開")
    page.type(page.ref('textbox "期日'), "2031-05-04", submit=True)
    page.wait("作成しました")
    page.find("春の公開", maxResults=1)


def _write(page: Playwright, to: str, subject: str, text: str) -> None:
    page.open()
    page.wait("Compose")
    page.find("Compose", maxResults=1)
    page.click(page.ref('button ".*Compose'))
    page.find("textbox|combobox .To|Send")
    subject_field, body = page.all("textbox")
    page.fill({page.all("combobox")[-1]: to, subject_field: subject, body: text})
    page.click(page.ref('button ".?Send'))


def send_mail(page: Playwright) -> None:
    _write(page, "sales@example.test", "Shipping", NOTE)
    page.wait("sent successfully")
    page.find("alert")


def find_attachments(page: Playwright) -> list[str]:
    page.open()
    page.wait("Order 202")
    matches = page.find("attachment").split("----")
    rows = "|".join(find(r"row \[ref=(\w+)", match)[0] for match in matches)
    return re.findall(rf'cell ".*({SUBJECT})"', page.find(rf"row \[ref=({rows})\]"))


def refused_recipient(page: Playwright) -> None:
    _write(page, "nobody@example.test", "Hello", "Are you there?")
    page.wait("No such user")
    page.find("alert")


def reply_ja(page: Playwright) -> None:
    page.open()
    page.wait("Invoice 105")
    page.find('link "Invoice 105|menuitem ". 返信')
    page.click(page.ref('link "Invoice 105'))
    page.click(page.ref('menuitem ". 返信'))
    page.find('textbox|送信"')
    page.type(page.all("textbox")[-1], "承知しました。")
    page.click(page.ref('button ".*送信'))
    page.wait("送信しました")
    page.find("alert")


def _claim(page: Playwright) -> None:
    page.open()
    for widget in ["textbox", "spinbutton", "Choose date", "radio", "checkbox"]:
        page.wait(widget)
    page.snapshot("main")


def send_claim(page: Playwright) -> None:
    _claim(page)
    page.click(_with_text(page, "USD"))
    page.click(_with_text(page, "I have a receipt"))
    purpose, day = page.all("textbox")
    page.fill({day: "2031-05-04", page.ref("spinbutton"): "184.5"})
    page.type(purpose, "Train to Köln", submit=True)
    page.wait("Saved")
    page.find("alert|status")


def filter_revenue(page: Playwright) -> str:
    page.open()
    page.wait("Revenue")
    page.find("combobox|slider")
    page.type(page.ref('combobox "Region'), "South", submit=True)
    for product in ["Bolt", "Gear"]:
        page.type(page.ref('combobox "Products'), product, submit=True)
    # The app takes the slider's value only after a key.
    page.type(page.ref("slider"), "190")
    page.press("ArrowRight")
    page.wait(REVENUE)
    return find(r'Revenue\n.*"(\d+)"', page.find("Revenue"))[0]


def refused_claim(page: Playwright) -> None:
    page.open()
    page.wait('textbox "Purpose')
    page.wait('spinbutton "Amount')
    page.find("textbox|spinbutton", maxResults=2)
    page.type(page.ref("textbox"), "Dinner")
    page.type(page.ref("spinbutton"), "300", submit=True)
    page.wait("needs a receipt")
    page.find("alert|status")


def list_pages(page: Playwright) -> list[str]:
    page.open()
    first = page.snapshot("table >> nth=0", depth=3)
    _follow(page, "link", "Next")
    return list(
        dict.fromkeys(re.findall(r"Notice \d+", first + page.snapshot("table >> nth=0", depth=3)))
    )


def refused_slug(page: Playwright) -> None:
    page.open()
    page.find('tab "|Save')
    page.click(page.ref('tab "Promote'))
    page.find('textbox "Slug')
    page.type(page.ref('textbox "Slug'), "notice-101", submit=True)
    page.find("/error/i", maxResults=1)


def unpublish_two_de(page: Playwright) -> None:
    page.open()
    page.find('link "Notice (158|160)')
    page.fill(dict.fromkeys(page.all("checkbox"), True))
    page.find("Veröffentlichung")
    page.click(page.ref('link ".*Veröffentlichung'))
    page.find("button.*Veröffentlichung")
    page.click(page.ref('button "Ja'))
    page.find("status", maxResults=1)


def edit_row(page: Playwright) -> None:
    page.open()
    page.find("K-1042")
    page.click(page.ref('link "edit'))
    page.snapshot("table", depth=4)
    page.type(page.ref("textbox", after='"city"'), "Graz")
    page.type(page.ref("(?:textbox|spinbutton)", after='"credit"'), "75", submit=True)
    page.find("heading", maxResults=1)


def read_all_pages(page: Playwright) -> list[list[str]]:
    page.open()
    page.find("more")
    for rows in ["K-1100", "K-1130"]:
        page.click(page.ref('link "Load more'))
        page.wait(rows)
    cells = r'cell "(K-\d+)".*\n.*cell "(.*)".*\n.*cell "(.*)"'
    return [list(row) for row in re.findall(cells, page.snapshot("table", depth=3))]


def _insert(page: Playwright, link: str, *values: str) -> None:
    page.open()
    page.find(link, maxResults=1)
    page.click(page.ref(f'link "[^"]*{link}'))
    page.snapshot("table", depth=4)
    *others, last = zip(page.all("textbox"), values, strict=False)
    page.fill(dict(others))
    page.type(*last, submit=True)
    page.find("heading", maxResults=1)


def refused_duplicate(page: Playwright) -> None:
    _insert(page, "New", "K-1001", "Graz", "10")


def add_row_ja(page: Playwright) -> None:
    _insert(page, "作成", "K-2000", "京都", "10")
