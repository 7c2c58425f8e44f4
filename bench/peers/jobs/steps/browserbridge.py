"""BrowserBridge's steps. `query` narrows a closing view, as a peer's search narrows its look."""

from bench.apps.adminer.steps import CODE
from bench.apps.gitea.jobs import REPORT
from bench.apps.roundcube.jobs import NOTE
from bench.apps.roundcube.steps import SUBJECT
from bench.apps.tab import WHOLE, loaded, press, read
from bench.apps.views import rows_in
from bench.peers.jobs.browserbridge import BrowserBridge
from bench.tools import click, fill, fill_in, find, find_all, select, step

# Enough for the page's answer, since every other line is cut before a message is.
BRIEF = 150
# Streamlit fetches the code of each widget after it has drawn the page.
WIDGETS = step("wait", timeoutMs=3000)


def new_issue(tab: BrowserBridge) -> None:
    tab.open(query="New Issue")
    tab.act(click("New Issue"), query="field, Create Issue")
    tab.act(
        fill_in({"Title": "Refunds round wrongly", "Leave a comment": REPORT}),
        select("bug", "urgent", text="Labels"),
        select("v1.1", text="Milestone"),
        select("auditor", text="Assignees"),
        click("Create Issue"),
        query="Refunds",
    )


def read_file(tab: BrowserBridge) -> list[str]:
    tab.open(query="service.yml")
    return find_all(
        r"^\d+ (.*)$", tab.act(click("service.yml"), read(role="table"), maxTokens=BRIEF)
    )


def refused_repository(tab: BrowserBridge) -> None:
    tab.open(query="textbox Repository")
    tab.act(fill("billing", label="Repository Name"), press("Enter"), maxTokens=BRIEF)


def new_milestone_ja(tab: BrowserBridge) -> None:
    tab.open(query="マイルストーン")
    tab.act(click("新しいマイルストーン"), query="field")
    tab.act(
        fill_in({"タイトル": "春の公開", "期日 (オプション)": "2031-05-04"}),
        press("Enter"),
        query="春の公開",
    )


def _write(tab: BrowserBridge, to: str, subject: str, text: str) -> None:
    tab.open(query="Compose")
    tab.act(click("Compose"), query="To, textbox, Send")
    body = tab.refs(r"\b(e\d+) textbox")[-1]
    tab.act(fill_in({"To": to, "Subject": subject, body: text}), click("Send"), maxTokens=BRIEF)


def send_mail(tab: BrowserBridge) -> None:
    _write(tab, "sales@example.test", "Shipping", NOTE)


def find_attachments(tab: BrowserBridge) -> list[str]:
    return find_all(rf"({SUBJECT}).*With attachment", tab.open(query="attachment"))


def refused_recipient(tab: BrowserBridge) -> None:
    _write(tab, "nobody@example.test", "Hello", "Are you there?")


def reply_ja(tab: BrowserBridge) -> None:
    tab.open(query="Invoice 105, 返信")
    tab.act(click("Invoice 105"), click("返信"), query="textbox, 送信")
    tab.act(
        fill("承知しました。", ref=tab.refs(r"\b(e\d+) textbox")[-1]),
        click("送信"),
        maxTokens=BRIEF,
    )


def send_claim(tab: BrowserBridge) -> None:
    tab.open(loaded("claim"), WIDGETS, query="field, claim")
    claim = {
        "Purpose": "Train to Köln",
        "Amount": 184.5,
        "Day": "2031-05-04",
        "USD": True,
        "I have a receipt": True,
    }
    tab.act(fill_in(claim), click("Send claim"))


def filter_revenue(tab: BrowserBridge) -> str:
    tab.open(loaded("revenue"), WIDGETS, query="field, minimum")
    page = tab.act(
        select("South", label="Region"),
        select("Bolt", "Gear", label="Products"),
        fill(200, label="Minimum amount"),
        step("wait"),
        query="Revenue",
    )
    return find(r"Revenue\W+(\d+)", page)[0]


def refused_claim(tab: BrowserBridge) -> None:
    tab.open(loaded("claim"), WIDGETS, query="field, claim")
    tab.act(fill_in({"Purpose": "Dinner", "Amount": 300}), click("Send claim"))


def list_pages(tab: BrowserBridge) -> list[str]:
    tab.open(query="Next")
    return find_all(r"^.*?(Notice \d+)", tab.act(read(all=True, next="Next"), maxTokens=WHOLE))


def refused_slug(tab: BrowserBridge) -> None:
    tab.open(query="tab")
    tab.act(click("Promote"), query="slug")
    tab.act(fill("notice-101", label="Slug"), press("Enter"), maxTokens=BRIEF)


def unpublish_two_de(tab: BrowserBridge) -> None:
    tab.open(query="checkbox Notice 158, checkbox Notice 160")
    ticks = [step("check", role="checkbox", within=f"Notice {n}", checked=True) for n in (158, 160)]
    tab.act(*ticks, query="Veröffentlichung")
    tab.act(click("Veröffentlichung aufheben"), query="Veröffentlichung")
    tab.act(click("Ja, Veröffentlichung zurückziehen"), maxTokens=BRIEF)


def edit_row(tab: BrowserBridge) -> None:
    tab.open(query="K-1042")
    tab.act(click("edit", within="K-1042"), query="credit, Save, textbox")
    tab.act(fill_in({"city": "Graz", "credit": 75}), click("Save"), maxTokens=BRIEF)


def read_all_pages(tab: BrowserBridge) -> list[list[str]]:
    tab.open(query="more")
    return rows_in(tab.act(read(all=True, next="Load more data"), maxTokens=WHOLE), CODE)


def refused_duplicate(tab: BrowserBridge) -> None:
    tab.open(query="New")
    tab.act(click("New item"), query="textbox, Save")
    tab.act(
        fill_in({"code": "K-1001", "city": "Graz", "credit": 10}), click("Save"), maxTokens=BRIEF
    )


def add_row_ja(tab: BrowserBridge) -> None:
    tab.open(query="作成")
    tab.act(click("項目の作成"), query="textbox, 保存")
    tab.act(fill_in({"code": "K-2000", "city": "京都", "credit": 10}), click("保存"))
