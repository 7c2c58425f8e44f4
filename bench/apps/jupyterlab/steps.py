"""How an agent does the jobs in JupyterLab."""

from bench.apps.jupyterlab.jobs import LOOP, SALES
from bench.apps.tab import WHOLE, Tab, loaded, press, read, type_in, upload
from bench.apps.texts import NEW_FEE, NEW_FUNCTION, OLD_FEE
from bench.tools import click, fill, find, step

SAVE = press("Control+s")


def edit_long_file(tab: Tab) -> str:
    text = tab.open(loaded("def fee_1"), read(role="textbox"), maxTokens=WHOLE)
    tab.act(type_in(NEW_FEE, role="textbox", replace=OLD_FEE), SAVE)
    return text


def append_to_file(tab: Tab) -> None:
    tab.open(loaded("def fee_1"))
    tab.act(type_in(NEW_FUNCTION, role="textbox"), SAVE)


def write_and_run_cell(tab: Tab) -> str:
    tab.open(loaded("Idle"))
    shown = tab.act(
        fill(LOOP, role="textbox"), press("Shift+Enter"), step("wait", text="[1]"), SAVE
    )
    return find(r"^> (\d+)$", shown)[0]


def edit_far_cell(tab: Tab) -> None:
    tab.open(loaded("rate_1 = 1"))
    tab.act(
        step("scroll", text="rate_70 = 70"),
        type_in("= 7.5", role="textbox", within="rate_70", replace="= 70"),
        SAVE,
    )


def delete_range(tab: Tab) -> None:
    tab.open(loaded("draft-1.txt"))
    tab.act(click("draft-2.txt"), click("draft-5.txt", modifiers=["Shift"]), press("Delete"))
    tab.act(click(role="button", name="Delete"))


def upload_file(tab: Tab) -> None:
    tab.open(loaded("Upload Files"))
    # The app may ask whether to show its news, and whether to replace a file of that name.
    tab.act(
        click("No", optional=True),
        upload("sales.csv", "text/csv", SALES, text="Upload Files"),
        click("Overwrite", optional=True),
    )


def refused_name(tab: Tab) -> None:
    tab.open(loaded("notes.txt"), step("right_click", text="notes.txt"))
    tab.act(click("Rename"), fill("a:b.txt", role="textbox"), press("Enter"))


def rename_file_de(tab: Tab) -> None:
    tab.open(loaded("notes.txt"), step("right_click", text="notes.txt"))
    tab.act(click("Umbenennen"), fill("Übersicht.txt", role="textbox"), press("Enter"))


def edit_file_ja(tab: Tab) -> None:
    tab.open(loaded("retries"))
    tab.act(type_in("retries: 5", role="textbox", replace="retries: 3"), click("ファイル"))
    tab.act(click("すべて保存"))
