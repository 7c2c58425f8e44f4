"""How an agent does the jobs in Wagtail."""

from bench.apps.tab import WHOLE, Tab, press, read, upload
from bench.apps.wagtail.jobs import HANDBOOK, NEWS
from bench.tools import click, fill, fill_in, find_all, select, step

PUBLISH = [click("More actions"), click("Publish")]


def publish_article(tab: Tab) -> None:
    tab.open(click("Add child page"), click("Article"))
    tab.act(
        fill_in({"Title": "New office", "End date": "2031-05-04"}),
        fill(NEWS, label="Body", format="markdown"),
        *PUBLISH,
    )


def read_rich_text(tab: Tab) -> list[str]:
    return find_all(r"^.+$", tab.open(read(label="Body")))


def embolden_passage(tab: Tab) -> None:
    tab.open()
    tab.act(select("every receipt", label="Body"), press("Control+b"), *PUBLISH)


def list_pages(tab: Tab) -> list[str]:
    rows = tab.open(read(all=True, next="Next"), maxTokens=WHOLE)
    return find_all(r"^.*?(Notice \d+)", rows)


def refused_slug(tab: Tab) -> None:
    tab.open()
    tab.act(click("Promote"), fill("notice-101", label="Slug"), *PUBLISH)


def unpublish_two_de(tab: Tab) -> None:
    tab.open()
    ticks = [step("check", role="checkbox", within=f"Notice {n}", checked=True) for n in (158, 160)]
    tab.act(*ticks, click("Veröffentlichung aufheben"))
    tab.act(click("Ja, Veröffentlichung zurückziehen"))


def upload_document_ja(tab: Tab) -> None:
    tab.open(click("ドキュメントを追加", nth=0))
    tab.act(upload("handbook.txt", "text/plain", HANDBOOK, text="もしくはファイルを参照"))
