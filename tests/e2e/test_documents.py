"""Workbooks, Word documents and PDF tables. tests/files/make.py wrote the files."""

import io
import re
import struct
import zipfile
from pathlib import Path

import pytest

from tests.support.downloads import downloaded
from tests.support.pdf import pdf_of, pdf_of_streams
from tests.support.site import Site
from tests.support.tabs import Tabs

FILES = Path(__file__).parents[1] / "files"


def sample(name: str) -> bytes:
    return (FILES / name).read_bytes()


def lines_of(tabs: Tabs, site: Site, content: bytes, **arguments: str) -> list[str]:
    tab, file = downloaded(tabs, site, content, "export")
    return str(tab.ok("observe", file=file, maxTokens=3000, **arguments)["view"]).splitlines()


def test_a_workbook(tabs: Tabs, site: Site) -> None:
    assert lines_of(tabs, site, sample("orders.xlsx")) == [
        "## Orders",
        "| Customer | Day | Net | Discount | Zip | Paid |",
        "|---|---|---|---|---|---|",
        "| Dvořák \\| Söhne | 2026-03-04 | 1234.5 € | 7.5% | 01067 | TRUE |",
        "| 山田<br>太郎 | 2026-12-31 23:59:30 |  | 0.3 |  | FALSE |",
        "|  | 08:30:00 | 36:00:00 | -4006381333931 | 2469 | #DIV/0! |",
        "",
        "## Logins",
        "| Site | Password |",
        "|---|---|",
        "| shop | [secret, reveal:true] |",
        "",
        "## Empty",
        "(This sheet is empty.)",
        "",
        "## Draft [hidden]",
        "| Old prices |",
        "|---|",
    ]


@pytest.mark.slow
def test_a_workbook_from_1904_that_was_never_calculated(tabs: Tabs, site: Site) -> None:
    assert lines_of(tabs, site, sample("sparse.xlsx"))[1:] == [
        "|  | Due | 2026-03-04 |",
        "|---|---|---|",
        "|  | Sum | =1+2 |",
        "|  | [hidden] Folded |  |",
    ]


@pytest.mark.slow
def test_a_row_that_is_found_comes_with_its_sheet_and_header(tabs: Tabs, site: Site) -> None:
    assert lines_of(tabs, site, sample("orders.xlsx"), query="shop") == [
        "## Logins",
        "| Site | Password |",
        "| shop | [secret, reveal:true] |",
    ]


def test_a_word_document(tabs: Tabs, site: Site) -> None:
    assert "\n".join(lines_of(tabs, site, sample("contract.docx"))).split("\n\n") == [
        "# Contract",
        "The rent is **due monthly** & in advance.",
        "## Duties",
        "- Heating\n   - Boiler\n- Water\n1. Sign\n2. Pay",
        "| Item | Debit | Credit |\n|---|---|---|\n| Rent |  | 500 |\n| Sum |  | 9 |",
        "Password: [secret, reveal:true]",
    ]


def test_a_pdf_table_keeps_its_columns_and_prose_stays_prose(tabs: Tabs, site: Site) -> None:
    lines = lines_of(tabs, site, sample("statement.pdf"))
    assert [line for line in lines if "|" in line] == [
        "| Date | Item | Debit | Credit | Balance |",
        "|---|---|---|---|---|",
        "| 1 May | Rent for the flat in the High Street, second floor |  | 1,500.00 | 1,500.00 |",
        "| 2 May | Food and drink | 7.50 |  | 1,492.50 |",
        "| 3 May | Car | 12,000.00 |  | -10,507.50 |",
    ]
    assert "Thank you." in lines
    two_columns = " ".join(lines[lines.index("## Page 2") + 1 :])
    assert re.fullmatch(r"(The account is kept [^.]+\. Please [^.]+ six weeks\. ?){6}", two_columns)


@pytest.mark.slow
def test_a_pdf_table_goes_on_overleaf(tabs: Tabs, site: Site) -> None:
    first = [("Item", 70, 700), ("Debit", 250, 700), ("Credit", 400, 700)]
    first += [("Food", 70, 680), ("20", 250, 680)]
    second = [("Rent", 70, 700), ("500", 400, 700), ("Pay", 70, 680), ("900", 400, 680)]
    lines = lines_of(tabs, site, pdf_of(first, second))
    assert {"| Food | 20 |  |", "| Rent |  | 500 |", "| Pay |  | 900 |"} <= set(lines)


@pytest.mark.slow
def test_a_pdf_that_a_browser_printed(tabs: Tabs, site: Site) -> None:
    """It has an address above the table, a cell of several lines, and prose in three columns."""
    lines = lines_of(tabs, site, sample("printed.pdf"))
    assert [line for line in lines if line.startswith("| ")] == [
        "| Date | Description | Debit | Credit | Balance |",
        "| 01.05. | Opening |  |  | 10.00 |",
        "| 02.05. | A long description that wraps over three lines in its cell because it goes"
        " on and on | 5.00 |  | 5.00 |",
        "| 03.05. | Pay |  | 1,200.00 | 1,205.00 |",
        "| Total of all the entries in the month |  | 5.00 | 1,200.00 |  |",
        "| Debit | Credit |",
        "| 5.00 |  |",
        "|  | 7.00 |",
        "| 1.00 |  |",
    ]
    assert "any mistake within six weeks. Extraordinarily uncharacteristic" in " ".join(lines)


def bomb(name: str, *, lies: bool) -> bytes:
    """An Office file with a part of 300 MiB."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, b" " * 300 * 2**20)
    size = struct.pack("<I", 300 * 2**20)
    return packed.getvalue().replace(size, struct.pack("<I", 900) if lies else size)


BOMBS = {
    "xlsx": lambda: bomb("xl/workbook.xml", lies=False),
    "xlsx that lies": lambda: bomb("xl/workbook.xml", lies=True),
    "docx that lies": lambda: bomb("word/document.xml", lies=True),
    "pdf": lambda: pdf_of_streams([b" " * 300 * 2**20]),
    "pdf form": lambda: pdf_of_streams([b"/F0 Do"], [b" " * 300 * 2**20]),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", BOMBS)
def test_a_bomb_is_refused(tabs: Tabs, site: Site, kind: str) -> None:
    tab, file = downloaded(tabs, site, BOMBS[kind](), "bomb")
    error = tab.error("observe", file=file)
    assert error["code"] == "too_large"
    assert f"limit of {24 if 'docx' in kind else 128} MiB" in error["message"]


def archive() -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as files:
        files.writestr("notes.txt", "Hello")
    return packed.getvalue()


UNREADABLE = {
    "locked": (sample("locked.xlsx"), "needs a password"),
    "old": (sample("old.xls"), "old Office format"),
    "cut xlsx": (sample("orders.xlsx")[:3000], "damaged"),
    "cut docx": (sample("contract.docx")[:3000], "damaged"),
    "cut pdf": (sample("statement.pdf")[:90], "damaged"),
    "zip": (archive(), "GET /files"),
    "picture": ((FILES.parents[1] / "clients/extension/icons/48.png").read_bytes(), "GET /files"),
}


@pytest.mark.parametrize("kind", UNREADABLE)
def test_what_cannot_be_read_says_why(tabs: Tabs, site: Site, kind: str) -> None:
    content, cause = UNREADABLE[kind]
    tab, file = downloaded(tabs, site, content, "broken")
    error = tab.error("observe", file=file)
    assert error["code"] == "unsupported_action"
    assert cause in error["message"]
