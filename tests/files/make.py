"""Writes the files in this folder, each with a library that real exports come from.

pip install openpyxl xlsxwriter xlwt python-docx reportlab msoffcrypto-tool
python tests/files/make.py

printed.pdf is a page that Chromium printed.
"""

import datetime
from pathlib import Path

import docx
import openpyxl
import xlsxwriter
import xlwt
from msoffcrypto.format.ooxml import OOXMLFile
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from reportlab import platypus
from reportlab.lib.enums import TA_JUSTIFY
from reportlab.lib.styles import ParagraphStyle

HERE = Path(__file__).parent
PROSE = (
    "The account is kept in euros and interest is added at the end of each quarter. "
    "Please check every entry and tell us of any mistake within six weeks. "
)


def orders() -> None:
    with xlsxwriter.Workbook(HERE / "orders.xlsx") as book:
        sheet = book.add_worksheet("Orders")
        sheet.write_row(0, 0, ["Customer", "Day", "Net", "Discount", "Zip", "Paid"])
        cells = [
            ("A2", "Dvořák | Söhne", ""),
            ("B2", datetime.date(2026, 3, 4), "mm/dd/yy"),
            ("C2", 1234.5, '#,##0.00 "€"'),
            ("D2", 0.075, "0%"),
            ("E2", 1067, "00000"),
            ("F2", True, ""),
            ("A3", "山田\n太郎", ""),
            ("B3", datetime.datetime(2026, 12, 31, 23, 59, 30), "d.m.yyyy hh:mm"),
            ("D3", 0.1 + 0.2, ""),
            ("F3", False, ""),
            ("B5", datetime.time(8, 30), "h:mm AM/PM"),
            ("C5", 1.5, "[h]:mm"),
            ("D5", -4006381333931, ""),
        ]
        for address, value, pattern in cells:
            sheet.write(address, value, book.add_format({"num_format": pattern}))
        sheet.write_formula("E5", "=C2*2", None, 2469)
        sheet.write_formula("F5", "=1/0", None, "#DIV/0!")
        logins = book.add_worksheet("Logins")
        logins.write_row(0, 0, ["Site", "Password"])
        logins.write_row(1, 0, ["shop", "Tr0ub4dor&3x"])
        book.add_worksheet("Empty")
        draft = book.add_worksheet("Draft")
        draft.write("A1", "Old prices")
        draft.hide()


def sparse() -> None:
    book = openpyxl.Workbook()
    book.epoch = CALENDAR_MAC_1904
    sheet = book.active
    sheet["B2"], sheet["C2"] = "Due", datetime.date(2026, 3, 4)
    sheet["B3"], sheet["C3"] = "Sum", "=1+2"
    sheet["B4"] = "Folded"
    sheet.row_dimensions[4].hidden = True
    book.save(HERE / "sparse.xlsx")


def unreadable() -> None:
    with (HERE / "orders.xlsx").open("rb") as plain, (HERE / "locked.xlsx").open("wb") as locked:
        OOXMLFile(plain).encrypt("open sesame", locked)
    book = xlwt.Workbook()
    book.add_sheet("Old").write(0, 0, "Old")
    book.save(HERE / "old.xls")


def contract() -> None:
    document = docx.Document()
    document.add_heading("Contract", 1)
    paragraph = document.add_paragraph("The rent is ")
    paragraph.add_run("due monthly").bold = True
    paragraph.add_run(" & in advance.")
    paragraph.add_run(" Unseen words.").font.hidden = True
    document.add_heading("Duties", 2)
    for text, style in [
        ("Heating", "List Bullet"),
        ("Boiler", "List Bullet 2"),
        ("Water", "List Bullet"),
        ("Sign", "List Number"),
        ("Pay", "List Number"),
    ]:
        document.add_paragraph(text, style)
    table = document.add_table(3, 3)
    for row, texts in enumerate(
        [["Item", "Debit", "Credit"], ["Rent", "", "500"], ["Sum", "", "9"]]
    ):
        for column, text in enumerate(texts):
            table.cell(row, column).text = text
    table.cell(2, 0).merge(table.cell(2, 1))
    document.add_paragraph("Password: ").add_run("Tr0ub4dor&3x").bold = True
    document.save(HERE / "contract.docx")


def statement() -> None:
    rows = [
        ["Date", "Item", "Debit", "Credit", "Balance"],
        ["1 May", "Rent for the flat in the High Street, second floor", "", "1,500.00", "1,500.00"],
        ["2 May", "Food\nand drink", "7.50", "", "1,492.50"],
        ["3 May", "Car", "12,000.00", "", "-10,507.50"],
    ]
    style = [("ALIGN", (2, 1), (-1, -1), "RIGHT"), ("VALIGN", (0, 0), (-1, -1), "TOP")]
    justified = ParagraphStyle("justified", alignment=TA_JUSTIFY)
    platypus.SimpleDocTemplate(str(HERE / "statement.pdf")).build(
        [
            platypus.Paragraph(PROSE * 2, justified),
            platypus.Table(rows, colWidths=[45, 235, 70, 70, 70], style=style),
            platypus.Paragraph("Thank you."),
            platypus.PageBreak(),
            platypus.BalancedColumns([platypus.Paragraph(PROSE, justified) for _ in range(6)]),
        ]
    )


if __name__ == "__main__":
    for write in (orders, sparse, unreadable, contract, statement):
        write()
