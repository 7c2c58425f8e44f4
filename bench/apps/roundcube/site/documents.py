"""Writes a table as xlsx, docx and PDF, in an environment that has the three libraries."""

import json
import sys

import docx
import openpyxl
from reportlab.platypus import SimpleDocTemplate, Table

rows = json.loads(sys.argv[1])

book = openpyxl.Workbook()
book.active.append(["The figures are on the next sheet."])
sheet = book.create_sheet("March")
for row in rows:
    sheet.append([int(cell) if cell.isdigit() else cell or None for cell in row])
book.save("statement.xlsx")

letter = docx.Document()
letter.add_heading("Statement")
letter.add_paragraph("These are the entries for March.")
table = letter.add_table(0, len(rows[0]))
for row in rows:
    for cell, text in zip(table.add_row().cells, row, strict=True):
        cell.text = text
letter.save("statement.docx")

amounts_to_the_right = [("ALIGN", (2, 0), (-1, -1), "RIGHT")]
drawn = Table(rows, colWidths=[70, 170, 80, 80], style=amounts_to_the_right)
SimpleDocTemplate("statement.pdf").build([drawn])
