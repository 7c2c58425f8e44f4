"""Jobs in Monaco, judged by the text of its model that the page saves."""

from bench.apps.job import Job
from bench.apps.monaco.app import Monaco
from bench.apps.texts import CHANGED_FEES, CHANGED_SETTINGS, FEES, NEW_FUNCTION, SETTINGS

SCRIPT = 'function greet(name) {\n\tif (name) {\n\t\treturn `(${name}) "hi"`;\n\t}\n}\n'


def _change(app: Monaco, task: str, name: str, text: str, wanted: str) -> Job:
    return Job(task, app.show(name=name, text=text), app.stored, {name: wanted})


def read_whole_file(app: Monaco) -> Job:
    return Job("Read fees.py.", app.show(name="fees.py", text=FEES), answer=FEES)


def replace_everything(app: Monaco) -> Job:
    return _change(app, "Replace the script.", "greet.js", "// To do\n" * 80, SCRIPT)


def append_to_file(app: Monaco) -> Job:
    return _change(app, "Add a function at the end.", "fees.py", FEES, FEES + NEW_FUNCTION)


def undo_a_mistake(app: Monaco) -> Job:
    task = "Cap fee 60. Then overwrite the file by mistake, undo that, and save."
    return _change(app, task, "fees.py", FEES, CHANGED_FEES)


def indent_a_passage(app: Monaco) -> Job:
    wanted = SETTINGS.replace("    - ", "        - ")
    return _change(app, "Indent the two hosts by two more levels.", "service.yml", SETTINGS, wanted)


def read_both_sides(app: Monaco) -> Job:
    path = app.show(name="service.yml", original=SETTINGS, text=CHANGED_SETTINGS)
    return Job("Read both sides of the comparison.", path, answer=[SETTINGS, CHANGED_SETTINGS])


def refused_json(app: Monaco) -> Job:
    path = app.show(name="limits.json", text='{\n  "daily": 10\n}\n')
    return Job("Leave out the closing brace, and save.", path, app.stored, refusal="not valid JSON")
