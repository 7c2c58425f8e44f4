"""Dragging, by the names of things."""

from bench.miniwob.solvers.table import SUBMIT, ordinal, solves
from bench.tools import Tools, find, find_all, step
from tests.support.agent import Json

ITEM = r"^(?:>|e\d+ \w+) ([\w'-]+)$"


def move(items: list[str], source: int, place: int) -> Json:
    position = "after" if place > source else "before"
    return step("drag", text=items[source], to=items[place], position=position)


@solves("drag-box")
def box(tools: Tools, sentence: str) -> None:
    tools.act(step("drag", text="s", to="L"), SUBMIT)


@solves("drag-items")
def in_a_list(tools: Tools, sentence: str) -> None:
    items = find_all(ITEM, tools.view)
    source = items.index(sentence.split()[1])
    places = {"top": 0, "bottom": len(items) - 1, "down": source + 1, "up": source - 1}
    named = [place for word, place in places.items() if f" {word}" in sentence]
    tools.act(move(items, source, named[0] if named else ordinal(sentence)))


@solves("drag-items-grid")
def in_a_grid(tools: Tools, sentence: str) -> None:
    items = find_all(ITEM, tools.view)
    name, way = find(r"Drag (\S+) (.*)\.", sentence)
    source = items.index(name)
    if "by one" in way:
        place = source + {"up": -3, "down": 3, "left": -1, "right": 1}[way.split()[0]]
    else:
        place = 4 + 3 * (("bottom" in way) - ("top" in way)) + ("right" in way) - ("left" in way)
    tools.act(move(items, source, place))


@solves("drag-sort-numbers")
def sort(tools: Tools, sentence: str) -> None:
    items = find_all(r"^(?:>|e\d+ \w+) (-?\d+)$", tools.view)
    moves = []
    for place, number in enumerate(sorted(items, key=int)):
        source = items.index(number, place)
        if source != place:
            moves.append(move(items, source, place))
            items.insert(place, items.pop(source))
    tools.act(*moves, SUBMIT)
