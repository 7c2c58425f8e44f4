"""Takes from a result what a model would see in it."""

import csv
import re


def rows_in(text: str, key: str) -> list[list[str]]:
    """The rows, of a table or of CSV, that have a cell like `key`. Each starts at that cell."""
    rows = []
    for line in text.splitlines():
        line = line.removeprefix("> ")
        if "|" in line:
            inner = line.removeprefix("|").removesuffix("|") if line.startswith("|") else line
            cells = [cell.strip() for cell in inner.split("|")]
        else:
            cells = next(csv.reader([line]), [])
        starts = [n for n, cell in enumerate(cells) if re.fullmatch(key, cell)]
        if starts:
            rows.append(cells[starts[0] :])
    return rows
