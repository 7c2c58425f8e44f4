"""How an agent does the jobs in Gitea."""

import re

from bench.apps.gitea.jobs import RATES, REPORT
from bench.apps.tab import WHOLE, Tab, read, type_in, upload
from bench.apps.texts import NEW_FEE, OLD_FEE, SETTINGS
from bench.tools import click, fill, fill_in, find_all, select, step

EDITOR = "Editor content"


def edit_long_file(tab: Tab) -> str:
    text = tab.open(read(label=EDITOR), maxTokens=WHOLE)
    tab.act(type_in(NEW_FEE, label=EDITOR, replace=OLD_FEE), click("Commit Changes"))
    return text


def create_file(tab: Tab) -> None:
    tab.open(click("Add File"), click("New File"))
    tab.act(fill_in({"Name your file…": "service.yml", EDITOR: SETTINGS}), click("Commit Changes"))


def read_file(tab: Tab) -> list[str]:
    return find_all(r"^\d+ (.*)$", tab.open(click("service.yml"), read()))


def read_diff(tab: Tab) -> list[tuple[int, str, str]]:
    lines = find_all(r"^ *(\d+) +([+-]) (.*)$", tab.open(read()))
    return [(int(number), sign, text) for number, sign, text in lines]


def list_issues(tab: Tab) -> list[str]:
    rows = tab.open(read(all=True, next="Next"), maxTokens=WHOLE)
    return re.findall(r"Refund fails for account \d+", rows)


def new_issue(tab: Tab) -> None:
    tab.open(click("New Issue"))
    tab.act(
        fill_in({"Title": "Refunds round wrongly", "Leave a comment": REPORT}),
        select("bug", "urgent", text="Labels"),
        select("v1.1", text="Milestone"),
        select("auditor", text="Assignees"),
        click("Create Issue"),
    )


def close_two_issues(tab: Tab) -> None:
    tab.open()
    tab.act(
        step("check", role="checkbox", within="account 1007", checked=True),
        step("check", role="checkbox", within="account 1021", checked=True),
        click("Close"),
    )


def attach_file(tab: Tab) -> None:
    tab.open()
    tab.act(
        fill("The rates are attached.", label="Leave a comment"),
        upload("rates.csv", "text/csv", RATES, text="Drop files or click here to upload."),
        click("Comment"),
    )


def merge_pull_request(tab: Tab) -> None:
    tab.open(click("Retry more often"))
    tab.act(click("Create merge commit"))
    tab.act(click("Create merge commit"))


def refused_repository(tab: Tab) -> None:
    tab.open()
    tab.act(fill("billing", label="Repository Name"), click("Create Repository"))


def comment_and_close_de(tab: Tab) -> None:
    tab.open()
    tab.act(
        fill("Gelöst, schöne Grüße.", label="Kommentieren..."),
        click("Kommentieren und schließen"),
    )


def refused_file_name_de(tab: Tab) -> None:
    tab.open()
    tab.act(
        fill_in({"Dateinamen eingeben…": "README.md", EDITOR: "Neu"}), click("Änderungen committen")
    )


def edit_file_ja(tab: Tab) -> None:
    tab.open(click("ファイルを編集"))
    tab.act(type_in("retries: 5", label=EDITOR, replace="retries: 3"), click("変更をコミット"))


def new_milestone_ja(tab: Tab) -> None:
    tab.open(click("新しいマイルストーン"))
    tab.act(
        fill_in({"タイトル": "春の公開", "期日 (オプション)": "2031-05-04"}),
        click("マイルストーンを作成"),
    )
