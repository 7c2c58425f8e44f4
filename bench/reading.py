"""What a look at a page costs, and whether the budget hides any control.

python -m bench.reading [FOLDER_OF_SAVED_PAGES] [--show]
"""

import argparse
import json
import re
import unicodedata
from collections import Counter
from pathlib import Path

from rich.console import Console
from rich.table import Table

from bench.goals import exit_with_verdict
from bench.reference import KINDS, Control, Reference, reference_browser
from bench.rig import OFFLINE_POLICY, Rig, machine, median_ms, running_rig
from tests.support.big_pages import SCRIPT_SAMPLES, long_table, portal
from tests.support.site import Reply
from tests.support.tokens import count_tokens

CONTROL_LINE = re.compile(
    r"^e\d+ (\S+) ?(.*?)(?: = .*| \[[a-z, -]+\].*| \((?:in|nth): .*| \(use its ref\))?$", re.M
)
# Views cut long names, so only their start is compared.
COMPARED_CHARACTERS = 60
MOST_QUERIES = 400
COUNTED = ["controls", "in tree", "reached", "queried", "found"]


def comparable(control: Control) -> Control:
    """Spacing and icon glyphs differ between two ways to compute one name."""
    name = unicodedata.normalize("NFKC", control.name).casefold()
    kept = "".join(each for each in name if unicodedata.category(each)[0] not in "CZ")
    return Control(control.kind, kept[:COMPARED_CHARACTERS])


def controls_in(view: str) -> list[Control]:
    kinds = KINDS | {"file": "button"}
    # The mark in a name that is partly not on show is no part of that name.
    found = CONTROL_LINE.findall(re.sub(r"\[hidden\] (?=\w)", "", view))
    return [comparable(Control(kinds[role], name)) for role, name in found if role in kinds]


def page_through_controls(rig: Rig) -> tuple[list[Control], int]:
    controls: list[Control] = []
    tokens = 0
    arguments = {"mode": "controls"}
    while arguments:
        text = rig.agent.text("observe", **arguments)
        data = json.loads(text)["data"]
        tokens += count_tokens(text)
        controls += controls_in(data["view"])
        arguments = {"cursor": data["cursor"]} if "cursor" in data else {}
    return controls, tokens


def unreached(expected: list[Control], listed: list[Control]) -> list[Control]:
    """A control that Chromium cannot name matches any other of its kind that is left over."""
    wanted = Counter(map(comparable, expected))
    spare = Counter(control.kind for control in (Counter(listed) - wanted).elements())
    missing = wanted - Counter(listed)
    missing -= Counter({Control(kind, ""): count for kind, count in spare.items()})
    return list(missing.elements())


def queries_for(expected: list[Control]) -> list[Control]:
    """Each distinct name, or an even sample of them on a very large page."""
    named = list(dict.fromkeys(control for control in expected if comparable(control).name))
    return named[:: len(named) // MOST_QUERIES + 1]


def is_found(rig: Rig, control: Control) -> bool:
    view = rig.agent.ok("observe", query=control.name.strip()[:2000])["view"]
    return comparable(control) in controls_in(view)


def measure(rig: Rig, reference: Reference, url: str, given: argparse.Namespace) -> dict[str, int]:
    rig.tabs.open(url)
    outline = rig.agent.text("observe")
    picture = rig.agent.ok("screenshot")
    milliseconds = median_ms(lambda: rig.agent.ok("observe"), repeats=7)
    expected = reference.controls(url, (picture["width"], picture["height"]))
    listed, tokens = page_through_controls(rig)
    missing = unreached(expected, listed)
    queries = queries_for(expected)
    not_found = [control for control in queries if not is_found(rig, control)]
    if given.show:
        print(json.loads(outline)["data"]["view"])
        print(f"Not reached: {missing[:20]}\nNot found: {not_found[:20]}\n")
    rig.tabs.close_all()
    return {
        "outline": count_tokens(outline),
        "ms": round(milliseconds),
        "controls": tokens,
        "in tree": len(expected),
        "reached": len(expected) - len(missing),
        "queried": len(queries),
        "found": len(queries) - len(not_found),
    }


def report(title: str, rows: dict[str, dict[str, int]]) -> None:
    table = Table("page", "outline", "ms", *COUNTED, title=title)
    for name, row in rows.items():
        table.add_row(name, *map(str, row.values()))
    table.add_row("all", "", "", *(str(sum(row[key] for row in rows.values())) for key in COUNTED))
    Console(width=120).print(table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="without it: the generated pages")
    parser.add_argument("--show", action="store_true", help="print each outline and each miss")
    given = parser.parse_args()
    if given.folder:
        pages = {path.stem: path.read_bytes() for path in sorted(given.folder.glob("*.html"))}
    else:
        generated = {name: portal(name) for name in SCRIPT_SAMPLES} | {"table": long_table(5000)}
        pages = {name: html.encode() for name, html in generated.items()}

    rows = {}
    with running_rig() as rig, reference_browser() as reference:
        for name, html in pages.items():
            print(f"{name}…", flush=True)
            url = rig.site.route(f"/{name}", Reply(html, headers=OFFLINE_POLICY))
            rows[name] = measure(rig, reference, url, given)
    report(machine(), rows)
    goals = {}
    for name, row in rows.items():
        goals[f"every control reached, {name}"] = row["reached"] == row["in tree"]
        goals[f"every name found, {name}"] = row["found"] == row["queried"]
    exit_with_verdict(goals)


if __name__ == "__main__":
    main()
