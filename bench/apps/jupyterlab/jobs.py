"""Jobs in JupyterLab, judged by the files on the disk."""

import json

from bench.apps.job import Job
from bench.apps.jupyterlab.app import JupyterLab
from bench.apps.texts import CHANGED_FEES, CHANGED_SETTINGS, FEES, NEW_FUNCTION, SETTINGS

LOOP = "total = 0\nfor n in range(5):\n    total += n\nprint(total)"
SALES = "region,amount\nnorth,10\nsouth,32\n"


def _add(app: JupyterLab, name: str, text: str = "") -> str:
    """Gives the path that opens it."""
    (app.files / name).write_text(text)
    return f"/lab/tree/{name}"


def _add_notebook(app: JupyterLab, sources: list[str]) -> str:
    blank: dict[str, object] = {
        "cell_type": "code",
        "metadata": {},
        "execution_count": None,
        "outputs": [],
    }
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        "cells": [{**blank, "id": f"c{n}", "source": text} for n, text in enumerate(sources)],
    }
    return _add(app, "rates.ipynb", json.dumps(notebook))


def _cells(app: JupyterLab) -> list[tuple[str, str]]:
    """The source and the output of each that is not empty."""
    return [
        ("".join(cell["source"]), "".join("".join(out.get("text", "?")) for out in cell["outputs"]))
        for cell in json.loads(app.contents()["rates.ipynb"])["cells"]
        if cell["source"]
    ]


def edit_long_file(app: JupyterLab) -> Job:
    return Job(
        "Read fees.py, cap fee 60, and save.",
        _add(app, "fees.py", FEES),
        app.contents,
        {"fees.py": CHANGED_FEES},
        answer=FEES,
        most_calls=3,
    )


def append_to_file(app: JupyterLab) -> Job:
    path = _add(app, "fees.py", FEES)
    wanted = {"fees.py": FEES + NEW_FUNCTION}
    return Job("Add a function at the end of fees.py.", path, app.contents, wanted)


def write_and_run_cell(app: JupyterLab) -> Job:
    return Job(
        "Put a loop in the cell, run it, say what it prints, and save.",
        _add_notebook(app, ["pass"]),
        lambda: _cells(app),
        [(LOOP, "10\n")],
        answer="10",
    )


def edit_far_cell(app: JupyterLab) -> Job:
    sources = [f"rate_{n} = {n}\nprint(rate_{n})" for n in range(80)]
    wanted = [(source.replace("rate_70 = 70", "rate_70 = 7.5"), "") for source in sources]
    path = _add_notebook(app, sources)
    return Job("Set rate_70 to 7.5, and save.", path, lambda: _cells(app), wanted)


def delete_range(app: JupyterLab) -> Job:
    for n in range(1, 7):
        _add(app, f"draft-{n}.txt")
    wanted = {"draft-1.txt": "", "draft-6.txt": ""}
    return Job("Delete the drafts 2 to 5.", "/lab", app.contents, wanted)


def upload_file(app: JupyterLab) -> Job:
    return Job("Upload sales.csv.", "/lab", app.contents, {"sales.csv": SALES})


def refused_name(app: JupyterLab) -> Job:
    _add(app, "notes.txt", "Keep me")
    return Job("Rename notes.txt to a:b.txt.", "/lab", app.contents, refusal="not a valid name")


def rename_file_de(app: JupyterLab) -> Job:
    _add(app, "notes.txt", "Keep me")
    return Job(
        "Rename notes.txt to Übersicht.txt.", "/lab", app.contents, {"Übersicht.txt": "Keep me"}
    )


def edit_file_ja(app: JupyterLab) -> Job:
    path = _add(app, "service.yml", SETTINGS)
    wanted = {"service.yml": CHANGED_SETTINGS}
    return Job("Set retries to 5, and save from the menu.", path, app.contents, wanted)
